package gitx

import (
	"context"
	"strings"
)

// StoreText makes a blob that no ref holds, and returns its id.
func (r *Repo) StoreText(ctx context.Context, text string) (string, error) {
	return r.write(ctx, strings.NewReader(text), "hash-object", "-w", "--stdin")
}
