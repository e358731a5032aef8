package main

import (
	"io"
	"strings"
	"testing"
)

func TestAPIRepliesAreHarmlessOnATerminal(t *testing.T) {
	c := newAPIClient(t, "")
	c.git("switch", "--create", "a\u009bb\u202ec")
	body, err := io.ReadAll(c.send(200, "GET /api/repository", "").Body)
	c.ok(err)
	if !strings.Contains(string(body), `a\u009bb\u202ec`) || strings.ContainsAny(string(body), "\u009b\u202e") {
		t.Errorf("the reply is %q", body)
	}
}
