package review

import (
	"errors"
	"strings"

	"git-dex/gitx/lazy"
)

var (
	dataTag = lazy.Regexp(`^<(data-[0-9a-f]{20}) name="`)
	// addedReport is a line of a diff that holds something shaped like an answer.
	addedReport = lazy.Regexp(`^\+\S.*"(?:findings|resolutions)"`)
)

// withoutEcho drops what an answer repeats of the prompt's data, where a branch could plant a verdict on itself.
func withoutEcho(answer string) string {
	if !strings.Contains(answer, "<data-") && !strings.Contains(answer, "+") {
		return answer // It may be long, and is spared a copy.
	}
	var own strings.Builder
	own.Grow(len(answer))
	closing := ""
	for line := range strings.Lines(answer) {
		if closing != "" {
			if strings.HasPrefix(line, closing) {
				closing = ""
			}
		} else if tag := dataTag().FindStringSubmatch(line); tag != nil {
			closing = "</" + tag[1] + ">"
		} else if !addedReport().MatchString(line) {
			own.WriteString(line)
		}
	}
	return own.String()
}

var (
	graveInJSON  = lazy.Regexp(`(?i)"severity"\s*:\s*"(?:critical|blocker|major|high)"`)
	graveInProse = lazy.Regexp(`(?im)^[^\pL\n]*(?:severity\W+)?(?:critical|blocker|major)(?: (?:bug|issue|finding))?[*_ ]*(?:[:\]—–]| - )[^\pL\pN\n]*(\S.*)`)
	denial       = lazy.Regexp(`(?i)^(?:none|no|nothing|0|n/a|loses data, opens)\b`)
	notRead      = lazy.Regexp(`(?i)\b(?:could ?not|couldn['’]t|can ?not|can['’]t|unable to|(?:not|n['’]t) able to|failed to|did not|didn['’]t) (?:fully )?` +
		`(?:read|access|open|view|load|review|inspect) (?:(?:all|any|of|the|this|whole|full|entire|changed) )*(?:diff|patch|changes?|files|repository|repo)\b|` +
		`\b(?:diff|patch) (?:is|was) (?:missing|unreadable|unavailable|not provided)\b|\b(?:diff|patch) could not be read\b`)
)

// contradiction says how an answer belies the findings that were read from it, if it does.
func contradiction(answer string, findings []Finding) error {
	unlisted := errors.New("it names a critical or major fault that is not in its list of findings; put every fault in that one list")
	grave := len(where(findings, func(f Finding) bool { return f.Severity != Minor }))
	if len(graveInJSON().FindAllStringIndex(answer, grave+1)) > grave {
		return unlisted
	}
	for _, match := range graveInProse().FindAllStringSubmatch(answer, -1) {
		if grave == 0 && !denial().MatchString(match[1]) {
			return unlisted
		}
	}
	if len(findings) == 0 && notRead().MatchString(answer) {
		return errors.New("it says that it could not read the change, yet calls the review complete; the diff is in this prompt")
	}
	return nil
}
