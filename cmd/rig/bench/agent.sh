#!/bin/sh
# The benchmarks' agent. $LOG/behaviour.sh redefines think, or the function of any role.
set -eu
start=$(date +%s%N)
name=$DEX_ROLE${DEX_TASK:+-$DEX_TASK}${DEX_REVIEWER:+-$DEX_REVIEWER}
bytes=$(wc -c)

think() { :; }
task() { echo "$DEX_TASK" >"task-$DEX_TASK.txt" && git add "task-$DEX_TASK.txt" && git commit -qm "Do task $DEX_TASK" && echo Done.; }
review() { echo '{"complete": true, "findings": []}'; }

. "$LOG/behaviour.sh"
think
"$DEX_ROLE"
echo "$name $start $(date +%s%N) $bytes" >>"$LOG/calls"
