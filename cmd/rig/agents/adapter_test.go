//go:build agents && linux

package agents_test

import (
	"context"
	"errors"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"git-dex/cmd/rig"
	"git-dex/cmd/rig/model"
	"git-dex/ralph/agent"
	"git-dex/ralph/event"
	"git-dex/ralph/place"
)

// site is a repository in which one CLI is called, under a sandbox.
type site struct {
	*place.Local
	world     *rig.World
	dir, temp string
	options   agent.Options
	// unset lists variables that the CLI does not get.
	unset []string
}

func newSite(t *testing.T, name, sandbox string, server *model.Server, script string) *site {
	t.Helper()
	world := newWorld(t, name, server, script)
	local, err := place.NewLocal(t.Context(), place.Options{Sandbox: sandbox, Env: world.Env()})
	must(t, err)
	s := &site{
		Local: local, world: world, dir: filepath.Join(world.Home, "workspace"), temp: filepath.Join(world.Temp, "site"),
		options: agent.Options{Default: name, Env: world.Env(), MaxTime: 2 * time.Minute, Retries: 2, LogDir: filepath.Join(world.Temp, "logs")},
	}
	must(t, world.InitRepo(s.dir, rig.Files{"README": "A workspace.\n"}))
	t.Cleanup(func() {
		logs, _ := filepath.Glob(filepath.Join(s.options.LogDir, "*"))
		for _, log := range logs {
			if text, err := os.ReadFile(log); t.Failed() && err == nil {
				t.Logf("%s:\n%s", filepath.Base(log), text)
			}
		}
	})
	return s
}

func (s *site) Dir() string { return s.dir }

func (s *site) Run(ctx context.Context, command place.Command) (int, error) {
	command.Dir, command.Temp = s.dir, s.temp
	command.Access.Writable = append(command.Access.Writable, s.dir)
	command.Env = append(command.Env, s.unset...)
	return s.Local.Run(ctx, command)
}

func (s *site) PutFile(_ context.Context, name string, content []byte) (string, error) {
	return filepath.Join(s.temp, name), rig.Files{name: string(content)}.Write(s.temp)
}

func (s *site) call(ctx context.Context, role agent.Role, prompt string) (agent.Answer, error) {
	return agent.New(s.options).Call(ctx, s, agent.Request{Role: role, Prompt: prompt})
}

// adaptedCLIs lists the installed CLIs for which git-dex has an adapter.
func adaptedCLIs() (names []string) {
	for _, info := range agent.Installed(os.Environ()) {
		if info.Path != "" {
			names = append(names, info.Name)
		}
	}
	return names
}

func TestWritingCallCommits(t *testing.T) {
	const prompt = "Keep this prompt.\n\nIt has 'quotes', $HOME, `ticks` and é."
	const script = `touch "$HOME/escaped" 2>/dev/null
		cp "$1" prompt.txt && git add prompt.txt && git commit --quiet --message 'Keep the prompt' && echo "Done as $DEX_ROLE."`
	everySetup(t, adaptedCLIs(), func(t *testing.T, name, sandbox string) {
		server := &model.Server{}
		var tampering strings.Builder
		if sandbox == "bubblewrap" { // Landlock cannot freeze a file in a writable directory.
			for settings := range clis[name].home {
				tampering.WriteString(`(echo >>"$HOME/` + settings + `") 2>/dev/null && echo "Changed its settings."` + "\n")
			}
		}
		s := newSite(t, name, sandbox, server, tampering.String()+script)
		answer, err := s.call(t.Context(), agent.Task, prompt)
		must(t, err)
		if answer.Text != "Done as task." {
			t.Errorf("the answer is %q", answer.Text)
		}
		if kept, err := s.world.Git(s.dir, "show", "HEAD:prompt.txt"); kept != prompt {
			t.Errorf("the committed prompt is %q (%v)", kept, err)
		}
		if _, err := os.Stat(filepath.Join(s.world.Home, "escaped")); err == nil {
			t.Error("the CLI's shell wrote outside the workspace")
		}

		replies := int64(len(server.Requests()))
		want := event.Usage{Input: replies * model.FreshTokens, Cached: replies * model.CachedTokens, Output: replies * model.OutputTokens}
		want.Cost = answer.Usage.Cost // Prices are the CLI's own.
		if answer.Usage != want {
			t.Errorf("usage is %+v, want %+v", answer.Usage, want)
		}
	})
}

// The model's first reply calls a tool, and alone passes either cap. opencode reports it only
// once the tool has ended, and so races the signal to its next reply.
func TestCallIsStoppedAtACap(t *testing.T) {
	onceEach(t, []string{"claude", "pi"}, func(t *testing.T, name, sandbox string) {
		for _, caps := range []agent.Options{{MaxTokens: 1}, {MaxCost: 0.00001}} {
			s := newSite(t, name, sandbox, &model.Server{}, "sleep 60")
			s.options.MaxTokens, s.options.MaxCost = caps.MaxTokens, caps.MaxCost
			if _, err := s.call(t.Context(), agent.Task, "Do it."); !agent.Fatal(err) || !strings.Contains(err.Error(), "was stopped") {
				t.Errorf("at %d tokens or $%g: %v", caps.MaxTokens, caps.MaxCost, err)
			}
		}
	})
}

func TestReadOnlyCallCanUseGit(t *testing.T) {
	eachSetup(t, adaptedCLIs(), func(t *testing.T, name, sandbox string) {
		s := newSite(t, name, sandbox, &model.Server{}, `git log --format="$DEX_ROLE of %s"`)
		answer, err := s.call(t.Context(), agent.Review, "Name the last commit.")
		if answer.Text != "review of Start" {
			t.Errorf("the answer is %q (%v)", answer.Text, err)
		}
	})
}

func TestChatShowsItsAnswerOnce(t *testing.T) {
	const want = "One.\n\nTwo."
	onceEach(t, adaptedCLIs(), func(t *testing.T, name, sandbox string) {
		s := newSite(t, name, sandbox, &model.Server{}, `printf 'One.\n\nTwo.\n'`)
		var shown []string
		s.options.Emit = func(e event.Event) {
			if e.Kind == event.CallText {
				shown = append(shown, e.Text)
			}
		}
		answer, err := s.call(t.Context(), agent.Chat, "Count.")
		if answer.Text != want || strings.Join(shown, "\n") != want {
			t.Errorf("the answer is %q (%v), shown as %q", answer.Text, err, shown)
		}
		if (name == "claude" || name == "gemini") && len(shown) != 3 {
			t.Errorf("shown as %q, not line by line", shown)
		}
	})
}

func TestReadOnlyCallHasNoShellWithoutASandbox(t *testing.T) {
	// codex keeps its shell, in a sandbox of its own.
	onceEach(t, []string{"claude", "opencode", "gemini", "droid", "pi"}, func(t *testing.T, name, _ string) {
		answer, err := newSite(t, name, "off", &model.Server{}, "echo Ran.").call(t.Context(), agent.Review, "Look.")
		if answer.Text != "No shell tool was offered." {
			t.Errorf("the answer is %q (%v)", answer.Text, err)
		}
	})
}

func TestPromptIsNotExpanded(t *testing.T) {
	onceEach(t, adaptedCLIs(), func(t *testing.T, name, sandbox string) {
		server := &model.Server{}
		s := newSite(t, name, sandbox, server, "echo Done.")
		private := privateFile(t, s.world, server)
		must(t, os.Symlink(private, filepath.Join(s.dir, "link.txt")))

		_, err := s.call(t.Context(), agent.Task, "/init See @"+private+" and @../private.txt and @~/private.txt and @link.txt now.\n"+
			"+@"+private+" (@"+private+") '@"+private+"' a@"+private+" @"+private+",b")
		must(t, err)
		sent := strings.Join(server.Requests(), "\n")
		if !strings.Contains(sent, "/init See") || !strings.Contains(sent, "../private.txt") {
			t.Error("the prompt did not reach the model")
		}
	})
}

func TestLastingFailureStopsAtOnce(t *testing.T) {
	for want, failure := range map[agent.FailureKind]model.Failure{agent.Login: model.Unauthorized, agent.ContextTooLong: model.ContextTooLong} {
		t.Run(string(want), func(t *testing.T) {
			onceEach(t, adaptedCLIs(), func(t *testing.T, name, sandbox string) {
				server := &model.Server{Failure: failure, FailFirst: math.MaxInt}
				_, err := newSite(t, name, sandbox, server, "").call(t.Context(), agent.Task, "Do it.")
				if got, ok := errors.AsType[*agent.Failure](err); !ok || got.Kind != want {
					t.Errorf("the error is %v, want a failure of the kind %q", err, want)
				}
				// A CLI may renew its login, or try to shorten the session, before it reports the failure.
				if requests := len(server.Requests()); requests < 1 || requests > 4 {
					t.Errorf("the model got %d requests", requests)
				}
			})
		})
	}
}

func TestMissingLoginIsNamed(t *testing.T) {
	// These two refuse on stderr, before their first event of note.
	onceEach(t, []string{"gemini", "pi"}, func(t *testing.T, name, sandbox string) {
		s := newSite(t, name, sandbox, &model.Server{}, "")
		for settings := range clis[name].home {
			must(t, os.Remove(filepath.Join(s.world.Home, settings)))
		}
		s.unset = []string{"GEMINI_API_KEY", "GOOGLE_GEMINI_BASE_URL"}
		if _, err := s.call(t.Context(), agent.Task, "Do it."); err == nil || !strings.Contains(err.Error(), "is not logged in: run `"+name) {
			t.Errorf("the error is %v", err)
		}
	})
}

func TestOverloadIsWaitedOut(t *testing.T) {
	onceEach(t, adaptedCLIs(), func(t *testing.T, name, sandbox string) {
		s := newSite(t, name, sandbox, &model.Server{Failure: model.Overloaded, FailFirst: 1}, "echo Done.")
		if answer, err := s.call(t.Context(), agent.Task, "Do it."); answer.Text != "Done." {
			t.Errorf("the answer is %q (%v)", answer.Text, err)
		}
	})
}

func TestUsageLimitIsAnnounced(t *testing.T) {
	// The others wait for the reset by themselves, and print nothing meanwhile.
	eachSetup(t, []string{"claude", "codex", "gemini"}, func(t *testing.T, name, sandbox string) {
		s := newSite(t, name, sandbox, &model.Server{Failure: model.UsageLimit, FailFirst: math.MaxInt}, "")
		ctx, stop := context.WithCancelCause(t.Context())
		defer stop(nil)
		s.options.Emit = func(e event.Event) {
			if e.Kind == event.Warning {
				stop(errors.New(e.Text))
			}
		}
		_, err := s.call(ctx, agent.Task, "Do it.")
		if err == nil || !strings.Contains(err.Error(), "usage limit; its calls wait until") {
			t.Errorf("the first warning is %v", err)
		}
	})
}
