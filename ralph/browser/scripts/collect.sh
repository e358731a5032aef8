# Arguments: the session, and the most files and bytes a file to send.
# Writes the screenshots as a tar archive, and the number left out to stderr. Then removes the session.
session=$1 most=$2 largest=$3
dir=${TMPDIR%/}/$session
trap 'cd / && rm -rf "$dir"; rm -f "/tmp/$session" "/dev/shm/$session" 2>/dev/null' EXIT
[ ! -L "$dir" ] && [ ! -L "$dir/screenshots" ] && cd "$dir/screenshots" 2>/dev/null || exit 0
set --
left=0
for file in ./*; do
	[ -e "$file" ] || [ -L "$file" ] || continue
	if [ $# -lt "$most" ] && [ -n "$(find "$file" -prune -type f -size "-$((largest + 1))c")" ]; then
		set -- "$@" "$file"
	else
		left=$((left + 1))
	fi
done
echo "$left" >&2
[ $# = 0 ] || COPYFILE_DISABLE=1 TAR_OPTIONS='' tar -cf - "$@" 2>/dev/null
