package box

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"
	"unicode"

	"git-dex/gitx"
	"git-dex/gitx/config"
	"git-dex/ralph/place"
)

// The variables that Upstash's own clients read.
const (
	upstashKey = "UPSTASH_BOX_API_KEY"
	upstashURL = "UPSTASH_BOX_BASE_URL"
)

const (
	upstashTries        = 6
	upstashRequestLimit = time.Minute
	upstashMaxReply     = 16 << 20
)

// upstashAPI is the only holder of the key, which leaves it in one header and no other way.
type upstashAPI struct {
	base, key string
	client    *http.Client
}

func newUpstashAPI(settings config.Box, env []string) (*upstashAPI, error) {
	getenv := func(name string) string {
		value, _ := place.Getenv(env, name)
		return strings.TrimSpace(value)
	}
	key := getenv(upstashKey)
	if key == "" {
		return nil, gitx.Usagef("%s is not set: make a Box API key in the Upstash console, and export it", upstashKey)
	}
	if strings.ContainsFunc(key, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return nil, gitx.Usagef("%s holds a space or a character that no key has: export the key alone", upstashKey)
	}
	base := strings.TrimRight(cmp.Or(getenv(upstashURL), settings.URL, "https://us-east-1.box.upstash.com"), "/")
	if !keepsSecrets(base) {
		return nil, gitx.Usagef("Upstash's address is sent the key, so it must start with https://, or http:// on this computer; correct %s or dex.box.%s.url", upstashURL, settings.Name)
	}
	// A redirect would take the key's header to any host.
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &upstashAPI{base, key, &http.Client{CheckRedirect: stay}}, nil
}

func keepsSecrets(address string) bool {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Host == "" {
		return false
	}
	local := parsed.Hostname() == "localhost" || net.ParseIP(parsed.Hostname()).IsLoopback()
	return parsed.Scheme == "https" || parsed.Scheme == "http" && local
}

func (a *upstashAPI) header() http.Header { return http.Header{"X-Box-Api-Key": {a.key}} }

// call is send with retries, for a request that is safe to repeat.
func (a *upstashAPI) call(ctx context.Context, method, path string, reply any) error {
	return a.retry(ctx, func() error { return a.send(ctx, method, path, nil, reply) })
}

// send makes one request. Its body and its reply are JSON, or nil.
func (a *upstashAPI) send(ctx context.Context, method, path string, body, reply any) error {
	ctx, cancel := context.WithTimeout(ctx, upstashRequestLimit)
	defer cancel()
	var encoded bytes.Buffer
	header := a.header()
	if body != nil {
		header.Set("Content-Type", "application/json")
		if err := json.NewEncoder(&encoded).Encode(body); err != nil {
			return err
		}
	}
	request, err := http.NewRequestWithContext(ctx, method, a.base+path, &encoded)
	if err != nil {
		return err
	}
	request.Header = header
	response, err := a.client.Do(request)
	if err != nil {
		return fmt.Errorf("no reply from Upstash: %w", err)
	}
	defer response.Body.Close()
	if response.StatusCode >= http.StatusMultipleChoices {
		return a.refusal(response)
	}
	if reply == nil {
		return nil
	}
	if err := json.NewDecoder(io.LimitReader(response.Body, upstashMaxReply)).Decode(reply); err != nil {
		return fmt.Errorf("cannot read the reply from Upstash: %w", err)
	}
	return nil
}

// retry repeats try while the service is busy, failing or out of reach.
func (a *upstashAPI) retry(ctx context.Context, try func() error) error {
	for tries := 1; ctx.Err() == nil; tries++ {
		err := try()
		refused, _ := errors.AsType[*upstashRefusal](err)
		if err == nil || tries == upstashTries || upstashDeclined(err) && refused.status != http.StatusTooManyRequests {
			return err
		}
		// The jitter keeps workspaces that start together from retrying together.
		wait := 100 * time.Millisecond << tries
		wait += rand.N(wait / 2)
		if refused != nil {
			if seconds, err := strconv.ParseUint(refused.retryAfter, 10, 31); err == nil {
				wait = time.Duration(seconds) * time.Second
			}
		}
		if wait > upstashRequestLimit {
			return fmt.Errorf("%w; it asks for a wait of %s", err, wait)
		}
		_ = upstashWait(ctx, wait) // The loop's condition sees an interrupt.
	}
	return context.Cause(ctx)
}

func upstashWait(ctx context.Context, wait time.Duration) error {
	select {
	case <-ctx.Done():
	case <-time.After(wait):
	}
	return context.Cause(ctx)
}

// upstashRefusal is a reply that is no success.
type upstashRefusal struct {
	status              int
	message, retryAfter string
}

func (a *upstashAPI) refusal(response *http.Response) error {
	var body struct{ Error string }
	_ = json.NewDecoder(io.LimitReader(response.Body, upstashMaxReply)).Decode(&body) // A gateway's page says no more than its status.
	message := cmp.Or(a.quote(body.Error), http.StatusText(response.StatusCode))
	return &upstashRefusal{response.StatusCode, message, response.Header.Get("Retry-After")}
}

// quote makes the service's words fit for a terminal and a log.
func (a *upstashAPI) quote(text string) string {
	words := strings.FieldsFunc(strings.ReplaceAll(text, a.key, "[key]"), func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) })
	return fmt.Sprintf("%.300s", strings.Join(words, " "))
}

func (r *upstashRefusal) Error() string {
	text := fmt.Sprintf("Upstash answered %d (%s)", r.status, r.message)
	switch {
	case r.status == http.StatusUnauthorized:
		text += ": export a valid Box API key as " + upstashKey
	case r.status >= http.StatusInternalServerError:
		text += ": try again later"
	case r.status < http.StatusBadRequest:
		text += ": correct " + upstashURL + ", or the box's url"
	}
	return text
}

// mayBeQuota is a guess, since the status for an account at its limit is not documented.
func (r *upstashRefusal) mayBeQuota() bool {
	return r.status == http.StatusTooManyRequests || r.status == http.StatusPaymentRequired || r.status == http.StatusForbidden ||
		strings.Contains(strings.ToLower(r.message), "limit")
}

// upstashDeclined reports whether a request is known to have had no effect.
func upstashDeclined(err error) bool {
	refused, ok := errors.AsType[*upstashRefusal](err)
	return ok && refused.status < http.StatusInternalServerError
}

func upstashGone(err error) bool {
	refused, ok := errors.AsType[*upstashRefusal](err)
	return ok && (refused.status == http.StatusNotFound || refused.status == http.StatusGone)
}
