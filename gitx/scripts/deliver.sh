# Unpacks stdin into the mirror. What arrived is noted only after git has verified it.
(
	unset GIT_DIR GIT_WORK_TREE
	cd "$mirror"
	tar -xf -
	for pack in $packs; do
		git index-pack --object-format="$object_format" "$pack" >/dev/null
	done
	for list in holds-*; do cat receipt >>"$list"; done
)
