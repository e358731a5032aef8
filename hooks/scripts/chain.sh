# The earlier hook keeps its name, its depth and, through links, its neighbours.
dex_hooks=$(CDPATH='' cd -P "$(dirname "$0")" && pwd) || exit
dex_kept=$dex_hooks.before-dex
if [ -x "$dex_kept/pre-push" ]; then
	for dex_file in "$dex_hooks"/* "$dex_hooks"/.[!.]*; do
		dex_name=${dex_file##*/}
		[ ! -e "$dex_file" ] || [ -e "$dex_kept/$dex_name" ] || ln -s "../${dex_hooks##*/}/$dex_name" "$dex_kept/$dex_name"
	done
	"$dex_kept/pre-push" "$@" || exit
fi
