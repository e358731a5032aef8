# Commits the working tree on top of HEAD, without moving it. Prints that commit's id, the
# submodules with uncommitted changes, and a pack of all that $base lacks.
# Stdin lists paths that must stay as they are in $base.
configure
[ ! -e .git/index.lock ] && [ ! -L .git/index.lock ] || rm -f .git/index.lock
g add -A --sparse
[ -z "$has_reverts" ] || g --literal-pathspecs reset -q "$base" --pathspec-from-file=- --pathspec-file-nul
tree=$(g write-tree)
commit_on() { g commit-tree --no-gpg-sign -p "$1" -m "$message" "$tree"; }
# An agent may leave HEAD unborn. Any other failure must not drop its commits.
commit=$(commit_on 'HEAD^{commit}') || { ! g rev-parse -q --verify 'HEAD^{commit}' >/dev/null && commit=$(commit_on "$base"); }
printf '%s\n' "$commit"
for path; do
	[ ! -e "./$path/.git" ] || [ -z "$(in_submodule "$path" status --porcelain --ignore-submodules)" ] || printf '%s\0' "$path"
done
printf '\n'
g pack-objects --revs --stdout -q --window=0 --compression=1 <<EOF
$commit
^$base
EOF
