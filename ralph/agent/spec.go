package agent

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// Spec names an agent, and optionally its model and reasoning effort.
type Spec struct{ Name, Model, Effort string }

var efforts = []string{"off", "none", "minimal", "low", "medium", "high", "xhigh", "max"}

// ParseSpec reads NAME[:MODEL[:EFFORT]]. A model may hold colons, so the last
// part is an effort only if it is the name of one.
func ParseSpec(text string) (Spec, error) {
	parts := strings.Split(text, ":")
	for i := range parts {
		parts[i] = strings.TrimSpace(parts[i])
	}
	for len(parts) > 1 && parts[len(parts)-1] == "" {
		parts = parts[:len(parts)-1]
	}
	spec := Spec{Name: parts[0]}
	if last := strings.ToLower(parts[len(parts)-1]); len(parts) > 2 && slices.Contains(efforts, last) {
		spec.Effort, parts = last, parts[:len(parts)-1]
	}
	spec.Model = strings.Join(parts[1:], ":")
	// A plan can name the model, which then stands on a command line and in a trailer.
	if spec.Name == "" || strings.HasPrefix(spec.Model, "-") || strings.ContainsFunc(spec.String(), unicode.IsControl) {
		return Spec{}, fmt.Errorf("%q is not an agent: write NAME[:MODEL[:EFFORT]], such as claude or claude:opus:high", text)
	}
	return spec, nil
}

// String is the inverse of ParseSpec.
func (s Spec) String() string {
	return strings.TrimRight(s.Name+":"+s.Model+":"+s.Effort, ":")
}
