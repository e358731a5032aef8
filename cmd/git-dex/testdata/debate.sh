# Two debaters, left and right, for the scripted agent. Each is named by $WHO.
echo "$DEX_ROLE $WHO" >>"$LOG/speakers"

# version TITLE prints a plan with a task for each.
version() { printf '# %s\n\n## Task 1: Write one\nDepends: none\nAgent: left\n- [ ] one\n\n## Task 2: Write two\nDepends: 1\nAgent: right\n- [ ] two\n' "$1"; }
object() { printf '1. Objection %s.\n\n```markdown\n%s\n```\n' "$turn" "$(version "Counter $turn")"; }
plan() { version "Draft $turn"; }
debate() { if [ "$turn" -lt 3 ]; then object; else echo '**AGREED**'; fi; }
