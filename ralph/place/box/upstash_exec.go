package box

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
)

const (
	// The service states no limit for a frame, so one stays under the 32 KiB that libraries default to.
	upstashChunk = 16 << 10
	// upstashPing keeps proxies from closing the connection of a silent command.
	upstashPing = 20 * time.Second
)

// upstashFrame is a message of an exec session, in either direction.
type upstashFrame struct {
	Type    string   `json:"type"`
	Argv    []string `json:"argv,omitempty"`
	Cwd     string   `json:"cwd,omitempty"`
	Data    []byte   `json:"data,omitempty"`
	Message string   `json:"message,omitempty"`
}

// Exec holds one frame at a time each way, so a slow reader slows the writer.
// The service kills the command when the connection closes.
func (m *upstashMachine) Exec(ctx context.Context, argv []string, streams Streams) error {
	conn, err := m.connect(ctx)
	if err == nil {
		defer conn.CloseNow() //nolint:errcheck // The session is over either way.
		err = m.converse(ctx, conn, argv, streams)
	}
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case time.Now().After(m.expires):
		return fmt.Errorf("box %s has reached the end of its %s: raise dex.box.%s.ttl", m.id, m.settings.TTL, m.settings.Name)
	}
	return fmt.Errorf("box %s: %w", m.id, err)
}

// connect may be retried, since nothing runs before the start frame.
func (m *upstashMachine) connect(ctx context.Context) (conn *websocket.Conn, err error) {
	err = m.api.retry(ctx, func() (err error) {
		ctx, cancel := context.WithTimeout(ctx, upstashRequestLimit)
		defer cancel()
		var response *http.Response
		options := &websocket.DialOptions{HTTPClient: m.api.client, HTTPHeader: m.api.header()}
		conn, response, err = websocket.Dial(ctx, m.api.base+upstashPath(m.id)+"/exec-session", options) //nolint:bodyclose // Dial closes it.
		if err != nil && response != nil && response.StatusCode >= http.StatusMultipleChoices {
			return m.api.refusal(response)
		}
		return err
	})
	return conn, err
}

func (m *upstashMachine) converse(ctx context.Context, conn *websocket.Conn, argv []string, streams Streams) error {
	ctx, end := context.WithCancelCause(ctx)
	defer end(nil)
	conn.SetReadLimit(upstashMaxReply)
	unstarted := time.AfterFunc(upstashRequestLimit, func() { end(errors.New("the command has not started in a minute")) })
	defer unstarted.Stop()
	if err := wsjson.Write(ctx, conn, upstashFrame{Type: "start", Argv: argv, Cwd: "/workspace/home"}); err != nil {
		return err
	}
	outputs := map[string]io.Writer{"stdout": streams.Stdout, "stderr": streams.Stderr}
	for {
		var frame upstashFrame
		if err := wsjson.Read(ctx, conn, &frame); err != nil {
			return cmp.Or(context.Cause(ctx), fmt.Errorf("the connection was lost: %s", m.api.quote(err.Error())))
		}
		switch frame.Type {
		case "started":
			if unstarted.Stop() {
				go upstashKeepAlive(ctx, conn)
				go upstashFeed(ctx, conn, streams.Stdin, end)
			}
		case "stdout", "stderr":
			if out := outputs[frame.Type]; out != nil {
				if _, err := out.Write(frame.Data); err != nil {
					return err
				}
			}
		case "error":
			return fmt.Errorf("the service ended the command: %s", m.api.quote(frame.Message))
		case "exit":
			return nil
		}
	}
}

// upstashFeed leaves a failed write for the reader to explain: the command may just have ended.
func upstashFeed(ctx context.Context, conn *websocket.Conn, stdin io.Reader, fail func(error)) {
	for chunk := make([]byte, upstashChunk); stdin != nil; {
		n, err := stdin.Read(chunk)
		if n > 0 && wsjson.Write(ctx, conn, upstashFrame{Type: "stdin", Data: chunk[:n]}) != nil {
			return
		}
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			fail(fmt.Errorf("cannot read the command's input: %w", err))
			return
		}
	}
	_ = wsjson.Write(ctx, conn, upstashFrame{Type: "stdin_close"})
}

// upstashKeepAlive sets no limit for a pong, which queues behind unread output. TCP's own probes find a dead peer.
func upstashKeepAlive(ctx context.Context, conn *websocket.Conn) {
	for upstashWait(ctx, upstashPing) == nil {
		_ = conn.Ping(ctx)
	}
}
