// Package browser gives each agent call a browser of its own, and keeps its screenshots with the run.
// It reaches a workspace only by running commands there, so the workspace may be on another machine.
package browser

import (
	"bytes"
	"context"
	"crypto/rand"
	_ "embed"
	"fmt"
	"net/url"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"unicode"

	"git-dex/gitx"
	"git-dex/gitx/config"
	"git-dex/ralph/agent"
	"git-dex/ralph/event"
	"git-dex/ralph/place"
)

const (
	defaultProgram = "agent-browser"
	installAdvice  = "run `npm install -g agent-browser && agent-browser install`, or name another tool in dex.browserCommand"
)

var (
	//go:embed scripts/prepare.sh
	prepareScript string
	//go:embed scripts/launch.sh
	launchScript string
	//go:embed scripts/collect.sh
	collectScript string
)

// Browser is the agent.Equipment of one run.
type Browser struct {
	settings config.Browser
	// unset names the user's own agent-browser variables, which could lead to their profile.
	unset   []string
	secrets []string
	runDir  string
	emit    event.Sink

	mu   sync.Mutex
	kept int
}

// New does no I/O. env is the environment that agents inherit.
func New(settings config.Browser, env []string, runDir string, emit event.Sink) *Browser {
	b := &Browser{settings: settings, secrets: secretsOf(settings.Endpoint), runDir: runDir, emit: emit}
	for _, pair := range env {
		key, _, _ := strings.Cut(pair, "=")
		if name, ours := strings.CutPrefix(key, "AGENT_BROWSER_"); ours && !inherited(name) {
			b.unset = append(b.unset, key)
		}
	}
	return b
}

// inherited reports whether a variable of agent-browser only finds the program, reaches the network or restricts it.
func inherited(name string) bool {
	return slices.Contains([]string{
		"EXECUTABLE_PATH", "PROXY", "PROXY_BYPASS", "CA_CERT", "USE_SYSTEM_CA", "CDP_HEADERS",
		"ALLOWED_DOMAINS", "ACTION_POLICY", "DEFAULT_TIMEOUT", "NO_VERSION_CHECK",
	}, name)
}

// Check refuses settings that cannot work. It looks for the program only if agents run on this machine.
func Check(settings config.Browser, local bool) error {
	// Neither message quotes the value, which may hold a key.
	if !isAddress(settings.Endpoint, "ws", "wss", "http", "https") {
		return gitx.Usagef("dex.browserEndpoint must be a ws://, wss://, http:// or https:// address; correct it with `git config --edit`")
	}
	if !isAddress(settings.LiveView, "http", "https") {
		return gitx.Usagef("dex.browserLiveView must be an http:// or https:// address; correct it with `git config --edit`")
	}
	if local && settings.Command == "" {
		if _, err := exec.LookPath(defaultProgram); err != nil {
			return gitx.Usagef("the browser needs %s, which is not on PATH; %s", defaultProgram, installAdvice)
		}
	}
	return nil
}

func isAddress(text string, schemes ...string) bool {
	address, err := url.Parse(text)
	return text == "" || err == nil && address.Host != "" && slices.Contains(schemes, address.Scheme) && !strings.ContainsFunc(text, unicode.IsSpace)
}

// Run implements agent.Equipment. The site ends the browser's processes together with the agent's.
func (b *Browser) Run(ctx context.Context, site agent.Site, call event.Call, command place.Command) (int, error) {
	session := "dex-browser-" + strings.ToLower(rand.Text()[:10])
	dir, err := b.prepare(ctx, site, session)
	if err != nil {
		return -1, err
	}
	defer b.collect(ctx, site, call, session)
	// They are the agent's too, so that it stays off the user's profile if it passes the launcher by.
	command.Env = slices.Concat(command.Env, b.unset, []string{
		"DEX_BROWSER=" + dir + "/launch", "DEX_SCREENSHOTS=" + dir + "/screenshots", "AGENT_BROWSER_CONFIG=" + dir + "/config.json",
	})
	stdout, stderr := &censor{to: command.Stdout, secrets: b.secrets}, &censor{to: command.Stderr, secrets: b.secrets}
	command.Stdout, command.Stderr = stdout, stderr
	defer stdout.flush()
	defer stderr.flush()
	return site.Run(ctx, command)
}

// prepare makes the session's directory in the site, and returns its path there.
func (b *Browser) prepare(ctx context.Context, site agent.Site, session string) (string, error) {
	const notFound = 127
	tool, needed := b.settings.Command, "sh"
	if tool == "" {
		tool, needed = defaultProgram, defaultProgram
	}
	var dir, complaint bytes.Buffer
	code, err := site.Run(ctx, place.Command{
		Argv:  []string{"sh", "-c", prepareScript, "git-dex", session, needed, launchScript},
		Stdin: strings.NewReader(b.settings.Endpoint + "\n" + tool + ` "$@"` + "\n"), Stdout: &dir, Stderr: &complaint,
	})
	switch {
	case err != nil:
		return "", fmt.Errorf("prepare the browser: %w", err)
	case code == notFound:
		return "", fmt.Errorf("the browser needs %s, which the workspace lacks; where agents run, %s", needed, installAdvice)
	case code != 0:
		return "", fmt.Errorf("prepare the browser: exit %d: %s", code, bytes.TrimSpace(complaint.Bytes()))
	}
	return dir.String(), nil
}
