#!/bin/sh
# The agent of the boxes' tests. It exists only in boxes. A task stops at a gate until
# the test, which finds it in /proc, writes a line to it. That line becomes the task's file.
set -eu
cat >/dev/null
case $DEX_ROLE in
task)
	gate=$(mktemp -d)/gate
	mkfifo "$gate"
	sh -c 'cat "$2"; exit' held "$DEX_TASK" "$gate" >"task-$DEX_TASK.txt"
	git add --all
	git commit --quiet --message "Do task $DEX_TASK"
	echo Done.
	;;
review)
	findings=
	for file in $(grep -l flawed task-*.txt); do
		findings='{"severity": "major", "file": "'$file'", "line": 1, "title": "The file is flawed", "detail": "It says so."}'
	done
	echo "{\"complete\": true, \"findings\": [$findings]}"
	;;
verify | fix)
	status=rejected
	if [ "$DEX_ROLE" = fix ]; then
		sed -i s/flawed/mended/ task-*.txt
		git commit --quiet --all --message 'Mend the file'
		status=fixed
	fi
	echo "{\"resolutions\": [{$(grep -o '"id": *"[^"]*"' "$DEX_FINDINGS"), \"status\": \"$status\", \"reason\": \"As scripted.\"}]}"
	;;
repair) echo 'BLOCKED: the script repairs nothing.' ;;
esac
