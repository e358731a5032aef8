#!/bin/sh
# Installs git-dex with its man page and shell completions, or removes them.
set -eu

usage='usage: [PREFIX=DIR] ./install.sh [--add-to-path] [SOURCE]
       [PREFIX=DIR] ./install.sh --uninstall

Installs git-dex, its man page and its completions under DIR, which is ~/.local
unless PREFIX is set. SOURCE is one of:

  a checkout          the one that holds this script, by default; needs Go
  a git URL           its default branch; needs Go
  a release archive   a file or a URL, with the release'\''s checksums.txt beside it

  --add-to-path       if DIR/bin is not on PATH, add it to the shell profile unasked
  --uninstall         remove what was installed'

fail() {
	printf 'install.sh: %s\n' "$1" >&2
	exit "${2:-1}"
}

need() { command -v "$1" >/dev/null || fail "$1 is not on PATH. Install $2, then run this again."; }

# quote prints its argument as one shell word.
quote() { printf "'%s'" "$(printf %s "$1" | sed "s/'/'\\\\''/g")"; }

# Each of the from_* functions leaves the program at $stage/$name.

from_checkout() (
	CDPATH='' cd -- "$1"
	[ -d cmd/git-dex ] || fail "$2 is not a checkout of git-dex. Name a checkout, a git URL or a release archive." 2
	need go 'Go from https://go.dev/dl'
	version=$(git --git-dir=.git describe --tags --always --dirty 2>/dev/null || echo unknown)
	printf 'Building git-dex %s\n' "$version"
	CGO_ENABLED=0 go build -buildvcs=false -ldflags "-X git-dex/cmd.version=$version" -o "$stage/$name" ./cmd/git-dex ||
		fail 'the build failed, so nothing was installed.'
)

from_git() {
	git clone --quiet -- "$1" "$stage/checkout" || fail "$1 is no directory, archive or git URL that could be read."
	from_checkout "$stage/checkout" "$1"
}

from_download() {
	need curl curl
	for url in "$1" "${1%/*}/checksums.txt"; do
		curl --fail --silent --show-error --location --output "$stage/${url##*/}" "$url" || fail "could not download $url."
	done
	from_archive "$stage/${1##*/}"
}

from_archive() {
	archive=$(basename -- "$1") sums=$(dirname -- "$1")/checksums.txt
	[ -f "$1" ] || fail "there is no file $1." 2
	[ -f "$sums" ] || fail "there is no $sums to verify the archive with. Download it from the same release."
	want=$(tr -d '\r*' <"$sums" | awk -v name="$archive" '$2 == name { print $1 }')
	[ -n "$want" ] || fail "$sums does not list $archive. Keep the archive's name, and take both from one release."
	got=$(if command -v sha256sum >/dev/null; then sha256sum; else shasum -a 256; fi <"$1")
	[ "${got%% *}" = "$want" ] || fail "$archive does not match its checksum, so nothing was installed. Download it again."
	printf 'Verified %s\n' "$archive"
	case $archive in
	*.zip) need unzip unzip && unzip -q "$1" "$name" -d "$stage" ;;
	*) tar -xzof - -C "$stage" "$name" <"$1" ;;
	esac || fail "$archive holds no $name. Take the archive for $(uname -sm)."
	"$stage/$name" --version >/dev/null 2>&1 ||
		fail "$archive holds no program that runs here. Take the archive for $(uname -sm)."
}

# place FILE ARGUMENTS... installs what the new program prints.
place() {
	file=$1
	shift
	"$stage/$name" "$@" >"$stage/text"
	chmod 644 "$stage/text"
	mv -f "$stage/text" "$file"
}

# advise PROBLEM LINE
advise() { printf '\n%s Add this line to %s:\n  %s\n' "$1" "$profile" "$2"; }

is_in_profile() { grep -qxF -- "$path_line $mark" "$profile" 2>/dev/null; }

agrees() {
	[ -t 0 ] && [ -t 1 ] || return 1
	printf '\n%s Add it to PATH in %s? [y/N] ' "$1" "$profile"
	read -r answer && case $answer in [yY] | [yY][eE][sS]) ;; *) false ;; esac
}

offer_path() {
	if is_in_profile; then
		printf '\n%s %s already adds it: open a new terminal.\n' "$1" "$profile"
	elif $add_to_path || agrees "$1"; then
		mkdir -p "$(dirname "$profile")"
		printf '\n%s %s\n' "$path_line" "$mark" >>"$profile"
		printf '\nAdded to %s. Open a new terminal, or run:\n  %s\n' "$profile" "$path_line"
	else
		advise "$1" "$path_line"
		echo 'Or run install.sh again with --add-to-path.'
	fi
}

check_shell() {
	found=$(command -v "$name" || true)
	if [ -z "$found" ]; then
		offer_path "$prefix/bin is not on PATH."
	elif ! cmp -s "$found" "$program"; then
		advise "PATH finds another copy first, $found. Delete it, or put this one before it." "$path_line"
	fi
	# man derives its directories from PATH, unless MANPATH says otherwise.
	if command -v man >/dev/null && ! PATH=$prefix/bin:$PATH man -w git-dex >/dev/null 2>&1; then
		advise 'man does not find the page, which "git dex --help" shows.' "export MANPATH=$(quote "$prefix/share/man"):\"\$MANPATH\""
	fi
	case $shell:$prefix/share in
	*:/usr/local/share | bash:"$data_home" | fish:"$data_home") ;;
	zsh:*) advise 'zsh needs to be told of the completion, before compinit runs.' "fpath=($(quote "${for_zsh%/*}") \$fpath)" ;;
	bash:*) advise 'bash may not find the completion there.' "source $(quote "$for_bash")" ;;
	fish:*) advise 'fish may not find the completion there.' "source $(quote "$for_fish")" ;;
	esac
}

install() {
	for file in "$program" "$page" "$for_bash" "$for_zsh" "$for_fish"; do
		{ mkdir -p "${file%/*}" 2>/dev/null && [ -w "${file%/*}" ]; } ||
			fail "cannot write to ${file%/*}. Choose another place with PREFIX=DIR ./install.sh, or run this as a user who can."
	done
	# The program is finished beside its destination and then renamed, so a failure
	# keeps the old version, and a git-dex that is running is not disturbed.
	stage=$(mktemp -d "$prefix/bin/.git-dex.XXXXXX")
	trap 'rm -rf "$stage"' EXIT
	trap 'exit 130' HUP INT TERM
	case $source in
	*://*.tar.gz | *://*.zip) from_download "$source" ;;
	*.tar.gz | *.zip) from_archive "$source" ;;
	*.deb)
		case $source in */*) ;; *) source=./$source ;; esac # apt takes a bare name for a package's.
		fail "that is a Debian package. Install it with: sudo apt install $(quote "$source")" 2
		;;
	*.git) from_git "$source" ;;
	*) if [ -d "$source" ]; then from_checkout "$source" "$source"; else from_git "$source"; fi ;;
	esac
	place "$page" man
	place "$for_bash" completion bash
	place "$for_zsh" completion zsh
	place "$for_fish" completion fish
	chmod 755 "$stage/$name"
	mv -f "$stage/$name" "$program"
	printf 'Installed %s, with its man page and completions for bash, zsh and fish\n' "$program"
	check_shell
	printf '\nNext, in a repository: git dex doctor\n'
}

uninstall() {
	[ -e "$program" ] || [ -e "$page" ] || fail "git-dex is not installed in $prefix. Set PREFIX as you did when you installed it."
	rm -f "$program" "$page" "$for_bash" "$for_zsh" "$for_fish"
	printf 'Removed %s, with its man page and completions\n' "$program"
	# Other programs in the directory may have come to depend on the line.
	if is_in_profile && [ -z "$(ls -A "$prefix/bin")" ]; then
		kept=$(grep -avxF -- "$path_line $mark" "$profile" || true)
		printf '%s\n' "$kept" >"$profile"
		printf 'Removed its line from %s\n' "$profile"
	fi
	printf 'Repositories keep their plans, settings and push hooks. Workspaces and logs stay in %s\n' "${XDG_STATE_HOME:-$HOME/.local/state}/git-dex"
}

action=install add_to_path=false source=''
for argument; do
	case $argument in
	-h | --help) echo "$usage" && exit ;;
	--uninstall) action=uninstall ;;
	--add-to-path) add_to_path=true ;;
	-*) fail "there is no option $argument.
$usage" 2 ;;
	*)
		[ -z "$source" ] || fail 'it takes one source; PREFIX chooses where it installs.' 2
		source=$argument
		;;
	esac
done
need git git
source=${source:-$(dirname -- "$0")}

prefix=${PREFIX:-$HOME/.local}
case $prefix in
\~ | \~/*) prefix=$HOME${prefix#?} ;; # In quotes, the shell left it as it was.
/*) ;;
*) prefix=$PWD/${prefix#./} ;;
esac
prefix=${prefix%/}
data_home=${XDG_DATA_HOME:-$HOME/.local/share}

case $(uname) in MINGW* | MSYS* | CYGWIN*) name=git-dex.exe ;; *) name=git-dex ;; esac
program=$prefix/bin/$name
page=$prefix/share/man/man1/git-dex.1
for_bash=$prefix/share/bash-completion/completions/git-dex
for_zsh=$prefix/share/zsh/site-functions/_git-dex
for_fish=$prefix/share/fish/vendor_conf.d/git-dex.fish

shell=$(basename -- "${SHELL:-sh}")
case $shell:$(uname) in
bash:Darwin) profile=$HOME/.bash_profile ;;
bash:*) profile=$HOME/.bashrc ;;
zsh:*) profile=${ZDOTDIR:-$HOME}/.zshrc ;;
fish:*) profile=${XDG_CONFIG_HOME:-$HOME/.config}/fish/config.fish ;;
*) profile=$HOME/.profile ;;
esac
path_line="export PATH=$(quote "$prefix/bin"):\"\$PATH\"" # fish understands this too.
mark='# for git-dex'

$action
