//go:build unix

package upstash

import (
	"cmp"
	"context"
	"io"
	"net/http"
	"os/exec"
	"slices"
	"syscall"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
)

type frame struct {
	Type    string   `json:"type"`
	Argv    []string `json:"argv,omitempty"`
	Cwd     string   `json:"cwd,omitempty"`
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
		m.session(conn, s.options)
	}
}

// session runs one command. A PID namespace makes all that it starts die with the connection or the box.
func (m *machine) session(conn *websocket.Conn, options Options) {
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
	args := []string{"--bind", m.root, "/", "--dev", "/dev", "--proc", "/proc", "--unshare-pid", "--die-with-parent", "--chdir", cmp.Or(start.Cwd, home)}
	for _, dir := range options.Shared {
		args = append(args, "--ro-bind-try", dir, dir)
	}
	cmd := exec.CommandContext(ctx, "bwrap", slices.Concat(args, []string{"--"}, start.Argv)...)
	cmd.Env = append([]string{"HOME=" + home, "PATH=" + options.Path}, start.Env...)
	started := make(chan struct{})
	cmd.Stdout, cmd.Stderr = output{ctx, conn, "stdout", started}, output{ctx, conn, "stderr", started}
	// A bwrap that is killed as it starts leaves its child, so the whole group is killed.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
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
