# Commits the working tree on top of HEAD, without moving it. Prints records of the form
# "KIND VALUE\0", of which "commit" is the last, and then a pack of all that $base lacks.
# Stdin lists paths that must stay as they are in $base.
configure
[ ! -e .git/index.lock ] && [ ! -L .git/index.lock ] || rm -f .git/index.lock
record() { printf '%s %s\0' "$1" "$2"; }

# Only a merge of some kind leaves these behind.
if [ -e .git/AUTO_MERGE ] || [ -e .git/MERGE_MSG ] || [ -e .git/ORIG_HEAD ]; then
	g diff-files -z --name-only --diff-filter=U | xargs -0 sh -c 'for path; do printf "conflicted %s\0" "$path"; done' sh
fi

unmoved=
submodule() {
	[ -d "./$1" ] && [ -e "./$2/.git" ] || return 0
	case $(in_submodule "$2" ls-files --stage -- ":(literal)$3") in 160000*) ;; *) return 0 ;; esac
	if [ ! -e "./$1/.git" ]; then
		[ -z "$(ls -A "./$1")" ] || record dirty "$1"
		return
	fi
	[ -z "$(in_submodule "$1" status --porcelain --untracked-files=normal --ignore-submodules=dirty)" ] || record dirty "$1"
	# Git moves a pointer without checking the submodule out, and `git add` would move it back.
	if [ "$2" = . ] && [ "$(in_submodule "$1" rev-parse HEAD)" = "$(cat "./$1/.git/dex-start" 2>/dev/null)" ]; then
		unmoved="$unmoved$(g ls-files --stage -- ":(literal)$1" | sed -n '/^[^ ]* [^ ]* 0/p')
"
	fi
}
eval "$submodules"

# Git only warns of a directory that it cannot read, and leaves its files out.
add() { last_g -c core.safecrlf=false add -A --sparse; }
if ! complaint=$(add 2>&1) || case $complaint in *"Permission denied"*) ;; *) false ;; esac then
	chmod -R u+rwX . || :
	(add) >&2
fi
[ -z "$unmoved" ] || printf %s "$unmoved" | sed '/^$/d' | g update-index --index-info
[ -z "$has_reverts" ] || g --literal-pathspecs reset -q "$base" --pathspec-from-file=- --pathspec-file-nul
tree=$(last_g write-tree)

# Half way through a rebase, HEAD lacks the commits that are still to be applied.
set --
for state in .git/rebase-merge/orig-head .git/rebase-apply/orig-head; do
	[ -f "$state" ] || continue
	record rebasing ''
	set -- -p "$(cat "$state")"
done
stash=
if [ -s .git/logs/refs/stash ] && stash=$(g rev-parse -q --verify refs/stash); then
	record stash "$stash"
fi

commit_on() { last_g commit-tree --no-gpg-sign -p "$@" -m "$message" "$tree"; }
# An agent may leave HEAD unborn. Any other failure must not drop its commits.
commit=$(commit_on 'HEAD^{commit}' "$@") || { ! g rev-parse -q --verify 'HEAD^{commit}' >/dev/null && commit=$(commit_on "$base"); }
record commit "$commit"
printf '%s\n' "$commit" "^$base" $stash | last_g pack-objects --revs --stdout -q --window=0 --compression=1
