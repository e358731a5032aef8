package agent

import (
	"bytes"
	"context"
	"io"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"git-dex/gitx/config"
	"git-dex/ralph/event"
	"git-dex/ralph/place"
)

// verdict is what a captured stream means. Each reply of the scripted model
// counted 100 input, 40 cached and 10 output tokens.
type verdict struct {
	kind    FailureKind
	text    string
	replies int64
	cost    float64
	// uncounted is the output tokens that a cut reply never reported.
	uncounted int64
	// hung says that the CLI had to be stopped, and signalled that it printed this in reply.
	hung, signalled bool
}

func verdicts() map[string]verdict {
	return map[string]verdict{
		"claude-success":            {text: "rc=0 bytes=30", replies: 2, cost: 0.001216},
		"claude-denied":             {text: "This Bash command", replies: 2, cost: 0.001216},
		"claude-long-tool":          {text: "tick\n", replies: 2, cost: 0.001216},
		"claude-resume":             {text: "second", replies: 4, cost: 0.002432},
		"claude-schema":             {text: `{"ok":true}`, replies: 2, cost: 0.001216},
		"claude-schema-missed":      {text: "nope", replies: 4, cost: 0.002432},
		"claude-401":                {kind: Login, hung: true},
		"claude-401-final":          {kind: Login},
		"claude-noauth":             {kind: Login},
		"claude-429":                {kind: Transient, hung: true},
		"claude-429-final":          {kind: Transient},
		"claude-500":                {kind: Transient, hung: true},
		"claude-500-final":          {kind: Transient},
		"claude-529":                {kind: Transient},
		"claude-cut":                {kind: Transient, hung: true},
		"claude-hang":               {kind: Transient, hung: true},
		"claude-stall":              {kind: Transient, hung: true},
		"claude-empty":              {kind: Transient, replies: 2, cost: 0.001216},
		"claude-maxtokens":          {kind: Transient, replies: 4, cost: 0.002432},
		"claude-budget":             {kind: Budget, replies: 1, cost: 0.000608},
		"claude-budget-answered":    {text: "Committed hello.txt.", replies: 2, cost: 0.001216},
		"claude-context":            {kind: ContextTooLong},
		"claude-limit":              {kind: UsageLimit},
		"claude-limit-subscription": {kind: UsageLimit},
		"codex-success":             {text: "rc=0 bytes=30", replies: 2},
		"codex-mcp":                 {text: "Script completed", replies: 2},
		"codex-mcp-denied":          {text: "Script completed", replies: 2},
		"codex-resume":              {text: "second", replies: 4},
		"codex-401":                 {kind: Login},
		"codex-429":                 {kind: Transient},
		"codex-500":                 {kind: Transient},
		"codex-529":                 {kind: Transient},
		"codex-cut":                 {kind: Transient},
		"codex-empty":               {kind: Transient, replies: 1},
		"codex-hang":                {kind: Transient, hung: true},
		"codex-stall":               {kind: Transient, hung: true},
		"codex-maxtokens":           {kind: Transient},
		"codex-context":             {kind: ContextTooLong},
		"codex-limit":               {kind: UsageLimit},
		"opencode-success":          {text: "rc=0 bytes=30", replies: 2, cost: 0.000924},
		"opencode-401":              {kind: Login},
		"opencode-429":              {kind: Transient},
		"opencode-500":              {kind: Transient, hung: true},
		"opencode-529":              {kind: Transient, hung: true},
		"opencode-cut":              {kind: Transient, hung: true},
		"opencode-hang":             {kind: Transient, hung: true},
		"opencode-limit":            {kind: Transient, hung: true},
		"opencode-stall":            {kind: Transient, hung: true},
		"opencode-denied":           {kind: Transient, replies: 1, cost: 0.000462},
		"opencode-empty":            {kind: Transient, replies: 1, cost: 0.000462},
		"opencode-maxtokens":        {kind: Transient, replies: 1, cost: 0.000462},
		"opencode-context":          {kind: ContextTooLong},
		"gemini-success":            {text: "rc=0 bytes=30", replies: 2},
		"gemini-maxtokens":          {text: "Partial ans", replies: 1}, // nothing in the stream tells it from a whole answer
		"gemini-401":                {kind: Login},
		"gemini-429":                {kind: Transient, hung: true},
		"gemini-500":                {kind: Transient, hung: true},
		"gemini-529":                {kind: Transient, hung: true},
		"gemini-hang":               {kind: Transient, hung: true},
		"gemini-stall":              {kind: Transient, hung: true},
		"gemini-cut":                {kind: Transient},
		"gemini-empty":              {kind: Transient, replies: 4},
		"gemini-context":            {kind: ContextTooLong},
		"gemini-limit":              {kind: UsageLimit},
		"droid-success":             {text: "rc=0 bytes=30", replies: 2},
		"droid-resume":              {text: "second", replies: 4},
		"droid-401":                 {kind: Login},
		"droid-noauth":              {kind: Login},
		"droid-429":                 {kind: Transient, hung: true},
		"droid-500":                 {kind: Transient, hung: true},
		"droid-529":                 {kind: Transient, hung: true},
		"droid-hang":                {kind: Transient, hung: true},
		"droid-stall":               {kind: Transient, hung: true},
		"droid-limit":               {kind: Transient, hung: true},
		"droid-maxtokens":           {kind: Transient, hung: true},
		"droid-sigterm":             {kind: Transient, replies: 2, signalled: true},
		"droid-cut":                 {kind: Transient, replies: 1, uncounted: 10},
		"droid-denied":              {kind: Transient},
		"droid-empty":               {kind: Transient, replies: 1},
		"droid-context":             {kind: ContextTooLong},
		"pi-success":                {text: "rc=0 bytes=30", replies: 2, cost: 0.000924},
		"pi-401":                    {kind: Login},
		"pi-429":                    {kind: Transient},
		"pi-500":                    {kind: Transient},
		"pi-529":                    {kind: Transient},
		"pi-hang":                   {kind: Transient, hung: true},
		"pi-stall":                  {kind: Transient, hung: true},
		"pi-limit":                  {kind: Transient, hung: true},
		"pi-cut":                    {kind: Transient, replies: 1, uncounted: 9, cost: 0.000327},
		"pi-empty":                  {kind: Transient, replies: 1, cost: 0.000462},
		"pi-maxtokens":              {kind: Transient, replies: 1, cost: 0.000462},
		"pi-context":                {kind: ContextTooLong},
	}
}

func TestCapturedStreams(t *testing.T) {
	files, _ := filepath.Glob("testdata/streams/*")
	equal(t, "captured streams", len(files), len(verdicts()))
	for name, want := range verdicts() {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				// The exit code is the wrong one, since it must decide nothing.
				play := prints(captured(t, name), 0)
				switch {
				case want.hung:
					play = hangs(captured(t, name))
				case want.signalled:
					play = printsWhenStopped(captured(t, name))
				case want.kind == "":
					play = prints(captured(t, name), 1)
				}
				r := newRig(t, Options{Idle: time.Minute, MaxCalls: 1}, play)
				agent, _, _ := strings.Cut(name, "-")
				answer, _ := r.call(agent)
				equal(t, "failure", FailureKind(r.Calls()[0].Failure), want.kind)
				if !strings.HasPrefix(answer.Text, want.text) || want.text == "" && answer.Text != "" {
					t.Errorf("answer = %q, want %q", answer.Text, want.text)
				}
				answer.Usage.Cost = math.Round(answer.Usage.Cost*1e6) / 1e6
				equal(t, "usage", answer.Usage, event.Usage{Input: 100 * want.replies, Cached: 40 * want.replies, Output: 10*want.replies - want.uncounted, Cost: want.cost})
			})
		})
	}
}

func printsWhenStopped(output string) step {
	return func(ctx context.Context, command place.Command) (int, error) {
		<-ctx.Done()
		return prints(output, 0)(ctx, command)
	}
}

// streaming lists the CLIs that print events.
func streaming() []*cli {
	return slices.DeleteFunc(builtIn(), func(tool *cli) bool { return tool.name == "raijin" })
}

func TestLastWordsDoNotHideATimeout(t *testing.T) {
	for agent, stream := range map[string]string{"gemini": "gemini-stall", "droid": "droid-sigterm"} {
		synctest.Test(t, func(t *testing.T) {
			_, err := newRig(t, Options{MaxTime: time.Hour}, printsWhenStopped(captured(t, stream))).call(agent)
			equal(t, agent, kindOf(err), Timeout)
		})
	}
}

func TestDroidIsStoppedAtAnEndlessAnswer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		_, err := newRig(t, Options{MaxTime: time.Hour}, hangs(strings.Repeat(captured(t, "droid-maxtokens"), 3))).call("droid")
		equal(t, "names the output limit", strings.Contains(err.Error(), "output limit"), true)
	})
}

func TestGeminiExitCodeIsAStatus(t *testing.T) {
	unknown := strings.ReplaceAll(captured(t, "gemini-401"), "invalid authentication", "other")
	for code, want := range map[int]FailureKind{1: Transient, 41: Login, 145: Login, 148: Refused, 244: Transient} {
		_, err := newRig(t, Options{}, prints(unknown, code)).call("gemini")
		equal(t, "failure", kindOf(err), want)
	}
}

func TestEventsOfACall(t *testing.T) {
	for _, tool := range streaming() {
		stream := strings.ReplaceAll(captured(t, tool.name+"-success"), "rc=0 bytes=30", "401: usage limit, rate limit")
		r := newRig(t, Options{}, prints(stream, 0))
		_, err := r.call(tool.name)
		equal(t, "an answer about errors", err, nil)
		var kinds []event.Kind
		for _, e := range r.events {
			kinds = append(kinds, e.Kind)
			equal(t, "task", e.Task+e.Call.Task, "77")
		}
		if !slices.Equal(kinds, []event.Kind{event.CallStarted, event.CallActivity, event.CallText, event.CallFinished}) {
			t.Fatalf("%s emitted %v", tool.name, kinds)
		}
		equal(t, "activity names the command", strings.Contains(r.events[1].Text, "agent.sh"), true)
		equal(t, "usage at the start", r.events[0].Call.Usage, event.Usage{})
		equal(t, "finished call", *r.events[3].Call, r.Calls()[0])
	}
}

// floods is a process that prints size bytes of filler between two texts, and
// notes how much it made the program allocate.
func floods(before, filler string, size int, after string, allocated *uint64) step {
	block := bytes.Repeat([]byte(filler), 32<<10/len(filler))
	return func(_ context.Context, command place.Command) (int, error) {
		var start, end runtime.MemStats
		runtime.ReadMemStats(&start)
		_, _ = io.WriteString(command.Stdout, before)
		for range size / len(block) {
			_, _ = command.Stdout.Write(block)
		}
		runtime.ReadMemStats(&end)
		*allocated = end.TotalAlloc - start.TotalAlloc
		_, err := io.WriteString(command.Stdout, after)
		return 0, err
	}
}

func TestHugeOutput(t *testing.T) {
	for _, c := range []struct{ agent, before, filler, after, ending string }{
		{"mine", "", "x", "\nDone.", "Done."},
		{"mine", "", "an ordinary line of output\n", "Done.", "Done."},
		{"claude", `{"type":"user","x":"`, "x", "\"}\n" + captured(t, "claude-success"), "rc=0 bytes=30"},
		{"codex", `{"type":"item.completed","x":"`, "x", "\"}\n" + captured(t, "codex-success"), "rc=0 bytes=30"},
		{"opencode", `{"type":"tool_use","x":"`, "x", "\"}\n" + captured(t, "opencode-success"), "rc=0 bytes=30"},
	} {
		var allocated uint64
		logs := filepath.Join(t.TempDir(), "logs")
		r := newRig(t, Options{LogDir: logs}, floods("**BLOCKED**\n\nno device\n"+c.before, c.filler, 70<<20, c.after, &allocated))
		answer, err := r.call(c.agent)
		if err != nil || !strings.HasSuffix(answer.Text, c.ending) || len(answer.Text) > 5<<20 || allocated > 32<<20 {
			t.Errorf("%s: error %v, an answer of %d bytes, %d bytes allocated", c.agent, err, len(answer.Text), allocated)
		}
		if c.agent == "mine" {
			equal(t, "reason from the dropped part", ReadSummary(answer.Text).Blocked, "no device")
		}
		path := filepath.Join(logs, "001-task-"+c.agent+".log")
		log, _ := os.ReadFile(path)
		if len(log) > 8<<20+100 || !bytes.HasPrefix(log, []byte("**BLOCKED")) || !bytes.HasSuffix(log, []byte(c.after)) {
			t.Errorf("%s: the log of %d bytes is too long, or lacks an end", c.agent, len(log))
		}
		if info, err := os.Stat(path); err != nil || runtime.GOOS != "windows" && info.Mode() != 0o600 {
			t.Errorf("%s: the log is missing or not private", c.agent)
		}
	}
}

// Each CLI's answer may pass the limit of other lines, but not that of answers.
func TestLongAnswerOfACLI(t *testing.T) {
	const short = "rc=0 bytes=30"
	filler := bytes.Repeat([]byte("p"), maxAnswerLine+1)
	for _, tool := range streaming() {
		for size, want := range map[int]FailureKind{maxLine + 1: "", len(filler): Transient} {
			answer, err := newRig(t, Options{}, func(_ context.Context, command place.Command) (int, error) {
				for i, part := range strings.Split(captured(t, tool.name+"-success"), short) {
					if i > 0 {
						_, _ = command.Stdout.Write(filler[:size])
					}
					_, _ = io.WriteString(command.Stdout, part)
				}
				return 0, nil
			}).call(tool.name)
			equal(t, tool.name+" failure", kindOf(err), want)
			equal(t, tool.name+" kept the answer", answer.Text == string(filler[:size]), want == "")
		}
	}
}

func TestLargestPlanFitsInAnAnswer(t *testing.T) {
	long := strings.Repeat("p", config.MaxFileSize)
	answer, _ := newRig(t, Options{}, prints(`{"type":"result","result":"`+long+`"}`, 0)).call("claude")
	equal(t, "kept the answer", answer.Text == long, true)
}

func TestEchoInDroppedOutputBlocksNothing(t *testing.T) {
	prompt := "Answer like this:\nBLOCKED: the printer is on fire\n" + strings.Repeat("Context.\n", 50) + "BLOCKED: so is the desk\nThat is all."
	for _, size := range []int{0, maxPlainSummary + 200, 5 << 20} {
		r := newRig(t, Options{}, prints(prompt+"\n"+strings.Repeat("x", size), 0))
		answer, err := r.Call(t.Context(), r, Request{Role: Task, Agent: "mine", Prompt: prompt})
		equal(t, "error", err, nil)
		equal(t, "reason", ReadSummary(answer.Text).Blocked, "")
	}
}

func TestCodexReset(t *testing.T) {
	now := time.Date(2027, 1, 2, 18, 0, 30, 0, time.FixedZone("", 3600))
	for message, want := range map[string]string{
		"or try again at 7:52 PM.":               "2027-01-02 19:52",
		"Try again at 6:00 PM.":                  "2027-01-02 18:00",
		"try again at 1:05 AM.":                  "2027-01-03 01:05",
		"try again at Jan 21st, 2027 12:00 PM.":  "2027-01-21 12:00",
		"You’ve hit your usage limit. Try later": "0001-01-01 00:00",
	} {
		equal(t, message, codexReset(message, now).Format("2006-01-02 15:04"), want)
	}
}

func BenchmarkOutput(b *testing.B) {
	for _, c := range []struct {
		name, agent, filler string
		size                int
	}{
		{"custom/lines", "mine", "an ordinary line of output, such as a build prints\n", 1 << 30},
		{"custom/line", "mine", "x", 70 << 20},
		{"claude/tool-results", "claude", strings.SplitAfter(captured(b, "claude-success"), "\n")[2], 1 << 30},
	} {
		b.Run(c.name, func(b *testing.B) {
			b.SetBytes(int64(c.size))
			b.ReportAllocs()
			for b.Loop() {
				play := floods("", c.filler, c.size, "\n"+captured(b, "claude-success"), new(uint64))
				_, err := newRig(b, Options{LogDir: b.TempDir()}, play).call(c.agent)
				equal(b, "error", err, nil)
			}
		})
	}
}

// FuzzStream checks that no output gives both an answer and a failure, and that
// the verdict does not depend on how the output is cut into writes.
func FuzzStream(f *testing.F) {
	for name := range verdicts() {
		f.Add([]byte(captured(f, name)), uint8(7))
	}
	f.Fuzz(func(t *testing.T, stream []byte, size uint8) {
		for _, tool := range append(builtIn(), custom("mine", "")) {
			hear := func(size int) *report {
				heard := &report{emit: func(event.Kind, string) {}, stop: func(error) {}, meter: func(event.Usage) *Failure { return nil }}
				out := tool.listen(heard)
				for piece := range slices.Chunk(stream, size) {
					_, _ = out.Write(piece)
				}
				out.end(0)
				return heard
			}
			whole, pieces := hear(len(stream)+1), hear(int(size)+1)
			equal(t, "answer", pieces.answer, whole.answer)
			equal(t, "answered", pieces.answered, whole.answered)
			equal(t, "tokens", pieces.usage.Tokens(), whole.usage.Tokens())
			equal(t, "answered and failed", whole.answered && whole.failure != nil, false)
			equal(t, "empty answer of a CLI", whole.answered && whole.answer == "" && tool.name != "mine", false)
		}
	})
}
