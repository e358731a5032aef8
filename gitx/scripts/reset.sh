# Makes the directory a clean clone at $commit, from any state. The git directory is
# written afresh but for its objects, so nothing that the last agent did to it survives.
# Stdin is the packed refs. The arguments are patterns of untracked files to keep.
[ -d .git ] && [ ! -L .git ] || rm -rf .git
discard() {
	for path; do
		case $path in
		.git/objects | .git/lfs | .git/dex-index | .git/index) ;;
		*) set -- "$@" "$path" ;;
		esac
		shift
	done
	rm -rf "$@"
}
discard .git/* .git/objects/info "$TMPDIR"/* "$TMPDIR"/.[!.]*
mkdir -p .git/objects/info .git/info .git/hooks ".git/refs/heads/$branch_dir"
configure
printf 'ref: refs/heads/%s\n' "$branch" >.git/HEAD
printf '%s\n' "$commit" >".git/refs/heads/$branch"
printf %s "$alternates" >.git/objects/info/alternates
printf %s "$exclude" >.git/info/exclude
printf %s "$attributes" >.git/info/attributes
[ -z "$sparse" ] || printf %s "$sparse" >.git/info/sparse-checkout
[ -z "$shallow" ] || printf %s "$shallow" >.git/shallow
[ -z "$has_tags" ] || cat >.git/packed-refs
for hook in $hooks; do
	printf '#!/bin/sh\nexec %s/%s "$@"\n' "$quoted_hooks_dir" "$hook" >".git/hooks/$hook"
	chmod +x ".git/hooks/$hook"
done

# The agent's index may hide changes, so start from the last one that was ours.
if [ -f .git/dex-index ]; then
	[ .git/dex-index -ef .git/index ] || ln -f .git/dex-index .git/index
else
	rm -f .git/index
fi
g read-tree -u --reset "$commit"
[ .git/dex-index -ef .git/index ] || ln -f .git/index .git/dex-index
g clean -ffdxq "$@"

# submodule PATH PARENT PATH_IN_PARENT OBJECTS checks out a submodule from the user's copy.
submodule() {
	[ "$2" = . ] || [ -d "./$2/.git" ] || return 0
	wanted=$(in_submodule "$2" rev-parse -q --verify "HEAD:$3") || return 0
	[ -d "./$1" ] || return 0
	[ ! -f "./$1/.git" ] || rm "./$1/.git"
	in_submodule "$1" init -q --template= --object-format="$object_format"
	printf '%s\n' "$4" >"./$1/.git/objects/info/alternates"
	in_submodule "$1" checkout -qf --detach "$wanted" || {
		echo "the submodule $1 lacks commit $wanted; run \`git submodule update --init --recursive\` in your checkout" >&2
		exit 1
	}
	in_submodule "$1" clean -ffdq
	in_submodule "$2" submodule --quiet init -- "$3"
}
eval "$submodules"
