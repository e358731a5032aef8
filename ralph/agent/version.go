package agent

import (
	"context"
	"os"
	"regexp"
	"time"

	"git-dex/ralph/place"
)

const versionTime = 5 * time.Second

// Version asks an installed CLI for its version, away from any repository. It is "" if the CLI does not say in time.
func (i Info) Version(ctx context.Context, where place.Place) string {
	dir, err := os.MkdirTemp("", "git-dex-version")
	if err != nil {
		return ""
	}
	defer os.RemoveAll(dir)
	ctx, cancel := context.WithTimeout(ctx, versionTime)
	defer cancel()
	out := &tail{limit: 4 << 10}
	if code, err := where.Run(ctx, place.Command{Argv: []string{i.Path, "--version"}, Dir: dir, Temp: dir, Stdout: out, Stderr: out}); err != nil || code != 0 {
		return ""
	}
	return regexp.MustCompile(`\d+(\.\d+)+[-+.\w]*`).FindString(out.String())
}
