# An engine of plain sh. A machine is a directory, and sees neither the repository nor the user's home.
# `box.sh use` describes it as the box "sh". There, `hang-up` cuts the connection, and `die` ends the machine too.
set -eu
machine=$WORK/machines/${2:-}
case $1 in
use)
	for verb in open exec close; do
		git config --global "dex.box.sh.$verb" "sh $0 $verb {id}"
	done
	git config --global dex.box.sh.forward "LOG WORK TESTDATA FORCE"
	;;
open)
	mkdir -p "$machine/bin"
	printf '#!/bin/sh\n: >~/dead\nexec hang-up\n' >"$machine/bin/die"
	# Each call has a namespace of processes to itself.
	printf '#!/bin/sh\nkill -9 -1\n' >"$machine/bin/hang-up"
	chmod +x "$machine"/bin/*
	git config --file "$machine/.gitconfig" protocol.file.allow always
	;;
close) chmod -R u+rwX "$machine" && rm -rf "$machine" ;;
exec)
	[ ! -e "$machine/dead" ] || exit 255
	echo "$2" >>"$LOG/trips"
	shift 2
	exec env -i PATH="$machine/bin:$WORK/box-bin:$WORK/world/bin" HOME="$machine" \
		bwrap --dev-bind / / --tmpfs "$WORK/repo" --tmpfs "$HOME" --unshare-pid --proc /proc --die-with-parent --chdir "$machine" -- "$@"
	;;
esac
