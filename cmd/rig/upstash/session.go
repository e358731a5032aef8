package upstash

import (
	"context"
	"io"
	"net/http"
	"os/exec"
	"slices"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
)

type frame struct {
	Type    string   `json:"type"`
	Argv    []string `json:"argv,omitempty"`
	Env     []string `json:"env,omitempty"`
	Data    []byte   `json:"data,omitempty"`
	PID     int      `json:"pid,omitempty"`
	Code    *int     `json:"code,omitempty"`
	Message string   `json:"message,omitempty"`
}

func (s *Server) exec(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	m := s.find(r.PathValue("id"))
	ready := m != nil && m.Status == "idle"
	if ready {
		m.sessions.Add(1)
		defer m.sessions.Done()
	}
	s.mu.Unlock()
	if m == nil {
		refuse(w, http.StatusNotFound, "no such box")
	} else if !ready {
		refuse(w, http.StatusConflict, "the box is not ready")
	} else if conn, err := websocket.Accept(w, r, nil); err == nil {
		m.session(conn, s.options.Env)
	}
}

// session runs one command. A PID namespace makes all that it starts die with the connection or the box.
func (m *machine) session(conn *websocket.Conn, env []string) {
	ctx, end := context.WithCancel(m.alive)
	defer end()
	context.AfterFunc(ctx, func() { _ = conn.CloseNow() })
	finish := func(last frame) {
		if ctx.Err() == nil && wsjson.Write(ctx, conn, last) == nil {
			_ = conn.Close(websocket.StatusNormalClosure, "")
		}
	}
	var start frame
	if err := wsjson.Read(ctx, conn, &start); err != nil || start.Type != "start" || len(start.Argv) == 0 {
		finish(frame{Type: "error", Message: "expected a start frame with argv"})
		return
	}
	cmd := exec.CommandContext(ctx, "bwrap", append([]string{"--dev-bind", "/", "/", "--proc", "/proc", "--unshare-pid", "--die-with-parent", "--"}, start.Argv...)...)
	cmd.Dir, cmd.Env = m.home(), slices.Concat(env, []string{"HOME=" + m.home(), "TMPDIR=" + m.temp()}, start.Env)
	started := make(chan struct{})
	cmd.Stdout, cmd.Stderr = output{ctx, conn, "stdout", started}, output{ctx, conn, "stderr", started}
	cmd.WaitDelay = time.Minute
	stdin, err := cmd.StdinPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		finish(frame{Type: "error", Message: err.Error()})
		return
	}
	_ = wsjson.Write(ctx, conn, frame{Type: "started", PID: cmd.Process.Pid})
	close(started)
	go func() {
		defer end()
		relay(ctx, conn, stdin)
	}()
	_ = cmd.Wait()
	finish(frame{Type: "exit", Code: new(cmd.ProcessState.ExitCode())})
}

// relay returns when the connection is lost, or at a frame that is not served.
func relay(ctx context.Context, conn *websocket.Conn, stdin io.WriteCloser) {
	for {
		var next frame
		if wsjson.Read(ctx, conn, &next) != nil {
			return
		}
		switch next.Type {
		case "stdin":
			_, _ = stdin.Write(next.Data) // A command need not read all its input.
		case "stdin_close":
			_ = stdin.Close()
		default:
			_ = wsjson.Write(ctx, conn, frame{Type: "error", Message: "unsupported frame " + next.Type})
			return
		}
	}
}

type output struct {
	ctx     context.Context
	conn    *websocket.Conn
	stream  string
	started <-chan struct{}
}

func (o output) Write(data []byte) (int, error) {
	<-o.started
	return len(data), wsjson.Write(o.ctx, o.conn, frame{Type: o.stream, Data: data})
}
