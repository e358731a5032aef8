# Makes the directory a clean clone at $commit, from any state. The git directory is
# written afresh but for its objects, so nothing that the last agent did to it survives.
# The packed refs are in the mirror, or else stdin.
# The arguments are patterns of untracked files to keep.
any_exists() {
	for path; do
		[ ! -e "$path" ] && [ ! -L "$path" ] || return 0
	done
	return 1
}
# A new workspace has nothing to remove.
used=
[ -r . ] && [ -r "$TMPDIR" ] && ! any_exists ./* ./.[!.]* ./..?* "$TMPDIR"/* "$TMPDIR"/.[!.]* || used=1
[ -z "$used" ] || { [ -d .git ] && [ ! -L .git ]; } || rm -rf .git
discard() {
	for path; do
		case $path in
		.git/objects | .git/lfs | .git/dex-index | .git/dex-layout | .git/index) ;;
		*) set -- "$@" "$path" ;;
		esac
		shift
	done
	rm -rf "$@"
}
[ -z "$used" ] || discard .git/* .git/objects/info "$TMPDIR"/* "$TMPDIR"/.[!.]*
mkdir -p .git/objects/info .git/info .git/hooks ".git/refs/heads/$branch_dir"
configure
printf 'ref: refs/heads/%s\n' "$branch" >.git/HEAD
printf '%s\n' "$commit" >".git/refs/heads/$branch"
printf %s "$alternates" >.git/objects/info/alternates
printf %s "$exclude" >.git/info/exclude
printf %s "$attributes" >.git/info/attributes
[ -z "$sparse" ] || printf %s "$sparse" >.git/info/sparse-checkout
[ -z "$shallow" ] || printf %s "$shallow" >.git/shallow
[ -z "$has_tags" ] || cat ${mirror:+"$mirror/tags"} >.git/packed-refs
for hook in $hooks; do
	printf '#!/bin/sh\nexec %s/%s "$@"\n' "$quoted_hooks_dir" "$hook" >".git/hooks/$hook"
done
# The user's own pushInsteadOf would win over the one in $config.
printf '#!/bin/sh\necho "git-dex workspaces do not push" >&2\nexit 1\n' >.git/hooks/pre-push
chmod +x .git/hooks/*
# Git LFS borrows from the "lfs" directory beside each alternate.
if [ -n "$lfs_store" ]; then
	mkdir -p .git/borrowed/objects
	ln -s "$lfs_store" .git/borrowed/lfs
	printf '%s\n' "$PWD/.git/borrowed/objects" >>.git/objects/info/alternates
fi

# Git only warns of a directory that it cannot read.
clean() {
	cleaned=
	[ -n "$used" ] || return 0
	cleaned=$(last_g clean -ffdx "$@" 2>&1) && case $cleaned in *": Permission denied"*) false ;; esac || {
		printf '%s\n' "$cleaned" | grep -v '^Removing ' >&2
		exit 1
	}
}
start_afresh() {
	[ -z "$used" ] || rm -f .git/index .git/dex-index
	clean "$@"
}
check_out() {
	g read-tree -u --reset "$commit"
	[ .git/dex-index -ef .git/index ] || ln -f .git/index .git/dex-index
	clean "$@"
}

# The agent's index may hide changes, so start from the last one that was ours.
if [ -f .git/dex-index ] && [ -f .git/dex-layout ] && read -r was <.git/dex-layout && [ "$was" = "$layout" ]; then
	[ .git/dex-index -ef .git/index ] || ln -f .git/dex-index .git/index
	# A stray file outside the patterns would pass for the commit's version of it.
	[ -z "$sparse" ] || clean "$@"
else
	start_afresh "$@"
	echo "$layout" >.git/dex-layout
fi
check_out "$@"
# Git has just obeyed attributes that the last job left behind.
case $cleaned in *.gitattributes*)
	start_afresh "$@"
	check_out "$@"
	;;
esac

# Checks a submodule out from the user's copy, or leaves it empty if there is none.
submodule() {
	[ -d "./$1" ] && [ -e "./$2/.git" ] || return 0
	entry=$(in_submodule "$2" ls-tree --format='%(objecttype) %(objectname)' HEAD -- "$3")
	case $entry in
	commit*) wanted=${entry#* } ;;
	tree*) rm -rf "./$1/.git" && return ;;
	*) return 0 ;;
	esac
	if [ -z "$4" ]; then
		rm -rf "./$1"
		mkdir "./$1"
		return
	fi
	dir=./$1/.git
	[ -d "$dir" ] && [ ! -L "$dir" ] || rm -f "$dir"
	held=
	[ ! -f "$dir/dex-start" ] || read -r held <"$dir/dex-start" || :
	for path in "$dir"/*; do
		case ${path##*/} in index | lfs) ;; *) rm -rf "$path" ;; esac
	done
	mkdir -p "$dir/objects/info" "$dir/refs" "$dir/info"
	printf %s "$submodule_config" >"$dir/config"
	printf %s "$litter" >"$dir/info/exclude"
	printf '%s\n' "$4/objects" >"$dir/objects/info/alternates"
	printf '%s\n' "$wanted" >"$dir/HEAD"
	printf '%s\n' "$wanted" >"$dir/dex-start"
	[ ! -f "$4/shallow" ] || cat "$4/shallow" >"$dir/shallow"
	in_submodule "$1" cat-file -e "$wanted" || {
		echo "the submodule $1 lacks commit $wanted; run \`git submodule update --init --recursive\` in your checkout" >&2
		exit 1
	}
	in_submodule "$1" read-tree -u --reset "$wanted"
	# The attributes may have changed with the pointer, and git writes a file again only if the index lacks it.
	if [ -n "$held" ] && [ "$held" != "$wanted" ]; then
		rm -f "$dir/index"
		in_submodule "$1" read-tree -u --reset "$wanted"
	fi
	in_submodule "$1" clean -ffdq
	in_submodule "$2" submodule --quiet init -- "$3"
}
eval "$submodules"
