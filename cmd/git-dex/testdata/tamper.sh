# tamper.sh PATH [TEXT] commits a change to the ledger of the repository in the current directory. No text deletes the path.
set -eu
{
	printf 'commit refs/dex/ledger\ncommitter T <t@example.invalid> now\ndata 6\nTamper\nfrom refs/dex/ledger^0\n'
	if [ $# = 1 ]; then echo "D $1"; else printf 'M 100644 inline %s\ndata <<END\n%s\nEND\n' "$1" "$2"; fi
} | git fast-import --quiet --date-format=now
