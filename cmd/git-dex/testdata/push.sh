#!/bin/sh
# Pushes two new branches to a bare repository, and prints what the hooks logged.
# In place of git-dex the hook finds a recorder, which refuses if $LOG/refuse exists.
mkdir -p "$WORK/recorder"
cat >"$WORK/recorder/git-dex" <<'RECORDER'
#!/bin/sh
echo "gate $1 $2 $(wc -l)" >>"$LOG/pushed"
[ ! -e "$LOG/refuse" ]
RECORDER
chmod +x "$WORK/recorder/git-dex"
remote=$(mktemp -d "$WORK/remote.XXXXXX")
git init -q --bare "$remote"
: >"$LOG/pushed"
PATH=$WORK/recorder:$PATH git push -q "$remote" HEAD:refs/heads/a HEAD:refs/heads/b >&2
status=$?
cat "$LOG/pushed"
exit $status
