// Package ralph is the loop: it drafts a plan, schedules its groups, and lands their commits.
package ralph

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"git-dex/gitx"
	"git-dex/gitx/config"
	"git-dex/gitx/ledger"
	"git-dex/ralph/agent"
	"git-dex/ralph/check"
	"git-dex/ralph/event"
	"git-dex/ralph/place"
	"git-dex/ralph/plan"
	"git-dex/ralph/prompt"
	"git-dex/ralph/toolchain"
	"git-dex/ralph/workspace"
)

// Engine is one command's use of a repository. Opening it changes nothing;
// Begin does, and so comes after all input has been checked.
type Engine struct {
	Repo     *gitx.Repo
	Settings *config.Settings
	Ledger   *ledger.Ledger
	Agents   *agent.Caller
	Prompts  *prompt.Library
	Detector *toolchain.Detector
	Emit     event.Sink
	// Sandbox returns the local place that the settings ask for.
	Sandbox func() (*place.Local, error)
	// StateDir holds this repository's workspaces and logs, outside it.
	StateDir string

	options  Options
	log      runLog
	notifier notifier
	// boxes is nil if the work is done on this machine.
	boxes *boxes
	// The pool and the checks are nil until Begin.
	beginning sync.Mutex
	pool      *workspace.Pool
	checks    *check.Runner
	held      map[string]*flock.Flock // by branch
	// Work in the background ends when the engine closes.
	lifetime   context.Context
	stop       context.CancelFunc
	background sync.WaitGroup
	unwritten  unwritten
}

// Options say how to open an Engine.
type Options struct {
	Dir string
	// Command names the command in the record of the run.
	Command string
	Flags   []config.Flag
	// DryRun keeps the run off the ledger and its flags out of the git config.
	DryRun bool
	// ForgetFlags keeps only the flags out of the git config.
	ForgetFlags bool
	// Sink receives one event at a time.
	Sink event.Sink

	// batch is set for the engine of a job in a batch.
	batch *Batch
}

// Open finds the repository and reads the settings.
func Open(ctx context.Context, options Options) (*Engine, error) {
	repo, err := gitx.Open(ctx, options.Dir)
	if err != nil {
		return nil, err
	}
	e, err := openIn(ctx, repo, options)
	if e != nil {
		repo.Trace = func(line string) { e.Emit(event.Event{Kind: event.Command, Text: line}) }
	}
	return e, err
}

func openIn(ctx context.Context, repo *gitx.Repo, options Options) (_ *Engine, err error) {
	e := &Engine{Repo: repo, Ledger: ledger.Open(repo), options: options, held: map[string]*flock.Flock{}}
	if e.Settings, err = config.Load(ctx, repo, options.Flags); err != nil {
		return nil, err
	}
	if e.Prompts, err = prompt.Load(repo); err != nil {
		return nil, err
	}
	if e.Prompts.Notes, err = e.Notes(); err != nil {
		return nil, err
	}
	e.Prompts.Protected = e.Settings.AllProtect()
	stateHome, err := StateHome()
	if err != nil {
		return nil, err
	}
	e.StateDir = filepath.Join(stateHome, stateName(repo))
	e.log = runLog{sink: options.Sink, record: RunRecord{Run: event.Run{
		ID: ledger.Stamp(), Command: options.Command, Started: time.Now(), Commits: []event.Commit{},
	}}}
	e.Emit = func(happened event.Event) {
		e.log.emit(happened)
		e.notifyIfBlocked(happened)
	}
	e.Detector = &toolchain.Detector{Repo: repo, Setup: e.Settings.Setup}
	e.lifetime, e.stop = context.WithCancel(ctx)
	e.Sandbox = sync.OnceValues(e.openSandbox)
	if err := e.openBoxes(stateHome); err != nil {
		return nil, err
	}
	return e, e.openAgents()
}

// StateHome holds the state directories of all repositories.
func StateHome() (string, error) {
	if dir := os.Getenv("XDG_STATE_HOME"); filepath.IsAbs(dir) {
		return filepath.Join(dir, "git-dex"), nil
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", gitx.Usagef("git-dex has nowhere to keep its workspaces; set HOME or XDG_STATE_HOME")
	}
	return filepath.Join(home, ".local", "state", "git-dex"), nil
}

// workspacesDir is in a repository's state directory, and holds the pool of this machine.
const workspacesDir = "workspaces"

// passedDir remembers the checks that passed.
func (e *Engine) passedDir() string { return filepath.Join(e.StateDir, "passed") }

// stateName is the same for all worktrees of a repository.
func stateName(repo *gitx.Repo) string {
	name := plan.Slug(filepath.Base(filepath.Dir(repo.CommonDir)))
	return cmp.Or(name, "repo") + "-" + ledger.Digest(repo.CommonDir)[:8]
}

func (e *Engine) openAgents() error {
	s, roles := e.Settings, map[agent.Role]string{}
	for role, spec := range s.RoleAgents {
		if !slices.Contains(agent.Roles(), agent.Role(role)) {
			return gitx.Usagef("dex.role.%s.agent names no role; use one of %v", role, agent.Roles())
		}
		roles[agent.Role(role)] = spec
	}
	box, env := e.agentSurroundings()
	e.Agents = agent.New(agent.Options{
		Default: s.CLI, Roles: roles, Custom: s.AgentCommands, Env: env, Box: box,
		Fallback: s.Fallback, Chosen: append([]string{}, s.ChosenAgents()...),
		Idle: s.Timeout, MaxTime: s.MaxTime, Retries: s.Retries,
		MaxCalls: s.MaxCalls, MaxTokens: int64(s.MaxTokens), MaxCost: s.MaxCost,
		Equipment: e.openBrowser(),
		LogDir:    e.RunDir(e.RunID()), Emit: e.Emit,
	})
	return nil
}

// Need checks that each role has an agent that can be called.
func (e *Engine) Need(roles ...agent.Role) error {
	for _, role := range roles {
		if err := e.NeedAgent(role, ""); err != nil {
			return err
		}
	}
	return nil
}

// NeedAgent checks that the wanted agent, or else the role's, can be called.
func (e *Engine) NeedAgent(role agent.Role, wanted string) error {
	if outer := os.Getenv("DEX_ROLE"); outer != "" {
		return gitx.Usagef("an agent that git-dex started (DEX_ROLE is %q) may not start another; do the work directly", outer)
	}
	if _, err := e.Agents.Choose(role, wanted); err != nil {
		return gitx.Usagef("%w", err)
	}
	// A box that cannot do the work is refused before anything changes, also for a custom agent.
	if e.boxes != nil {
		if _, err := e.boxes.clis(); err != nil {
			return err
		}
	}
	for _, spare := range e.Settings.Fallback {
		if _, err := e.Agents.Choose(role, spare); err != nil {
			return gitx.Usagef("dex.fallback: %w", err)
		}
	}
	return e.NeedBrowser()
}

func (e *Engine) openSandbox() (*place.Local, error) {
	local, err := place.NewLocal(e.lifetime, place.Options{
		Sandbox: e.Settings.Sandbox, Env: e.Repo.Env, Allow: e.Settings.SandboxAllow,
		Protect: []string{e.Repo.Root, e.Repo.CommonDir},
	})
	if errors.Is(err, place.ErrNoSandbox) {
		return nil, gitx.Usagef("%w", err)
	}
	return local, err
}

func (e *Engine) openPool(ctx context.Context) (*workspace.Pool, error) {
	if e.boxes != nil {
		return e.boxes.pool()
	}
	return e.openLocalPool(ctx)
}

func (e *Engine) openLocalPool(ctx context.Context) (*workspace.Pool, error) {
	pool, err := e.newPool(ctx, filepath.Join(e.StateDir, workspacesDir))
	if err == nil {
		pool.Place, err = e.Sandbox()
	}
	return pool, err
}

// newPool returns a pool that has yet to be told where its commands run.
func (e *Engine) newPool(ctx context.Context, dir string) (_ *workspace.Pool, err error) {
	pool := &workspace.Pool{
		Dir: dir, Repo: e.Repo, Detector: e.Detector, MaxTime: e.Settings.MaxTime, Emit: e.Emit,
		SetupAccess: place.Access{Credentials: e.Settings.SetupCredentials},
	}
	if pool.Template, err = e.Repo.Template(ctx); err != nil {
		return nil, err
	}
	pool.Included, err = workspace.Included(ctx, e.Repo)
	return pool, err
}

// Begin starts the run's record and readies the workspaces. A later call only updates the plan and the branch.
func (e *Engine) Begin(ctx context.Context, planName, branch string) error {
	if err := e.VerifyRules(ctx); err != nil {
		return err
	}
	e.beginning.Lock()
	defer e.beginning.Unlock()
	if e.pool != nil {
		e.log.describe(planName, branch)
		return nil
	}
	if b := e.options.batch; b != nil {
		return b.begin(e, planName, branch)
	}
	pool, err := e.openPool(ctx)
	if err != nil {
		return err
	}
	if err := e.openLog(); err != nil {
		return err
	}
	e.log.describe(planName, branch)
	return e.adopt(ctx, pool)
}

// adopt makes the pool the engine's, and clears up after earlier runs.
func (e *Engine) adopt(ctx context.Context, pool *workspace.Pool) error {
	// The starting commit is checked beside the groups.
	e.pool, e.checks = pool, check.NewRunner(pool, e.passedDir(), e.Settings.Jobs+1)
	e.background.Go(func() { e.tidy(e.lifetime) })
	return errors.Join(e.enlist(), e.rememberFlags(ctx), pool.Salvage(ctx))
}

func (e *Engine) rememberFlags(ctx context.Context) error {
	for _, flag := range e.options.Flags {
		if flag.Key != "dex.cli" && flag.Key != "dex.timeout" || e.options.DryRun || e.options.ForgetFlags || e.Repo.Config.Get(flag.Key) == flag.Value {
			continue
		}
		if err := e.Repo.SetConfig(ctx, flag.Key, flag.Value); err != nil {
			return err
		}
		e.Emit.Notef("Remembered --%s %s for this repository (`git config --unset %s` forgets it)", flag.Name, flag.Value, flag.Key)
	}
	return nil
}

// Consult runs a read-only job in a workspace that holds the commit. Whatever the job changes is thrown away.
func (e *Engine) Consult(ctx context.Context, commit string, job func(agent.Site) error) error {
	if err := e.VerifyRules(ctx, commit); err != nil {
		return err
	}
	leave, err := e.takeSeat(ctx)
	if err != nil {
		return err
	}
	defer leave()
	return e.pool.Use(ctx, workspace.Checkout{Commit: commit}, func(w *workspace.Workspace) error { return job(w) })
}

// Close ends the engine's processes and lets go of its workspaces.
func (e *Engine) Close() {
	e.flushOutcomes()
	e.stop()
	e.background.Wait()
	e.notifier.wait()
	for _, lock := range e.held {
		defer func() { _ = lock.Unlock() }()
	}
	if e.options.batch != nil {
		return // The rest is the batch's.
	}
	if e.pool != nil {
		e.pool.Close()
	}
	e.closeBoxes()
	e.Repo.Close()
}
