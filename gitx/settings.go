package gitx

import (
	"context"
	"slices"
	"strings"
)

// Setting is one line of git configuration. Git lower-cases the first and last
// part of the key.
type Setting struct{ Key, Value string }

// Config is git configuration, in the order in which git read it.
type Config []Setting

// Get returns the value that wins, or "".
func (c Config) Get(key string) string {
	for _, setting := range slices.Backward(c) {
		if setting.Key == key {
			return setting.Value
		}
	}
	return ""
}

// Enabled reports whether a boolean key is true.
func (c Config) Enabled(key string) bool {
	return slices.Contains([]string{"true", "yes", "on", "1"}, strings.ToLower(c.Get(key)))
}

// ParseConfig reads text in git-config syntax. It follows no includes.
func (r *Repo) ParseConfig(ctx context.Context, text string) (Config, error) {
	return r.readConfig(ctx, invocation{
		args:  []string{"config", "-z", "--no-includes", "--file", "-", "--list"},
		stdin: strings.NewReader(text),
	})
}

func (r *Repo) readConfig(ctx context.Context, in invocation) (Config, error) {
	out, err := r.exec(ctx, in)
	var config Config
	for _, entry := range splitTerminated(out, "\x00") {
		key, value, hasValue := strings.Cut(entry, "\n")
		if !hasValue {
			value = "true"
		}
		config = append(config, Setting{key, value})
	}
	return config, err
}

// SetConfig writes a key to the repository's own configuration.
func (r *Repo) SetConfig(ctx context.Context, key, value string) error {
	_, err := r.git(ctx, "config", "--local", "--replace-all", "--", key, value)
	return err
}

var configEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)

// QuoteConfig quotes a value, or a subsection's name, for a configuration file.
func QuoteConfig(value string) string {
	return `"` + configEscapes.Replace(value) + `"`
}

// text renders the configuration as a file.
func (c Config) text() string {
	var file strings.Builder
	for _, setting := range c {
		first, last := strings.Index(setting.Key, "."), strings.LastIndex(setting.Key, ".")
		section := setting.Key[:first]
		if first != last {
			section += " " + QuoteConfig(setting.Key[first+1:last])
		}
		file.WriteString("[" + section + "]\n\t" + setting.Key[last+1:] + " = " + QuoteConfig(setting.Value) + "\n")
	}
	return file.String()
}
