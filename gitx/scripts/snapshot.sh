# Commits the working tree on top of HEAD, without moving it. Prints that commit's id, the
# submodules with uncommitted changes, and a pack of all that $base lacks.
# Stdin lists paths that must stay as they are in $base.
configure
rm -f .git/index.lock
head=$(g rev-parse -q --verify 'HEAD^{commit}') || head=$base
g add -A --sparse
[ -z "$has_reverts" ] || g --literal-pathspecs reset -q "$base" --pathspec-from-file=- --pathspec-file-nul
commit=$(g commit-tree --no-gpg-sign -p "$head" -m "$message" "$(g write-tree)")
printf '%s\n' "$commit"
for path; do
	[ ! -e "./$path/.git" ] || [ -z "$(in_submodule "$path" status --porcelain --ignore-submodules)" ] || printf '%s\0' "$path"
done
printf '\n'
g pack-objects --revs --stdout -q --window=0 --compression=1 <<EOF
$commit
^$base
EOF
