package agent

import (
	"cmp"
	"fmt"
	"io"
	"path"

	"git-dex/ralph/place"
)

// builtIn lists the supported CLIs. The first that is installed is the default.
func builtIn() []*cli {
	return []*cli{claude(), codex(), opencode(), gemini(), droid(), pi(), raijin()}
}

// cli is all that is particular to one kind of agent.
type cli struct {
	name string
	// install and login are commands for the user to type.
	install, login string
	// keys are variables that win over a login; spareKeys count only without one.
	keys, spareKeys []string
	// nesting lists the variables that the CLI sets for the commands it runs.
	nesting     []string
	reportsCost bool
	// rationed says that the CLI reports its cost only at the end, and stops itself at launch.ration.
	rationed bool
	// noModel and noEffort say that the command line cannot choose one.
	noModel, noEffort bool
	// maxPrompt is in characters, and zero if unknown.
	maxPrompt int
	// interprets says that a prompt's leading "/" and "@path" mean something.
	interprets bool
	// needsTemp asks for launch.temp.
	needsTemp bool
	// startsAlone says that two first starts must not overlap.
	startsAlone bool
	// file, if set, gives a file for the CLI to read, whose path becomes launch.file.
	file func(launch) (name, content string)
	// command fills in Argv, Env and Access, and Stdin if that is not the prompt as it stands.
	command func(launch) place.Command
	listen  func(*report) listener
	// diagnose, if set, may find in stderr why a process reported neither an answer nor a failure.
	diagnose func(stderr string) *Failure
}

// accepts refuses a choice that the CLI would ignore, and the ledger then misstate.
func (c *cli) accepts(spec Spec) error {
	usable := spec
	if c.noModel {
		usable.Model = ""
	}
	if c.noEffort {
		usable.Effort = ""
	}
	if usable == spec {
		return nil
	}
	return fmt.Errorf("%s cannot be run as %q: write %q, and choose the rest in its own settings", c.name, spec, usable)
}

// vendorKeys lists the usual keys of a CLI that works with any vendor.
func vendorKeys() []string {
	return []string{"ANTHROPIC_API_KEY", "OPENAI_API_KEY", "OPENROUTER_API_KEY", "GEMINI_API_KEY"}
}

// launch is what a command line depends on.
type launch struct {
	Spec
	writes, confined bool
	// watched says that a person reads the answer as it arrives.
	watched         bool
	dir, temp, file string
	prompt          string
	env             environment
	// ration is the most that the call may cost, or zero.
	ration float64
	// far is nil on this machine.
	far Distant
}

// listener reads a process's stdout into a report.
type listener interface {
	io.Writer
	end(exitCode int)
}

// afterEnd returns a listener that also hands the exit code to then.
func afterEnd(inner listener, then func(exitCode int)) listener { return chained{inner, then} }

type chained struct {
	listener
	then func(exitCode int)
}

func (c chained) end(exitCode int) {
	c.listener.end(exitCode)
	c.then(exitCode)
}

// option returns a flag with its value, or nothing for an empty value.
func option(flag, value string) []string {
	if value == "" {
		return nil
	}
	return []string{flag, value}
}

// under returns the path of each name in dir.
func under(dir string, names ...string) []string {
	paths := make([]string, len(names))
	for i, name := range names {
		paths[i] = path.Join(dir, name)
	}
	return paths
}

// environment holds KEY=VALUE pairs, of which the last wins.
type environment []string

func (e environment) get(key string) string {
	value, _ := place.Getenv(e, key)
	return value
}

// dir returns the directory that a variable names, or else the usual one.
func (e environment) dir(key, usual string) string { return cmp.Or(e.get(key), usual) }

// firstSet returns the first of the keys that has a value, or "".
func (e environment) firstSet(keys []string) string {
	for _, key := range keys {
		if e.get(key) != "" {
			return key
		}
	}
	return ""
}

// Info describes a built-in CLI.
type Info struct {
	Name string `json:"name"`
	// Path is empty if the CLI is not installed.
	Path string `json:"path"`
	// Install and Login are commands for the user to type.
	Install string `json:"install"`
	Login   string `json:"login"`
}

// Installed looks for every built-in CLI on env's PATH, and runs nothing.
func Installed(env []string) []Info {
	var infos []Info
	for _, tool := range builtIn() {
		infos = append(infos, Info{tool.name, place.LookPath(env, tool.name), tool.install, tool.login})
	}
	return infos
}
