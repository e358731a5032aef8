#!/bin/sh
# A scripted agent that knows one job. It acts on DEX_ROLE, and reads the prompt
# from the file named by its argument, or else from stdin.
#
# It makes two mistakes on purpose, and mends each only when told of it: task 2
# fails its test, and task 3 passes its test but panics on an empty text.
set -eu
prompt=$(cat "$@")

commit() {
	git add --all
	git commit --quiet --message "$1"
}

# write_test NAME CALL WANT prints a test file that compares one call's result.
write_test() {
	cat <<EOF
package words

import "testing"

func Test$1(t *testing.T) {
	if got, want := $2, $3; got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}
EOF
}

# write_func COMMENT SIGNATURE LINE... prints a source file with one function.
write_func() {
	printf 'package words\n\n// %s\nfunc %s {\n' "$1" "$2"
	shift 2
	printf '\t%s\n' "$@"
	echo '}'
}

with_import() {
	awk -v name="$1" '{ print } NR == 2 { print "import \"" name "\"\n" }'
}

write_slug() {
	write_func 'Slug joins the words of text with dashes, in lower case.' 'Slug(text string) string' \
		"return strings.Join(Split($1), \"-\")" | with_import strings >slug.go
}

# write_label [LINE...] puts the lines before the function's last.
write_label() {
	write_func 'Label names text by its first word and its length.' 'Label(text string) string' \
		"$@" 'return fmt.Sprintf("%s-%d", Slug(Split(text)[0]), Count(text))' | with_import fmt >label.go
}

label_panics() {
	[ -f label.go ] && ! grep -q 'Count(text) == 0' label.go
}

# resolve STATUS REASON gives every finding of DEX_FINDINGS the same answer.
resolve() {
	resolutions=$(grep -o '"id": *"[^"]*"' "$DEX_FINDINGS" |
		sed "s/.*/{&, \"status\": \"$1\", \"reason\": \"$2\"},/")
	printf '{"resolutions": [%s]}\n' "${resolutions%,}"
}

case $DEX_ROLE:${DEX_TASK:-} in
plan:*)
	cat <<'EOF'
# Label texts
Package words gains three small functions, all built on Split.

## Checks
- `go test ./...`

## Task 1: Count words
Depends: none
- [ ] Write Count in count.go, with a test

## Task 2: Make slugs
Depends: none
- [ ] Write Slug in slug.go, with a test

## Task 3: Label a text
Depends: 1, 2
- [ ] Write Label in label.go from Slug and Count, with a test
EOF
	;;
task:1)
	write_func 'Count returns the number of words in text.' 'Count(text string) int' 'return len(Split(text))' >count.go
	write_test Count 'Count("one two")' 2 >count_test.go
	commit 'Count words'
	echo 'Added Count.'
	;;
task:2)
	write_slug text
	write_test Slug 'Slug("Hello World")' '"hello-world"' >slug_test.go
	commit 'Make slugs'
	echo 'Added Slug.'
	;;
task:3)
	write_label
	write_test Label 'Label("Hello wide world")' '"hello-3"' >label_test.go
	commit 'Label a text'
	echo 'Added Label.'
	;;
repair:*)
	case $prompt in
	*'FAIL: TestSlug'*)
		write_slug 'strings.ToLower(text)'
		commit 'Put slugs in lower case'
		echo 'Slug kept capitals. It now lowers them.'
		;;
	*) echo 'BLOCKED: the script can only repair TestSlug, and the prompt does not show it failing.' ;;
	esac
	;;
review:*)
	finding=
	if [ "$DEX_REVIEWER" = quality ] && label_panics; then
		finding='{"severity": "major", "file": "label.go", "line": 7, "title": "Label panics on an empty text",
			"detail": "Split returns no words for an empty text, and Label takes the first."}'
	fi
	printf '{"complete": true, "findings": [%s]}\n' "$finding"
	;;
verify:*)
	if label_panics; then
		resolve confirmed 'Label takes the first word without a check.'
	else
		resolve rejected 'Label now returns early for an empty text.'
	fi
	;;
fix:*)
	write_label 'if Count(text) == 0 {' '	return "empty"' '}'
	write_test LabelOfEmptyText 'Label("")' '"empty"' >label_empty_test.go
	commit 'Label an empty text without a panic'
	resolve fixed 'Added a check and a test.'
	;;
*)
	echo "BLOCKED: the script has no answer for the role $DEX_ROLE and the task ${DEX_TASK:-none}."
	;;
esac
