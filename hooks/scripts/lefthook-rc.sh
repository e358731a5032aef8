# Sourced by lefthook's hooks. All worktrees share those, and from one that lacks
# the personal configuration lefthook would rewrite them without this file.
[ -n "$(ls -d lefthook-local.* .lefthook-local.* .config/lefthook-local.* 2>/dev/null)" ] ||
	printf %s @SETTING@ >lefthook-local.yml
