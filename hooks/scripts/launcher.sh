#!/bin/sh
# Reviews a push. Written by `git dex hooks install`; remove it with `git dex hooks uninstall`.
installed=@PROGRAM@
[ "${GIT_DEX_SKIP-}" = 1 ] && exec cat >/dev/null
# A git that reads hooks from its configuration has run the review already.
[ "${GIT_DEX_HOOK_FILE-}" = 1 ] && git hook list pre-push 2>/dev/null | grep -qx git-dex && exec cat >/dev/null
unset GIT_DEX_HOOK_FILE
program=$(command -v git-dex) || program=$installed
[ -x "$program" ] && exec "$program" hooks pre-push "$@"
printf '%s\n' "git-dex is neither on PATH nor at $installed, so this push cannot be reviewed." \
	'Install it and run `git dex hooks install`, or push unreviewed with `GIT_DEX_SKIP=1 git push`.' \
	"To stop reviewing pushes, empty the file $0" >&2
exit 1
