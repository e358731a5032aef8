package box

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"git-dex/gitx"
	"git-dex/gitx/config"
)

// drivers returns the constructors, by the value of dex.box.<name>.driver. They only check the settings.
func drivers() map[string]func(settings config.Box, env []string) (Driver, error) {
	return map[string]func(config.Box, []string) (Driver, error){
		"command": newPrefix,

		"docker":     newDocker,
		"kubernetes": newKubernetes,
		"podman":     newPodman,
		"ssh":        newSSH,
		"upstash":    newUpstash,
	}
}

// NewDriver returns the driver that the settings describe. The env is the user's.
func NewDriver(settings config.Box, env []string) (Driver, error) {
	choices := strings.Join(slices.Sorted(maps.Keys(drivers())), ", ")
	if settings.Driver == "" && settings.Exec == "" {
		return nil, gitx.Usagef("the box %[1]s has no driver; run `git config dex.box.%[1]s.driver DRIVER` with one of %[2]s", settings.Name, choices)
	}
	construct := drivers()[cmp.Or(settings.Driver, "command")]
	if construct == nil {
		return nil, gitx.Usagef("dex.box.%s.driver is %q, but it must be one of %s", settings.Name, settings.Driver, choices)
	}
	return construct(settings, env)
}

// missingKey is the error for a key that the box's driver cannot do without.
func missingKey(settings config.Box, key, example string) error {
	return gitx.Usagef("the box %[1]s needs %[2]s; run `git config dex.box.%[1]s.%[2]s %[3]s`", settings.Name, key, example)
}

// splitKey splits a key's value into words, as a shell would.
func splitKey(settings config.Box, key, value string) ([]string, error) {
	words, err := shellquote.Split(value)
	if err != nil {
		return nil, gitx.Usagef("dex.box.%s.%s has a quote or a backslash that is left open; close it", settings.Name, key)
	}
	return words, nil
}

// Lasts reports whether the machines outlast a run, and keep its workspaces.
func (b *Box) Lasts() bool {
	driver := cmp.Or(b.Settings.Driver, "command")
	return driver == "ssh" || driver == "command" && b.Settings.Open == ""
}
