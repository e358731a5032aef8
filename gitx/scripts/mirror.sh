# Prints what the mirror holds. Exit 10 means that the machine lacks the program that is printed.
lacks() {
	echo "$1"
	exit 10
}
for program in git tar find xargs; do
	command -v "$program" >/dev/null || lacks "$program"
done
case $(git version) in
"git version 1."* | "git version 2."[0-9].* | "git version 2."[12][0-9].* | "git version 2.3"[0-8].*) lacks "git 2.39 or newer" ;;
esac
[ -z "$needs_lfs" ] || git lfs version >/dev/null 2>&1 || lacks "git-lfs, which this repository uses"

# Each delivery adds a pack, and git slows down among very many.
set -- "$mirror"/top/objects/pack/*.pack
if [ $# -gt 500 ] || [ ! -f "$mirror/holds-$depth" ]; then
	rm -rf "$mirror" .git
	mkdir -p "$mirror/top/objects"
	: >"$mirror/holds-$depth"
fi
rm -rf "$mirror/hooks"
cat "$mirror/holds-$depth"
