package browser

import (
	"bytes"
	"io"
	"net/url"
	"slices"
	"strings"
)

const hidden = "[hidden]"

// secretsOf lists the parts of an endpoint that may be a key, as written and as decoded.
// Short parts are ordinary words, and hiding those would garble an agent's answer.
func secretsOf(endpoint string) []string {
	const shortestValue, shortestName = 8, 16
	address, err := url.Parse(endpoint)
	if err != nil {
		return nil
	}
	var secrets []string
	add := func(shortest int, parts ...string) {
		for _, part := range parts {
			decoded, _ := url.PathUnescape(part)
			for _, form := range []string{part, decoded, url.QueryEscape(decoded)} {
				if len(form) >= shortest && !slices.Contains(secrets, form) {
					secrets = append(secrets, form)
				}
			}
		}
	}
	add(shortestValue, strings.Split(address.User.String(), ":")...)
	for pair := range strings.SplitSeq(address.RawQuery, "&") {
		add(shortestValue, pair[strings.IndexByte(pair, '=')+1:])
	}
	add(shortestName, strings.Split(address.EscapedPath(), "/")...)
	add(shortestName, strings.Split(address.Hostname(), ".")...)
	return secrets
}

// firstSecret finds the earliest secret in text; at is -1 if there is none.
func firstSecret(text []byte, secrets []string) (at, length int) {
	at = -1
	for _, secret := range secrets {
		if i := bytes.Index(text, []byte(secret)); i >= 0 && (at < 0 || i < at || i == at && len(secret) > length) {
			at, length = i, len(secret)
		}
	}
	return at, length
}

// censor hides secrets in a stream. It holds back only an end that may be the start of one.
type censor struct {
	to      io.Writer
	secrets []string
	held    []byte
}

func (c *censor) Write(p []byte) (int, error) {
	if len(c.secrets) == 0 {
		return c.to.Write(p)
	}
	var out []byte
	rest := slices.Concat(c.held, p)
	for at, length := firstSecret(rest, c.secrets); at >= 0; at, length = firstSecret(rest, c.secrets) {
		out, rest = append(append(out, rest[:at]...), hidden...), rest[at+length:]
	}
	sure := len(rest)
	for _, secret := range c.secrets {
		for i := max(0, len(rest)-len(secret)); i < sure; i++ {
			if strings.HasPrefix(secret, string(rest[i:])) {
				sure = i
			}
		}
	}
	c.held = rest[sure:]
	_, err := c.to.Write(append(out, rest[:sure]...))
	return len(p), err
}

func (c *censor) flush() {
	if len(c.held) > 0 {
		_, _ = c.to.Write(c.held) // The process has ended, so nobody is left to stop.
	}
}
