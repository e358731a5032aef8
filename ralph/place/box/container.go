package box

import (
	"slices"
	"time"

	"git-dex/gitx/config"
)

func newDocker(settings config.Box, env []string) (Driver, error) {
	return newContainers(settings, env, "docker")
}

func newPodman(settings config.Box, env []string) (Driver, error) {
	// Unasked, podman passes on the proxy variables, which may hold a password.
	return newContainers(settings, env, "podman", "--http-proxy=false")
}

// newContainers gives each workspace a container. The flags, like the user's options, are those of `run`.
func newContainers(settings config.Box, env []string, program string, flags ...string) (Driver, error) {
	if settings.Image == "" {
		return nil, missingKey(settings, "image", "IMAGE")
	}
	options, err := splitKey(settings, "options", settings.Options)
	if err != nil {
		return nil, err
	}
	if settings.CPUs != "" {
		flags = append(flags, "--cpus={cpus}")
	}
	if settings.Memory != "" {
		flags = append(flags, "--memory={memory}")
	}
	for _, label := range append(slices.Clone(settings.Labels), managedLabel) {
		flags = append(flags, "--label="+label)
	}
	first := firstProcess()
	return &leased{patience: 5 * time.Second, prefix: &prefix{
		client: client{env}, settings: settings,
		open: slices.Concat([]string{program, "run", "--rm", "--interactive", "--name={id}", "--entrypoint=" + first[0]},
			flags, options, []string{"--", "{image}"}, first[1:]),
		// The default keys would make a Ctrl-P and Ctrl-Q in a bundle cut the connection.
		exec:  []string{program, "exec", "--interactive", "--detach-keys=", "{id}"},
		close: []string{program, "rm", "--force", "--volumes", "{id}"},
		list:  []string{program, "ps", "--all", "--filter=label=" + managedLabel, "--format={{.Names}}"},
	}}, nil
}
