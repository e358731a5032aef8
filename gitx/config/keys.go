package config

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
)

// key is one setting.
type key struct {
	// name may have a * for a name that the user chooses.
	name string
	// personal keys run commands, send code elsewhere or loosen confinement, so a repository cannot set them.
	personal bool
	parse    func(s *Settings, name, value string) error
	// list is set in place of parse for a repeatable key.
	list func(*Settings) *[]string
	// check, if set, may refuse an item of the list.
	check func(item string) error
}

func keys() []key {
	return append(boxKeys(), []key{
		{name: "dex.cli", parse: text(func(s *Settings) *string { return &s.CLI })},
		{name: "dex.role.*.agent", parse: named(func(s *Settings) map[string]string { return s.RoleAgents })},
		{name: "dex.fallback", personal: true, list: func(s *Settings) *[]string { return &s.Fallback }},
		{name: "dex.allowAgent", personal: true, list: func(s *Settings) *[]string { return &s.AllowAgents }},
		{name: "dex.agent.*.command", personal: true, parse: named(func(s *Settings) map[string]string { return s.AgentCommands })},
		{name: "dex.timeout", parse: duration(func(s *Settings) *time.Duration { return &s.Timeout })},
		{name: "dex.maxTime", parse: duration(func(s *Settings) *time.Duration { return &s.MaxTime })},
		{name: "dex.retries", parse: count(0, 100, func(s *Settings) *int { return &s.Retries })},
		{name: "dex.jobs", parse: count(1, 1000, func(s *Settings) *int { return &s.Jobs })},
		{name: "dex.maxFixes", parse: count(0, 100, func(s *Settings) *int { return &s.MaxFixes })},
		{name: "dex.maxCalls", parse: count(1, math.MaxInt32, func(s *Settings) *int { return &s.MaxCalls })},
		{name: "dex.maxTokens", parse: count(1, math.MaxInt32, func(s *Settings) *int { return &s.MaxTokens })},
		{name: "dex.maxCost", parse: parseMaxCost},
		{name: "dex.check", list: func(s *Settings) *[]string { return &s.Checks }},
		{name: "dex.setup", list: func(s *Settings) *[]string { return &s.Setup }},
		{name: "dex.setupCredentials", personal: true, parse: boolean(func(s *Settings) *bool { return &s.SetupCredentials })},
		{name: "dex.protect", check: checkPattern, list: func(s *Settings) *[]string { return (*[]string)(&s.Protect) }},
		{name: "dex.baseRef", parse: text(func(s *Settings) *string { return &s.BaseRef })},
		{name: "dex.failOn", parse: oneOf(func(s *Settings) *string { return &s.FailOn }, "critical", "major", "minor")},
		{name: "dex.reviewer.*.enabled", parse: parseReviewerEnabled},
		{name: "dex.browser", personal: true, parse: boolean(func(s *Settings) *bool { return &s.Browser.On })},
		{name: "dex.browserCommand", personal: true, parse: text(func(s *Settings) *string { return &s.Browser.Command })},
		{name: "dex.browserEndpoint", personal: true, parse: text(func(s *Settings) *string { return &s.Browser.Endpoint })},
		{name: "dex.browserLiveView", personal: true, parse: text(func(s *Settings) *string { return &s.Browser.LiveView })},
		{name: "dex.notify", personal: true, parse: text(func(s *Settings) *string { return &s.Notify })},
		{name: "dex.sandbox", personal: true, parse: oneOf(func(s *Settings) *string { return &s.Sandbox }, "auto", "off", "bubblewrap", "landlock")},
		{name: "dex.sandboxAllow", personal: true, list: func(s *Settings) *[]string { return &s.SandboxAllow }},
	}...)
}

func (k key) set(s *Settings, name, value string) error {
	value = strings.TrimSpace(value)
	if k.list == nil {
		return k.parse(s, name, value)
	}
	// As with git's own lists, an empty value clears the ones before it.
	if list := k.list(s); value == "" {
		*list = []string{}
	} else {
		*list = append(*list, value)
		if k.check != nil {
			return k.check(value)
		}
	}
	return nil
}

func isOurs(setting string) bool { return strings.HasPrefix(setting, "dex.") }

// lookUp returns a setting's key, and the name that stands for its *.
func lookUp(setting string) (found key, name string, known bool) {
	for _, k := range keys() {
		prefix, suffix, hasName := strings.Cut(strings.ToLower(k.name), "*")
		if !hasName && strings.EqualFold(setting, prefix) {
			return k, "", true
		}
		if hasName && len(setting) > len(prefix+suffix) && strings.HasPrefix(setting, prefix) && strings.HasSuffix(strings.ToLower(setting), suffix) {
			return k, setting[len(prefix) : len(setting)-len(suffix)], true
		}
	}
	return key{}, "", false
}

// suggestion names the key that shares the longest start with a mistyped one.
func suggestion(setting string) string {
	typed := strings.NewReplacer("-", "", "_", "").Replace(strings.TrimPrefix(setting, "dex."))
	best, longest := "", 1
	for _, k := range keys() {
		name, shared := strings.ToLower(strings.TrimPrefix(k.name, "dex.")), 0
		for shared < min(len(name), len(typed)) && name[shared] == typed[shared] {
			shared++
		}
		if shared > longest {
			best, longest = fmt.Sprintf(" (did you mean %s?)", strings.Replace(k.name, "*", "NAME", 1)), shared
		}
	}
	return best
}

type parser = func(s *Settings, name, value string) error

func text(field func(*Settings) *string) parser {
	return func(s *Settings, _, value string) error {
		*field(s) = value
		return nil
	}
}

func named(field func(*Settings) map[string]string) parser {
	return func(s *Settings, name, value string) error {
		if value == "" {
			return errors.New("it needs a value")
		}
		field(s)[name] = value
		return nil
	}
}

func oneOf(field func(*Settings) *string, choices ...string) parser {
	return func(s *Settings, _, value string) error {
		if value = strings.ToLower(value); !slices.Contains(choices, value) {
			return fmt.Errorf("it must be one of %s", strings.Join(choices, ", "))
		}
		*field(s) = value
		return nil
	}
}

func count(least, most int, field func(*Settings) *int) parser {
	return func(s *Settings, _, value string) error {
		n, err := strconv.Atoi(value)
		if err != nil || n < least || n > most {
			return fmt.Errorf("it must be a whole number from %d to %d", least, most)
		}
		*field(s) = n
		return nil
	}
}

func duration(field func(*Settings) *time.Duration) parser {
	return func(s *Settings, _, value string) error {
		d, err := time.ParseDuration(strings.ToLower(strings.ReplaceAll(value, " ", "")))
		if err != nil || d <= 0 {
			return errors.New("it must be a time with a unit, such as 90s, 20m or 2h")
		}
		*field(s) = d
		return nil
	}
}

func parseMaxCost(s *Settings, _, value string) error {
	cost, err := strconv.ParseFloat(strings.TrimPrefix(value, "$"), 64)
	if err != nil || !(cost > 0) || math.IsInf(cost, 0) {
		return errors.New("it must be an amount of US dollars, such as 5 or 2.50")
	}
	s.MaxCost = cost
	return nil
}

func boolean(field func(*Settings) *bool) func(*Settings, string, string) error {
	return func(s *Settings, _, value string) (err error) {
		*field(s), err = ParseBool(value)
		return err
	}
}

// ParseBool reads a switch as git does.
func ParseBool(value string) (bool, error) {
	switch strings.ToLower(value) {
	case "true", "yes", "on", "1":
		return true, nil
	case "false", "no", "off", "0", "":
		return false, nil
	}
	return false, errors.New("it must be true or false")
}

func parseReviewerEnabled(s *Settings, name, value string) error {
	enabled, err := ParseBool(value)
	s.ReviewersOff[strings.ToLower(name)] = !enabled
	return err
}
