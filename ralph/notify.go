package ralph

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"time"

	"git-dex/gitx"
	"git-dex/ralph/event"
	"git-dex/ralph/place"
)

// notifyLimit is how long dex.notify may run, unless dex.maxTime is shorter.
const notifyLimit = 10 * time.Second

var errNotifyHung = errors.New("it was still running")

// occasion is why dex.notify is run.
type occasion string

const (
	runFinished  occasion = "finished"
	hasQuestion  occasion = "question"
	needsVerdict occasion = "approval"
	groupBlocked occasion = "blocked"
)

// notice is what dex.notify reads. It is likely to leave the machine, so it holds no raw output.
type notice struct {
	Reason     occasion `json:"reason"`
	Message    string   `json:"message"`
	Repository string   `json:"repository"`
	event.Run
	Task      string   `json:"task,omitempty"`
	Questions []string `json:"questions,omitempty"`
	Problems  []string `json:"problems,omitempty"`
}

// notifier sends notices in order, and holds up no work.
type notifier struct {
	mu sync.Mutex
	// sent is closed once the latest notice has been dealt with.
	sent chan struct{}
	// hung belongs to whoever is sending.
	hung bool
}

func (n *notifier) enqueue(send func()) {
	n.mu.Lock()
	defer n.mu.Unlock()
	before, sent := n.sent, make(chan struct{})
	n.sent = sent
	go func() {
		defer close(sent)
		if before != nil {
			<-before
		}
		send()
	}()
}

func (n *notifier) wait() {
	n.mu.Lock()
	sent := n.sent
	n.mu.Unlock()
	if sent != nil {
		<-sent
	}
}

// NotifyEnd tells dex.notify how the run ended, and waits for it. It follows Finish.
func (e *Engine) NotifyEnd(problems []Problem) {
	run := e.log.run()
	end := notice{Reason: runFinished, Message: fmt.Sprintf("git dex %s: %s", strings.TrimSpace(run.Command+" "+cmp.Or(run.Plan, run.Branch)), run.Result)}
	for _, problem := range problems {
		// Later lines may quote an agent's output.
		first, _, _ := strings.Cut(problem.Text, "\n")
		end.Problems = append(end.Problems, first)
	}
	e.notify(end)
	e.notifier.wait()
}

func (e *Engine) notifyIfBlocked(change event.Event) {
	if change.Kind == event.GroupChanged && change.Group.State == event.Blocked && change.Text != "" {
		e.notify(notice{Reason: groupBlocked, Task: change.Task, Message: change.Group.Title + " is blocked: " + change.Text})
	}
}

func (e *Engine) notify(n notice) {
	if e.Settings.Notify == "" {
		return
	}
	run := e.log.run()
	run.Plan = cmp.Or(n.Plan, run.Plan)
	n.Run, n.Repository, n.Message = run, e.Repo.Root, oneLine(n.Message, 300)
	e.notifier.enqueue(func() {
		// A plan of many blocked groups must not wait out the limit for each.
		if e.notifier.hung && n.Reason == groupBlocked {
			return
		}
		err := e.runNotify(n)
		if e.notifier.hung = errors.Is(err, errNotifyHung); err != nil {
			e.Emit.Warnf("dex.notify failed: %v. The run is not affected; `git config dex.notify` shows the command", err)
		}
	})
}

func (e *Engine) runNotify(n notice) error {
	limit := min(notifyLimit, e.Settings.MaxTime)
	// An interrupted run is news too.
	ctx, cancel := context.WithTimeoutCause(context.WithoutCancel(e.lifetime), limit, fmt.Errorf("%w after %s", errNotifyHung, limit))
	defer cancel()
	var input bytes.Buffer
	if err := event.NewEncoder(&input).Encode(n); err != nil {
		return err
	}
	// In the checkout, a relative path would run what an agent wrote, outside the sandbox.
	home, err := os.UserHomeDir()
	if err != nil {
		return err
	}
	local, err := place.NewLocal(ctx, place.Options{Sandbox: string(place.Off), Env: e.Repo.Env})
	if err != nil {
		return err
	}
	complaint := gitx.NewExcerpt(4 << 10)
	code, err := local.Run(ctx, place.Command{Argv: []string{"sh", "-c", e.Settings.Notify}, Dir: home, Stdin: &input, Stderr: complaint})
	if err == nil && code != 0 {
		err = errors.New(strings.TrimSuffix(fmt.Sprintf("exit %d: %s", code, oneLine(complaint.String(), 200)), ": "))
	}
	return err
}
