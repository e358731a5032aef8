#!/bin/sh
# Builds git-dex and installs it with its man page.
set -eu

usage='usage: [PREFIX=DIR] ./install.sh

Installs DIR/bin/git-dex and DIR/share/man/man1/git-dex.1. DIR is ~/.local unless
PREFIX is set. To uninstall, delete those two files.'

fail() {
	printf 'install.sh: %s\n' "$1" >&2
	exit "${2:-1}"
}

# quote prints its argument as one shell word.
quote() { printf "'%s'" "$(printf %s "$1" | sed "s/'/'\\\\''/g")"; }

case $* in
'') ;;
-h | --help) echo "$usage" && exit ;;
*) fail "it takes no arguments; PREFIX chooses where it installs.
$usage" 2 ;;
esac

command -v go >/dev/null || fail 'go is not on PATH. Install Go from https://go.dev/dl, then run this again.'
command -v git >/dev/null || fail 'git is not on PATH. Install git, then run this again.'

prefix=${PREFIX:-$HOME/.local}
case $prefix in
\~ | \~/*) prefix=$HOME${prefix#?} ;; # In quotes, the shell left it as it was.
/*) ;;
*) prefix=$PWD/$prefix ;;
esac
for dir in "$prefix/bin" "$prefix/share/man/man1"; do
	{ mkdir -p "$dir" 2>/dev/null && [ -w "$dir" ]; } ||
		fail "cannot write to $dir. Choose another place with PREFIX=DIR ./install.sh, or run this as a user who can."
done
prefix=$(cd "$prefix" && pwd)
name=git-dex$(go env GOEXE)
program=$prefix/bin/$name
page=$prefix/share/man/man1/git-dex.1

# The build is finished beside its destination and then renamed, so a failure
# keeps the old version, and a git-dex that is running is not disturbed.
stage=$(mktemp -d "$prefix/bin/.git-dex.XXXXXX")
trap 'rm -rf "$stage"' EXIT
trap 'exit 130' HUP INT TERM
CDPATH='' cd -- "$(dirname -- "$0")"
version=$(git --git-dir=.git describe --tags --always --dirty 2>/dev/null || echo unknown)
printf 'Building git-dex %s\n' "$version"
CGO_ENABLED=0 go build -buildvcs=false -ldflags "-X git-dex/cmd.version=$version" -o "$stage/$name" ./cmd/git-dex ||
	fail 'the build failed, so nothing was installed.'
"$stage/$name" man >"$stage/page"
chmod 755 "$stage/$name"
chmod 644 "$stage/page"
mv -f "$stage/page" "$page"
mv -f "$stage/$name" "$program"
printf 'Installed %s\n' "$program" "$page"

found=$(command -v "$name" || true)
if [ -z "$found" ]; then
	printf '\n%s is not on PATH. Add this line to your shell profile:\n' "$prefix/bin"
	printf '  export PATH=%s:"$PATH"\n' "$(quote "$prefix/bin")"
elif ! [ "$found" -ef "$program" ]; then
	printf '\nPATH finds another copy first, %s. Delete it, or add this line to your shell profile:\n' "$found"
	printf '  export PATH=%s:"$PATH"\n' "$(quote "$prefix/bin")"
fi
# man derives its directories from PATH, unless MANPATH says otherwise.
if command -v man >/dev/null && ! PATH=$prefix/bin:$PATH man -w git-dex >/dev/null 2>&1; then
	printf '\nman does not find the page, which "git dex --help" shows. Add this line to your shell profile:\n'
	printf '  export MANPATH=%s:"$MANPATH"\n' "$(quote "$prefix/share/man")"
fi
printf '\nNext: git dex doctor\n'
