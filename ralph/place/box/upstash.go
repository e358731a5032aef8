package box

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"git-dex/gitx"
)

const (
	// An account may hold other boxes, so only those with upstashMark are ever listed or deleted.
	upstashMark  = "git-dex"
	upstashOwner = "owner-"

	upstashDefaultTTL = 4 * time.Hour
	upstashMaxTTL     = 72 * time.Hour
	upstashStartLimit = 5 * time.Minute
	// upstashGrace is how long an interrupted Open may take to leave no box behind.
	upstashGrace = 10 * time.Second
)

// UpstashOptions describe the boxes to make. Each may be zero.
type UpstashOptions struct {
	Runtime, Size, Snapshot string
	// TTL is the age at which the service deletes a box, whatever has become of git-dex.
	TTL time.Duration
}

// Upstash is the Driver for Upstash Box.
type Upstash struct {
	api     *upstashAPI
	options UpstashOptions
}

// NewUpstash takes the key and the address from the environment, and does no I/O.
func NewUpstash(options UpstashOptions, getenv func(string) string) (*Upstash, error) {
	options.TTL = cmp.Or(options.TTL, upstashDefaultTTL)
	if options.TTL < time.Second || options.TTL > upstashMaxTTL {
		return nil, gitx.Usagef("an Upstash box cannot live for %s: set its ttl to between 1s and 72h", options.TTL)
	}
	api, err := newUpstashAPI(getenv)
	if err != nil {
		return nil, err
	}
	return &Upstash{api, options}, nil
}

// upstashBox is a box as the service describes it.
type upstashBox struct {
	ID      string   `json:"id"`
	Status  string   `json:"status"`
	Labels  []string `json:"labels"`
	Created int64    `json:"created_at"`
}

// upstashMachine is what one Open has ordered.
type upstashMachine struct {
	*Upstash
	id      string
	expires time.Time
	// order is a label of this Open alone, by which a box is found whose id never arrived.
	order string
	// unsure is set once a request may have made such a box.
	unsure bool
}

// Open makes a box that expires by itself, and waits until it has started.
func (u *Upstash) Open(ctx context.Context, label Label) (Machine, error) {
	m := &upstashMachine{Upstash: u, order: "order-" + strings.ToLower(rand.Text()[:14]), expires: time.Now().Add(u.options.TTL)}
	// An interrupt must not cut off the reply that names the box, nor its removal.
	patient, giveUp := context.WithCancel(context.WithoutCancel(ctx))
	defer giveUp()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(upstashGrace, giveUp) })()

	var made upstashBox
	err := u.api.retry(ctx, func() (err error) {
		made, err = m.create(patient, label)
		return err
	})
	if m.id = made.ID; err == nil {
		err = m.awaitStart(ctx, made)
	}
	if err == nil {
		return m, nil
	}
	if refused, ok := errors.AsType[*upstashRefusal](err); ok && refused.mayBeQuota() {
		err = fmt.Errorf("%w; if the account is at its limit of boxes, lower --jobs, or free some with `git dex box prune`", err)
	}
	if left := m.Close(patient); left != nil {
		err = fmt.Errorf("%w; a box may be left until it expires in %s, so run `git dex box prune`", err, u.options.TTL)
	}
	return nil, fmt.Errorf("cannot make a box: %w", err)
}

// create tries once. The service has no idempotency key, so it first looks for the box of an earlier try.
func (m *upstashMachine) create(ctx context.Context, label Label) (made upstashBox, err error) {
	if m.unsure {
		if found, err := m.labelled(ctx, m.order); err != nil {
			return made, err
		} else if len(found) > 0 {
			return found[0], nil
		}
	}
	path := "/v2/box"
	if m.options.Snapshot != "" {
		path += "/from-snapshot"
	}
	err = m.api.send(ctx, http.MethodPost, path, struct {
		Ephemeral bool     `json:"ephemeral"`
		TTL       int      `json:"ttl"`
		Labels    []string `json:"labels"`
		Runtime   string   `json:"runtime,omitempty"`
		Size      string   `json:"size,omitempty"`
		Snapshot  string   `json:"snapshot_id,omitempty"`
	}{
		true, int(m.options.TTL.Seconds()), []string{upstashMark, upstashOwner + label.Owner, m.order},
		m.options.Runtime, m.options.Size, m.options.Snapshot,
	}, &made)
	if err == nil && made.ID == "" {
		err = errors.New("the reply from Upstash names no box")
	}
	m.unsure = m.unsure || err != nil && !upstashDeclined(err)
	return made, err
}

func (m *upstashMachine) awaitStart(ctx context.Context, state upstashBox) error {
	ctx, cancel := context.WithTimeoutCause(ctx, upstashStartLimit, fmt.Errorf("box %s has not started in %s: try again later", m.id, upstashStartLimit))
	defer cancel()
	for wait := 100 * time.Millisecond; state.Status == "creating"; wait = min(2*wait, 2*time.Second) {
		if err := upstashWait(ctx, wait); err != nil {
			return err
		}
		if err := m.api.call(ctx, http.MethodGet, upstashPath(m.id), &state); err != nil {
			return err
		}
	}
	if state.Status == "error" || state.Status == "deleted" {
		return fmt.Errorf("box %s did not start, and has the status %q: check its settings, and try again", m.id, state.Status)
	}
	return context.Cause(ctx)
}

func (m *upstashMachine) ID() string { return m.id }

// Close deletes the box, and any twin that a request with no reply has made since.
func (m *upstashMachine) Close(ctx context.Context) (err error) {
	if m.id != "" {
		err = m.Remove(ctx, m.id)
	}
	if !m.unsure {
		return err
	}
	twins, unlisted := m.find(ctx, m.order)
	for _, twin := range twins {
		err = errors.Join(err, m.Remove(ctx, twin.ID))
	}
	return errors.Join(err, unlisted)
}

// List covers the whole account, and so the boxes of other computers too.
func (u *Upstash) List(ctx context.Context) ([]Instance, error) {
	boxes, err := u.find(ctx, upstashMark)
	if err != nil {
		return nil, fmt.Errorf("cannot list the boxes: %w", err)
	}
	var instances []Instance
	for _, found := range boxes {
		instance := Instance{ID: found.ID}
		if found.Created > 0 {
			instance.Created = time.Unix(found.Created, 0)
		}
		for _, label := range found.Labels {
			if owner, ok := strings.CutPrefix(label, upstashOwner); ok {
				instance.Owner = owner
			}
		}
		instances = append(instances, instance)
	}
	return instances, nil
}

func (u *Upstash) find(ctx context.Context, label string) (boxes []upstashBox, err error) {
	err = u.api.retry(ctx, func() (err error) {
		boxes, err = u.labelled(ctx, label)
		return err
	})
	return boxes, err
}

// labelled checks the service's filter, since what it returns may be deleted next.
func (u *Upstash) labelled(ctx context.Context, label string) ([]upstashBox, error) {
	var boxes []upstashBox
	if err := u.api.send(ctx, http.MethodGet, "/v2/box?label="+label, nil, &boxes); err != nil {
		return nil, err
	}
	return slices.DeleteFunc(boxes, func(b upstashBox) bool { return b.Status == "deleted" || !slices.Contains(b.Labels, label) }), nil
}

// Remove deletes a box, which ends all that runs in it.
func (u *Upstash) Remove(ctx context.Context, id string) error {
	if id == "" {
		// The path would be that of the request that deletes many boxes.
		return errors.New("cannot delete a box without an id")
	}
	if err := u.api.call(ctx, http.MethodDelete, upstashPath(id), nil); err != nil && !upstashGone(err) {
		return fmt.Errorf("cannot delete box %s: %w", id, err)
	}
	return nil
}

func upstashPath(id string) string { return "/v2/box/" + url.PathEscape(id) }
