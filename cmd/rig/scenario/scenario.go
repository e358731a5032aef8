// Package scenario is one whole job for git-dex: a small Go repository, a
// request, and a scripted agent that carries it out.
//
// The agent plans three groups, of which the first two are independent. The
// second needs a repair, and the third has a flaw that the review finds.
package scenario

import (
	_ "embed"
	"path/filepath"

	"git-dex/cmd/rig"
)

// Request is what the user asks for. The agent does the same job whatever it is.
const Request = "Label a text with a slug of its first word and its word count"

// Agent is the scripted agent, in POSIX sh.
//
//go:embed agent.sh
var Agent string

// InitRepo makes the repository in the world's home, and returns its path.
// Its checks need a world with go.
func InitRepo(world *rig.World) (string, error) {
	repo := filepath.Join(world.Home, "words")
	return repo, world.InitRepo(repo, rig.Files{
		"go.mod": "module example.com/words\n\ngo 1.21\n",
		"words.go": `// Package words takes texts apart.
package words

import "strings"

// Split returns the words of text.
func Split(text string) []string {
	return strings.Fields(text)
}
`,
	})
}
