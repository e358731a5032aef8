package check

import "git-dex/gitx"

// HasPassed reports whether the command is remembered to have passed on the commit's tree. It runs nothing.
func (r *Runner) HasPassed(commit gitx.Commit, command string) bool {
	return r.remembers(Request{Commit: commit}, command)
}
