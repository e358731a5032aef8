# Arguments: the session, the program that must exist, and the launcher's text.
# Input: the endpoint on one line, then the tool's command.
set -eu
command -v "$2" >/dev/null || exit 127
umask 077
dir=${TMPDIR%/}/$1
mkdir "$dir" "$dir/screenshots" "$dir/own"
cd "$dir"
IFS= read -r endpoint
printf %s "$endpoint" >endpoint
cat >tool
printf %s "$PATH" >path
echo '{}' >config.json
printf %s "$3" >launch
chmod +x launch
printf %s "$dir"
