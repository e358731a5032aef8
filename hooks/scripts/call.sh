# Does nothing in a clone where `git dex hooks install` was not run. Leaves stdin for what follows.
dex_launcher=$(git rev-parse --git-common-dir)/dex-pre-push
if [ -s "$dex_launcher" ]; then
	dex_refs=$(cat && echo .)
	printf %s "${dex_refs%.}" | GIT_DEX_HOOK_FILE=1 sh "$dex_launcher" "$@" || exit
	[ "$dex_refs" = . ] || exec <<DEX_REFS
${dex_refs%??}
DEX_REFS
fi
