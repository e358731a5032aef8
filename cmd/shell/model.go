package shell

import (
	"context"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"git-dex/cmd/ui"
	"git-dex/ralph/event"
)

// mode says what becomes of text that is no command.
type mode int

const (
	chatting mode = iota
	planning
	executing
)

var modes = [...]struct {
	name, hint string
	style      ui.Style
}{
	chatting:  {"chat", "Ask about the repository; nothing is changed", ui.Cyan},
	planning:  {"planning", "Say what to plan; nothing is built", ui.Yellow},
	executing: {"execution", "Say what to build: plan, approve, run, review", ui.Green},
}

// entry is something that the user sent, with the mode that it was sent in.
type entry struct {
	text string
	mode mode
}

// The messages that work sends to the model, besides events and questions.
type (
	finished struct {
		header header
		exit   bool
	}
	answered struct{}
	ended    struct{}
	tick     struct{}
)

// model is the foot of the screen: work under way, the input, and the header.
// All else is printed above it, and stays in the scrollback.
type model struct {
	ctx           context.Context
	session       *session
	page          *ui.Page
	width, height int
	greeting      string
	header        header
	mode          mode
	input         editor
	history       *history
	// picked is the row of the menu that is marked, or -1.
	picked int
	// notice stands in for the hints until the next key.
	notice   string
	question *question
	// queue holds what was sent during work.
	queue []entry
	// stop is nil unless work is under way.
	stop              context.CancelFunc
	stopping, ticking bool
	progress          ui.Progress
	said              string
	ended             bool
}

func (m *model) Init() tea.Cmd { return tea.Println(m.greeting) }

func (m *model) Update(message tea.Msg) (tea.Model, tea.Cmd) {
	switch message := message.(type) {
	case tea.WindowSizeMsg:
		m.width, m.height = max(message.Width, 12), max(message.Height, 6)
	case tea.KeyPressMsg:
		if m.notice = ""; message.String() == "ctrl+z" {
			return m, tea.Suspend
		}
		m.press(message)
	case tea.PasteMsg:
		m.input.insert(message.Content)
	case event.Event:
		m.watch(message)
	case *question:
		m.pose(message)
	case withdrawn:
		m.dropQuestion()
	case answered:
		m.said = ""
	case finished:
		m.stop()
		m.dropQuestion()
		m.stop, m.stopping, m.progress, m.said = nil, false, ui.Progress{}, ""
		m.header, m.ended = message.header, message.exit
	case ended:
		m.ended = true
	case tick:
		m.ticking = false
	}
	return m, m.advance()
}

// advance starts what is next in the queue, and keeps the spinners turning.
func (m *model) advance() tea.Cmd {
	if m.ended {
		return tea.Quit
	}
	if m.stop == nil && len(m.queue) > 0 {
		ctx, stop := context.WithCancel(m.ctx)
		m.session.start(ctx, m.queue[0])
		m.stop, m.queue = stop, m.queue[1:]
	}
	if m.stop == nil || m.ticking || m.question != nil {
		return nil
	}
	m.ticking = true
	return tea.Tick(100*time.Millisecond, func(time.Time) tea.Msg { return tick{} })
}

// shownOfAnswer bounds what is laid out for each frame while an answer streams.
const shownOfAnswer = 16 << 10

func (m *model) watch(e event.Event) {
	switch {
	case e.Kind == event.CallText && e.Call.Role == "chat":
		m.said += e.Text + "\n"
		m.said = m.said[max(0, len(m.said)-shownOfAnswer):]
		return
	case e.Kind == event.CallStarted:
		m.said = ""
	}
	m.progress.Update(e)
}

func (m *model) press(key tea.KeyPressMsg) {
	switch key.String() {
	case "ctrl+c":
		m.interrupt()
	case "shift+tab":
		m.mode = (m.mode + 1) % mode(len(modes))
	case "up", "ctrl+p":
		m.move(-1)
	case "down", "ctrl+n":
		m.move(1)
	case "tab":
		if menu := m.menu(); len(menu) > 0 && m.question == nil {
			m.input.set(menu[max(m.picked, 0)].text + " ")
			m.picked = 0
		}
	case "enter":
		m.enter()
	default:
		if key.String() == "ctrl+d" && len(m.input.text) == 0 && m.stop == nil {
			m.ended = true
		}
		m.input.press(key)
		m.picked = 0
	}
}

func (m *model) interrupt() {
	switch {
	case m.stop != nil:
		m.stop()
		m.dropQuestion()
		m.stopping, m.queue = true, nil
	case len(m.input.text) > 0:
		m.input, m.picked, m.history.back = editor{}, 0, 0
	default:
		m.notice = "Ctrl-D or /exit ends the session"
	}
}

func (m *model) move(step int) {
	if menu := m.menu(); len(menu) > 0 && (m.history.back == 0 || m.question != nil) {
		m.picked = (max(m.picked+step, -1) + len(menu)) % len(menu)
	} else if !m.input.moveLine(step) && m.question == nil {
		m.input.set(m.history.move(step, m.input.String()))
	}
}

// menu lists the choices or completions that what is typed leaves open.
func (m *model) menu() []option {
	typed := m.input.String()
	var options []option
	if m.question != nil {
		options = slices.Clone(m.question.choices)
	} else if strings.HasPrefix(typed, "/") {
		options = completions(typed, m.header.plans)
	}
	options = slices.DeleteFunc(options, func(o option) bool { return !strings.HasPrefix(strings.ToLower(o.text), strings.ToLower(typed)) })
	m.picked = min(m.picked, max(len(options)-1, 0))
	return options
}

func (m *model) enter() {
	if at := m.input.at; at > 0 && m.input.text[at-1] == '\\' {
		m.input.text[at-1] = '\n'
		return
	}
	if m.question != nil {
		m.answer()
		return
	}
	text := strings.TrimSpace(m.input.String())
	// A guess is only filled in, so that a slip of the finger starts no work.
	if menu := m.menu(); len(menu) > 0 && (m.picked > 0 || !isCommand(text)) {
		m.input.set(menu[m.picked].text + " ")
		m.picked = 0
		return
	}
	if m.input = (editor{}); text == "" {
		return
	}
	if err := m.history.add(text); err != nil {
		m.notice = "The history is not saved: " + err.Error()
	}
	if name, argument := splitCommand(text); name == "/mode" {
		m.switchMode(argument)
	} else {
		m.queue = append(m.queue, entry{text, m.mode})
	}
}

func (m *model) switchMode(name string) {
	if name == "" {
		m.mode = (m.mode + 1) % mode(len(modes))
		return
	}
	for i, candidate := range modes {
		if strings.HasPrefix(candidate.name, strings.ToLower(name)) {
			m.mode = mode(i)
			return
		}
	}
	m.notice = "There is no such mode; type /mode chat, planning or execution"
}
