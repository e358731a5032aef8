# Runs one command for a box's client. The client puts these before it:
#   dex_mark     starts each record; the command never learns it
#   dex_call     the name of this call
#   dex_root     the workspace's directory; empty until the client knows it
#   dex_size     the bytes of input that follow; after them the input only ends, which cancels the call
#   dex_enter    a function that enters the working directory
#   dex_export   a function that sets the environment
#   "$@"         the command
# Leaving without a last record tells the client that the machine is lost.

dex_record() {
	printf '\036%s%s\n' "$dex_mark" "$1" >&4
	printf '\036%s%s\n' "$dex_mark" "$1"
}

# Ends those that left the process group, which their environment gives away.
dex_sweep='
	for dex_round in 1 2 3 4 5 6 7 8; do
		dex_found=$(grep -ls "DEX_BOX_CALL=$dex_call" /proc/[0-9]*/environ)
		[ -n "$dex_found" ] || break
		for dex_file in $dex_found; do
			dex_file=${dex_file#/proc/}
			kill -KILL "${dex_file%/environ}"
		done
	done'

# Leads the command's process group. A background job would have SIGINT ignored, so the watcher is one instead.
# The watcher tidies up by itself too, in case this shell was killed.
dex_leader='
dex_dir=$1 dex_path=$2 dex_sweep=$3
shift 3
echo $$ >"$dex_dir/state" || exit
( (
	trap "" HUP TERM
	while read -r dex_line; do :; done <&3
	true >"$dex_dir/cut"
	kill -TERM -$$
	export dex_call="$DEX_BOX_CALL" dex_dir DEX_BOX_CALL= PATH="$dex_path"
	exec sh -c "sleep 1; $dex_sweep; rm -rf \"\$dex_dir\"; kill -KILL -$$"
) >/dev/null 4>&- & )
exec "$@" 2>&4 3<&- 4>&-'

[ -z "$dex_root" ] || [ -d "$dex_root" ] || { echo "$dex_root is gone" >&2; exit 1; }
exec 3<&0 4>&2 2>/dev/null
dex_cut=
trap 'dex_cut=1' HUP INT TERM PIPE
dex_record start

dex_dir=${dex_root:-${TMPDIR:-/tmp}}/.dex-call-$dex_call
mkdir -m 700 "$dex_dir" || { dex_record unwritable; exit; }
dex_input=/dev/null
if [ "$dex_size" -gt 0 ]; then
	dex_input=$dex_dir/input
	if ! head -c "$dex_size" >"$dex_input"; then
		rm -rf "$dex_dir"
		dex_record unwritable
		exit
	fi
	[ $(($(wc -c <"$dex_input"))) -eq "$dex_size" ] || { rm -rf "$dex_dir"; exit 1; }
fi

dex_sh=$(command -v sh) dex_path=$PATH
dex_setsid=$(command -v setsid) || set -m
(
	dex_enter || { echo nodir >"$dex_dir/state"; exit; }
	dex_export
	export DEX_BOX_CALL="$dex_call"
	case $1 in
	*/*) [ -f "$1" ] && [ -x "$1" ] ;;
	*) command -v "$1" >/dev/null ;;
	esac || { echo missing >"$dex_dir/state"; exit; }
	exec ${dex_setsid:+"$dex_setsid"} "$dex_sh" -c "$dex_leader" sh "$dex_dir" "$dex_path" "$dex_sweep" "$@"
) <"$dex_input"
dex_code=$?

dex_state=
read -r dex_state <"$dex_dir/state"
[ -d "$dex_dir" ] && [ ! -e "$dex_dir/cut" ] || dex_cut=1
case $dex_state in
[0-9]*) kill -KILL "-$dex_state"; dex_state=$dex_code ;;
'') dex_state=unwritable ;;
esac
eval "$dex_sweep"
rm -rf "$dex_dir"
[ -n "$dex_cut" ] || dex_record "$dex_state"
