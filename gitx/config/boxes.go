package config

import (
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"git-dex/gitx"
)

// LocalBox is the value of dex.box that asks for no box.
const LocalBox = "local"

// Box is what dex.box.<name>.* says about a place on other machines.
type Box struct {
	Name string
	// Driver is empty if the templates describe the engine.
	Driver string
	// Hosts are ssh destinations.
	Hosts            []string
	Image, Namespace string
	// CPUs and Memory are spelled as the engine spells them.
	CPUs, Memory string
	// Options are further arguments for the engine's program, as a shell would split them.
	Options string
	// Labels are KEY=VALUE pairs for containers and Pods.
	Labels []string
	// Pod is JSON that is merged into each Kubernetes Pod.
	Pod string
	// Size and URL are Upstash's.
	Size, URL string
	// TTL is how long a machine lives if nothing removes it.
	TTL time.Duration
	// Dir holds the workspaces on the machine.
	Dir   string
	Setup []string
	// Forward names the variables that commands there get from here.
	Forward []string
	// The templates of any other engine.
	Open, Exec, Close, List string
}

func boxKeys() []key {
	text := func(name string, field func(*Box) *string) key {
		return boxKey(name, func(b *Box, value string) error {
			*field(b) = value
			return nil
		})
	}
	return []key{
		{name: "dex.box", personal: true, parse: func(s *Settings, _, value string) error {
			if s.Box = value; value == LocalBox {
				s.Box = ""
			}
			return nil
		}},
		boxKey("driver", func(b *Box, value string) error {
			b.Driver = strings.ToLower(value)
			return nil
		}),
		boxKey("hosts", parseHosts),
		text("image", func(b *Box) *string { return &b.Image }),
		text("namespace", func(b *Box) *string { return &b.Namespace }),
		text("cpus", func(b *Box) *string { return &b.CPUs }),
		text("memory", func(b *Box) *string { return &b.Memory }),
		text("options", func(b *Box) *string { return &b.Options }),
		boxKey("labels", parseLabels),
		text("pod", func(b *Box) *string { return &b.Pod }),
		text("size", func(b *Box) *string { return &b.Size }),
		text("url", func(b *Box) *string { return &b.URL }),
		{name: "dex.box.*.ttl", personal: true, parse: func(s *Settings, name, value string) error {
			return duration(func(s *Settings) *time.Duration { return &s.box(name).TTL })(s, name, value)
		}},
		text("dir", func(b *Box) *string { return &b.Dir }),
		boxKey("setup", func(b *Box, value string) error {
			b.Setup = extended(b.Setup, value, value)
			return nil
		}),
		boxKey("forward", parseForward),
		text("open", func(b *Box) *string { return &b.Open }),
		text("exec", func(b *Box) *string { return &b.Exec }),
		text("close", func(b *Box) *string { return &b.Close }),
		text("list", func(b *Box) *string { return &b.List }),
	}
}

func boxKey(name string, parse func(*Box, string) error) key {
	return key{name: "dex.box.*." + name, personal: true, parse: func(s *Settings, box, value string) error {
		if box == LocalBox {
			return errors.New("no box may be named " + LocalBox)
		}
		return parse(s.box(box), value)
	}}
}

func (s *Settings) box(name string) *Box {
	if s.Boxes == nil {
		s.Boxes = map[string]*Box{}
	}
	if s.Boxes[name] == nil {
		s.Boxes[name] = &Box{Name: name, TTL: 12 * time.Hour}
	}
	return s.Boxes[name]
}

// extended adds a value's items to a list, or clears the list if the value is empty.
func extended(list []string, value string, items ...string) []string {
	if value == "" {
		return nil
	}
	return append(list, items...)
}

func words(value string) []string { return strings.Fields(strings.ReplaceAll(value, ",", " ")) }

func parseHosts(b *Box, value string) error {
	if slices.ContainsFunc(words(value), func(host string) bool { return host[0] == '-' }) {
		return errors.New("it takes only destinations, such as me@build1; ssh's flags belong in the key options")
	}
	b.Hosts = extended(b.Hosts, value, words(value)...)
	return nil
}

func parseLabels(b *Box, value string) error {
	if slices.ContainsFunc(words(value), func(label string) bool { return strings.Index(label, "=") < 1 }) {
		return errors.New("it takes KEY=VALUE pairs, such as team=tools")
	}
	b.Labels = extended(b.Labels, value, words(value)...)
	return nil
}

// IsVariableName reports whether a shell can set a variable of this name.
func IsVariableName(name string) bool {
	matches, _ := regexp.MatchString(`^[A-Za-z_]\w*$`, name)
	return matches
}

func parseForward(b *Box, value string) error {
	for _, name := range words(value) {
		if !IsVariableName(name) {
			return secretError{errors.New("it takes only the names of variables, such as ANTHROPIC_API_KEY")}
		}
	}
	b.Forward = extended(b.Forward, value, words(value)...)
	return nil
}

// secretError refuses a value that may hold a secret, and so is not repeated.
type secretError struct{ error }

// BoxNames returns the names of the boxes, in order.
func (s *Settings) BoxNames() []string { return slices.Sorted(maps.Keys(s.Boxes)) }

// BoxNamed returns one box's settings.
func (s *Settings) BoxNamed(name string) (Box, error) {
	if box := s.Boxes[name]; box != nil {
		return *box, nil
	}
	if len(s.Boxes) > 0 {
		return Box{}, gitx.Usagef("there is no box named %q; use one of %s", name, strings.Join(s.BoxNames(), ", "))
	}
	return Box{}, gitx.Usagef("there is no box named %q; describe one, as in `git config dex.box.NAME.driver ssh` and `git config dex.box.NAME.hosts HOST`", name)
}
