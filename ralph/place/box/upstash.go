package box

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"git-dex/gitx"
	"git-dex/gitx/config"
)

const (
	// An account may hold other boxes, so only those with upstashMark are ever listed or deleted.
	upstashMark  = "git-dex"
	upstashOwner = "owner-"

	upstashMaxTTL     = 72 * time.Hour
	upstashStartLimit = 5 * time.Minute
	// upstashGrace is how long an interrupted Open may take to leave no box behind.
	upstashGrace = 10 * time.Second
)

// upstash is the Driver for Upstash Box.
type upstash struct {
	api      *upstashAPI
	settings config.Box
}

func newUpstash(settings config.Box, env []string) (Driver, error) {
	if settings.TTL < time.Second || settings.TTL > upstashMaxTTL {
		return nil, gitx.Usagef("an Upstash box lives for 1s to 72h, not %s; run `git config dex.box.%s.ttl 12h`", settings.TTL, settings.Name)
	}
	if slices.Contains(settings.Forward, upstashKey) {
		return nil, gitx.Usagef("%s would give agents every box of your account; take it out of dex.box.%s.forward", upstashKey, settings.Name)
	}
	api, err := newUpstashAPI(settings, env)
	if err != nil {
		return nil, err
	}
	return &upstash{api, settings}, nil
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
	*upstash
	id      string
	expires time.Time
	// order is a label of this Open alone, by which a box is found whose id never arrived.
	order string
	// unsure is set once a request may have made such a box.
	unsure bool
}

// Open makes a box that expires by itself, and waits until it has started.
func (u *upstash) Open(ctx context.Context, label Label) (Machine, error) {
	m := &upstashMachine{upstash: u, order: "order-" + randomName(14), expires: time.Now().Add(u.settings.TTL)}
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
		err = fmt.Errorf("%w; a box may be left until it expires in %s, so run `git dex box prune`", err, u.settings.TTL)
	}
	return nil, err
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
	path, runtime, snapshot := "/v2/box", m.settings.Image, ""
	if id, ok := strings.CutPrefix(runtime, "snapshot:"); ok {
		path, runtime, snapshot = "/v2/box/from-snapshot", "", id
	}
	err = m.api.send(ctx, http.MethodPost, path, struct {
		Ephemeral bool     `json:"ephemeral"`
		TTL       int      `json:"ttl"`
		Labels    []string `json:"labels"`
		Runtime   string   `json:"runtime,omitempty"`
		Size      string   `json:"size,omitempty"`
		Snapshot  string   `json:"snapshot_id,omitempty"`
	}{
		true, int(m.settings.TTL.Seconds()), []string{upstashMark, upstashOwner + label.Owner, m.order},
		runtime, m.settings.Size, snapshot,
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
func (u *upstash) List(ctx context.Context) ([]Instance, error) {
	boxes, err := u.find(ctx, upstashMark)
	if err != nil {
		return nil, err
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

func (u *upstash) find(ctx context.Context, label string) (boxes []upstashBox, err error) {
	err = u.api.retry(ctx, func() (err error) {
		boxes, err = u.labelled(ctx, label)
		return err
	})
	return boxes, err
}

// labelled checks the service's filter, since what it returns may be deleted next.
func (u *upstash) labelled(ctx context.Context, label string) ([]upstashBox, error) {
	var boxes []upstashBox
	if err := u.api.send(ctx, http.MethodGet, "/v2/box?label="+label, nil, &boxes); err != nil {
		return nil, err
	}
	return slices.DeleteFunc(boxes, func(b upstashBox) bool { return b.Status == "deleted" || !slices.Contains(b.Labels, label) }), nil
}

// Remove deletes a box, which ends all that runs in it.
func (u *upstash) Remove(ctx context.Context, id string) error {
	if id == "" {
		// The path would be that of the request that deletes many boxes.
		return errors.New("cannot delete a box without an id")
	}
	if err := u.api.call(ctx, http.MethodDelete, upstashPath(id), nil); err != nil && !upstashGone(err) {
		return err
	}
	return nil
}

func upstashPath(id string) string { return "/v2/box/" + url.PathEscape(id) }
