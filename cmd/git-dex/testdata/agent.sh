# The scripted agent of the tests. A script's own agent.sh redefines the function of any role.
set -eu
name=$DEX_ROLE${DEX_TASK:+-$DEX_TASK}${DEX_REVIEWER:+-$DEX_REVIEWER}
prompt=$TMPDIR/prompt
tee "$prompt" >"$LOG/$name.prompt"
echo "$name" >>"$LOG/calls"
# turn counts the calls of this name, from 1.
turn=0
while read -r call; do [ "$call" != "$name" ] || turn=$((turn + 1)); done <"$LOG/calls"

commit() { git add -A && git commit -qm "$1"; }

# await NAME waits for a file in the log directory.
await() { until [ -e "$LOG/$1" ]; do sleep 0.02; done; }

# report SEVERITY FILE LINE TITLE answers a review with one finding.
report() {
	printf '{"complete": true, "findings": [{"severity": "%s", "file": "%s", "line": %s, "title": "%s", "detail": "Some detail."}]}\n' "$@"
}

clean() { echo '{"complete": true, "findings": []}'; }

# judge STATUS gives every finding the same resolution.
judge() {
	items=$(sed -n "s/.*\"id\": \"\(.*\)\".*/{\"id\": \"\1\", \"status\": \"$1\", \"reason\": \"As scripted.\"}/p" "$DEX_FINDINGS" | tr '\n' ,)
	echo "{\"resolutions\": [${items%,}]}"
}

plan() { printf '# Two files\n\n## Task 1: Write one\nDepends: none\n- [ ] one\n\n## Task 2: Write two\nDepends: 1\n- [ ] two\n'; }
write() { echo "$DEX_TASK" >"task-$DEX_TASK.txt" && commit "Do task $DEX_TASK" && echo Done.; }
task() { write; }
repair() { echo "I changed nothing."; }
resolve() { echo "I changed nothing."; }
review() { clean; }
verify() { judge confirmed; }
fix() { judge rejected; }

[ ! -f "$WORK/agent.sh" ] || . "$WORK/agent.sh"
"$DEX_ROLE"
