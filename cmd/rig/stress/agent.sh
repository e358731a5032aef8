#!/bin/sh
# The agent of the stress job. Tasks 1 and 3 conflict, task 2 needs a repair, and task 4 needs a fix.
set -eu
cat >/dev/null
name=$DEX_ROLE${DEX_TASK:+-$DEX_TASK}
[ "$DEX_ROLE" != review ] || ! grep -q flawed 4.txt || name=first-review
echo "$name" >>"$CALLS"
setsid sleep 600 </dev/null >/dev/null 2>&1 &

commit() { git add -A && git commit -qm "$1"; }
judge() {
	items=$(grep -o '"id": *"[^"]*"' "$DEX_FINDINGS" | sed "s/.*/{&, \"status\": \"$1\", \"reason\": \"As scripted.\"},/")
	echo "{\"resolutions\": [${items%,}]}"
}

case $DEX_ROLE in
plan)
	echo '# Stress'
	for task in 1 2 3; do printf '## Task %s: Write file %s\nDepends: none\n- [ ] Write it\n' $task $task; done
	printf '## Task 4: Write the last file\nDepends: 1, 2, 3\n- [ ] Write it\n'
	;;
task)
	case $DEX_TASK in
	1 | 3) echo good >"$DEX_TASK.txt" && echo "$DEX_TASK" >>shared.txt ;;
	2) echo broken >2.txt ;;
	4) echo flawed >4.txt ;;
	esac
	head -c 100000 /dev/urandom >"$DEX_TASK.bin"
	commit "Do task $DEX_TASK"
	echo Done.
	;;
repair) echo good >2.txt && echo Repaired. ;;
resolve) printf '1\n3\nresolved\n' >shared.txt && echo Resolved. ;;
review)
	finding=
	[ "$name:$DEX_REVIEWER" != first-review:quality ] ||
		finding='{"severity": "major", "file": "4.txt", "line": 1, "title": "It is flawed", "detail": "It says so."}'
	echo "{\"complete\": true, \"findings\": [$finding]}"
	;;
verify) if grep -q flawed 4.txt; then judge confirmed; else judge rejected; fi ;;
fix)
	echo good >4.txt
	commit 'Mend the flaw'
	judge fixed
	;;
esac
