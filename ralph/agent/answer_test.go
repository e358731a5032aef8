package agent

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
)

func summaries() map[string][2]string {
	return map[string][2]string{
		"BLOCKED: needs a device":                    {"needs a device"},
		"Did half.\r\n**BLOCKED:** no `API_KEY`\r\n": {"no `API_KEY`"},
		"1. **BLOCKED**: none of the keys work":      {"none of the keys work"},
		"## Blocked\n\n- no access":                  {"no access"},
		"⛔ **Status: BLOCKED — ask Ops**":            {"ask Ops"},
		"`BLOCKED: no disk`":                         {"no disk"},
		"BLOCKED: `make` is missing":                 {"`make` is missing"},
		"BLOCKED: <stdio.h> is missing":              {"<stdio.h> is missing"},
		"BLOCKED on a review":                        {"on a review"},
		"BLOCKED:":                                   {noReason},
		"BLOCKED: none\nBLOCKED: really":             {"really"},
		"NO-CHANGE: it is there":                     {"", "it is there"},
		"- __NO_CHANGE__:\nalready done":             {"", "already done"},
		"BLOCKED: no\nNO CHANGE: nothing to add":     {"", "nothing to add"},
		"NO CHANGES NEEDED.":                         {"", noReason},
		"BLOCKED: none":                              {},
		"**BLOCKED:** N/A.":                          {},
		"BLOCKED: No, all went well":                 {},
		"BLOCKED: nothing — all done":                {},
		"### Blocked\nNone.":                         {},
		"NO-CHANGE: no":                              {},
		"BLOCKED: <reason>\nNO-CHANGE: <why not>":    {},
		"`BLOCKED: reason` asks for a person":        {},
		"I was not BLOCKED: it went well":            {},
		"Blocked requests now get a 403.":            {},
		"BLOCKED_USERS: 3\nBlocked-user list":        {},
		"  blocked: true":                            {},
		"No changes: I could not find the file":      {},
	}
}

func TestReadSummary(t *testing.T) {
	for text, want := range summaries() {
		got := ReadSummary(text)
		equal(t, text, [2]string{got.Blocked, got.NoChange}, want)
	}
}

func chattyAnswers() map[string]string {
	return map[string]string{
		`{"k": 1}`: `[{"k":1}]`,
		"So:\n```json\n{ \"K\": [1, 2, ],\n}\n```": `[{"K":[1,2]}]`,
		`if x { y {{ {"k":"}"} {"j":2} {"k":2}`:    `[{"k":"}"} {"k":2}]`,
		`the "{" sign: {"k":true}`:                 `[{"k":true}]`,
		"{\"k\":\"a\nb \\d \\\" \\u00e9\"}":        `[{"k":"a\u000ab \u005cd \" \u00e9"}]`,
		"Form: {\"k\": [...]}\nMine: {\"k\":[]}":   `[{"k":[]}]`,
		`{"outer":{"k":1}} {"v":"k"}`:              `[]`,
		`{"k":[{"k":1},`:                           `[]`,
		`{"k":[]} No, wait: {"k":[{"title":"cu`:    `[]`,
		`{"k":["it prints "{"k":[]}" here"]}`:      `[]`,
		`{"k":1 2}`:                                `[]`,
	}
}

func TestJSONObjects(t *testing.T) {
	for text, want := range chattyAnswers() {
		equal(t, text, fmt.Sprintf("%s", JSONObjects(text, "k")), want)
	}
	// Quadratic work on any of these would outlast the test's deadline.
	for _, junk := range []string{"{", `{"`, `{"a":`, `{"a":"{`, `{"a":x`, `{"k":x`, "{ ", `"{"x`} {
		text := strings.Repeat(junk, 1<<17) + "\"x\n\n" + `{"k":1}`
		if found := JSONObjects(text, "k"); len(found) > 1 {
			t.Errorf("found %d objects after %s", len(found), junk)
		}
	}
}

func TestCutEcho(t *testing.T) {
	equal(t, "echo", cutEcho("> Say:\nBLOCKED: x\nDone.", "Say:\nBLOCKED: x\n"), "> \nDone.")
	equal(t, "word", cutEcho("hi\nthis is a hint", "hi"), "this is a hint")
}

// FuzzAnswer checks that what is read from any text is well formed, and that a
// plain marker or a sound object is never missed.
func FuzzAnswer(f *testing.F) {
	for text := range summaries() {
		f.Add(text)
	}
	for text := range chattyAnswers() {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, object := range JSONObjects(text, "k") {
			equal(t, string(object)+" is valid", json.Valid(object), true)
		}
		sound, _ := json.Marshal(map[string]string{"k": text})
		equal(t, "sound object", fmt.Sprintf("%s", JSONObjects("Here { it is: "+string(sound), "k")), "["+string(sound)+"]")
		equal(t, "marker missed", ReadSummary(text+"\nBLOCKED: no disk").Blocked == "", false)
		equal(t, "defused text", strings.ReplaceAll(defuse(text, "testdata"), `\`, ""), strings.ReplaceAll(text, `\`, ""))
	})
}
