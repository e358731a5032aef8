# With $pick, applies that commit and leaves its conflicts in place. Then prints each
# unmerged path, and after it the id of the file's content, or "-" if there is none.
configure
[ -z "$pick" ] || g cherry-pick --no-commit "$pick" >&2 || [ -n "$(g ls-files -u)" ]
g diff-files -z --name-only --diff-filter=U | xargs -0 sh -c '
	for path; do
		printf "%s\0%s\0" "$path" "$(git hash-object --no-filters -- "$path" 2>/dev/null || echo -)"
	done' sh
