#!/bin/sh
# Runs the browser tool in this call's own session.
dir=${0%/*}
session=${dir##*/}
# An agent's login shell may have reset PATH.
IFS= read -r PATH <"$dir/path"
IFS= read -r endpoint <"$dir/endpoint"

# Chromium puts a socket in TMPDIR, and dies if its path passes about 100 bytes.
own=$dir/own
for short in "/tmp/$session" "/dev/shm/$session"; do
	[ -L "$short" ] || ln -sn "$own" "$short" 2>/dev/null
	if [ "$(readlink "$short")" = "$own" ]; then
		own=$short
		break
	fi
done

export PATH TMPDIR="$own" CHROME_CONFIG_HOME="$own/config" XDG_CACHE_HOME="$own/cache"
export DEX_BROWSER_SESSION="$session" DEX_BROWSER_PROFILE="$own/profile"
export AGENT_BROWSER_SESSION="$session" AGENT_BROWSER_SOCKET_DIR="$own" AGENT_BROWSER_CONTENT_BOUNDARIES=1
export AGENT_BROWSER_SCREENSHOT_DIR="$dir/screenshots"
if [ -n "$endpoint" ]; then
	# Other calls use the same browser, so this one keeps to its own tab.
	export DEX_BROWSER_ENDPOINT="$endpoint" AGENT_BROWSER_CDP="$endpoint" AGENT_BROWSER_PIN_TAB=1
fi
exec sh "$dir/tool" "$@"
