#!/bin/sh
# A stand-in for claude. It runs agent.sh, and reports the answer as a call of 110 tokens and 25 cents.
# A role's function can instead `replay NAME`, a stream that the real CLI printed.
streams=$TESTDATA/../../../ralph/agent/testdata/streams
exec 3>&1
replay() { sed "s/\"resetsAt\":[0-9]*/\"resetsAt\":${reset:-0}/" "$streams/claude-$1.jsonl" >&3 && exit 1; }
answer=$(. "$TESTDATA/agent.sh") || exit
answer=$(printf '%s\n' "$answer" | sed 's/["\\]/\\&/g; s/$/\\n/' | tr -d '\n')
printf '{"type":"result","is_error":false,"result":"%s","total_cost_usd":0.25,"usage":{"input_tokens":100,"output_tokens":10}}\n' "$answer"
