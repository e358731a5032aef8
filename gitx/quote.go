package gitx

import (
	"strings"

	"github.com/kballard/go-shellquote"
)

// Quote joins words into a line for a shell. shellquote leaves a leading # bare, where it starts a comment.
func Quote(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		if quoted[i] = shellquote.Join(word); quoted[i][0] == '#' { //nolint:forbidigo // This is the one place for it.
			quoted[i] = `\` + quoted[i]
		}
	}
	return strings.Join(quoted, " ")
}
