package review

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"git-dex/gitx"
	"git-dex/gitx/ledger"
)

// The ends of the names of a review's records.
const (
	contentRecord   = "-change.json"
	opinionRecord   = "-reviewer.json"
	judgementRecord = "-resolutions.json"
	reviewsJournal  = "activity/reviews"
)

// opinion is one reviewer's findings on some content, with those that it carried over from earlier content.
type opinion struct {
	Reviewer   string `json:"reviewer"`
	Definition string `json:"definition"`
	// Agent is empty if the opinion was carried over with no call.
	Agent string `json:"agent,omitempty"`
	// Again says that it was given in the knowledge of an earlier one, and not apart in another clone.
	Again bool `json:"again,omitempty"`
	// Part is set on the answer to one prompt of several, and is a digest of that prompt's diff.
	Part     string    `json:"part,omitempty"`
	Findings []Finding `json:"findings"`
}

// judgement is what a verifier or a fixer made of some findings.
type judgement struct {
	Resolutions []resolution `json:"resolutions"`
	// Overrules lists the ids that it closes although it knew them to be confirmed.
	Overrules []string `json:"overrules,omitempty"`
	// FixerRan says that the fixer has had its turn at the findings that are left.
	FixerRan bool `json:"fixerRan,omitempty"`
}

// entry is a review's line in the journal, by which a later review finds it.
type entry struct {
	Dir    string `json:"dir"`
	Branch string `json:"branch,omitempty"`
	Head   string `json:"head"`
}

// memory is all that the ledger knows about one content.
type memory struct {
	content
	dir string
	// recorded is false until the content is on the ledger.
	recorded bool
	opinions map[string]opinion // the newest of each reviewer
	parts    map[string]opinion // by definition and part
	// resolutions holds the newest of each finding.
	resolutions map[string]resolution
	fixerRan    bool
}

func newMemory(dir string, c content) *memory {
	return &memory{content: c, dir: dir, opinions: map[string]opinion{}, parts: map[string]opinion{}, resolutions: map[string]resolution{}}
}

// recall finds the memory of this content, or of content that differs only as a rebase makes it differ.
func recall(view *ledger.View, c content) (*memory, error) {
	hunks, blobs := c.keys()
	parent := "reviews/" + hunks[:2] + "/" + hunks
	names, err := view.List(parent)
	if err != nil {
		return nil, err
	}
	if at := slices.Index(names, blobs); at > 0 {
		names[0], names[at] = names[at], names[0]
	}
	var found *memory
	for _, name := range names {
		m, err := readMemory(view, parent+"/"+name)
		switch {
		case err != nil:
			return nil, err
		case name != blobs && len(differenceFrom(m.content, c).changed) > 0:
		case found == nil:
			found = m
		default:
			found.takeOpenFindings(m)
		}
	}
	return cmp.Or(found, newMemory(parent+"/"+blobs, c)), nil
}

// takeOpenFindings adds what another clone found in the same change on another base.
func (m *memory) takeOpenFindings(other *memory) {
	for name, theirs := range other.opinions {
		ours, heard := m.opinions[name]
		open := where(theirs.Findings, func(f Finding) bool { return f.Status == Open })
		if resolve(open, m.resolutions); !heard {
			ours = opinion{Reviewer: name, Definition: theirs.Definition, Findings: []Finding{}}
		}
		ours.Findings = withOlder(ours.Findings, open)
		m.opinions[name] = ours
	}
}

func readMemory(view *ledger.View, dir string) (*memory, error) {
	m := newMemory(dir, content{})
	names, err := view.List(dir)
	for _, name := range names {
		switch record := dir + "/" + name; {
		case err != nil:
		case strings.HasSuffix(name, contentRecord) && !m.recorded:
			if m.content, err = ledger.Decode[content](view, record); err == nil {
				err = m.validate(record)
			}
			m.recorded = true
		case strings.HasSuffix(name, opinionRecord):
			var o opinion
			if o, err = ledger.Decode[opinion](view, record); err == nil {
				err = o.validate(record)
			}
			m.addOpinion(o)
		case strings.HasSuffix(name, judgementRecord):
			var j judgement
			j, err = ledger.Decode[judgement](view, record)
			m.addJudgement(j)
		}
	}
	return m, err
}

// validate keeps a record from handing git anything but object ids.
func (c content) validate(record string) error {
	ids := []string{c.Base, c.Head}
	for _, f := range c.Files {
		ids = append(ids, f.Old.Blob, f.New.Blob)
	}
	if at := slices.IndexFunc(ids, func(id string) bool { return id != "" && !gitx.IsObjectID(id) }); at >= 0 {
		return ledger.Damaged(record, fmt.Errorf("%q is not an object id", ids[at]))
	}
	return nil
}

// validate keeps a record that lost its findings from reading as a clean review.
func (o opinion) validate(record string) error {
	if o.Findings == nil || slices.ContainsFunc(o.Findings, func(f Finding) bool {
		return len(f.Reviewers) == 0 || f.Severity.rank() < 0 || !slices.Contains([]Status{Open, Fixed, Rejected}, f.Status)
	}) {
		return ledger.Damaged(record, fmt.Errorf("the findings of %q are missing or malformed", o.Reviewer))
	}
	return nil
}

func (m *memory) addOpinion(o opinion) {
	if o.Part != "" {
		m.parts[o.Definition+o.Part] = o
		return
	}
	// Another clone may have reviewed the same content unaware, so no opinion closes or drops a finding.
	known := m.opinions[o.Reviewer].Findings
	o.Findings = withOlder(overlay(o.Findings, where(known, func(f Finding) bool {
		return f.Status == Open && !slices.ContainsFunc(o.Findings, func(again Finding) bool {
			return o.Again && again.ID == f.ID && again.Blocks(f.Severity)
		})
	})), known)
	m.opinions[o.Reviewer] = o
	m.fixerRan = false
}

func (m *memory) addJudgement(j judgement) {
	m.fixerRan = m.fixerRan || j.FixerRan
	byID := map[string]resolution{}
	for _, r := range j.Resolutions {
		// Where two clones judged apart, the one that confirmed the finding wins.
		if r.Status == Open || m.resolutions[r.ID].Status != Open || slices.Contains(j.Overrules, r.ID) {
			byID[r.ID] = r
		}
	}
	maps.Copy(m.resolutions, byID)
	for _, o := range m.opinions {
		resolve(o.Findings, byID)
	}
}

func resolve(findings []Finding, byID map[string]resolution) {
	for i, finding := range findings {
		if r, judged := byID[finding.ID]; judged {
			findings[i].Status, findings[i].Confirmed, findings[i].Reason = r.Status, r.Status == Open, r.Reason
		}
	}
}

// has reports whether the reviewer, as it is defined now, has reviewed this content.
func (m *memory) has(reviewer Reviewer) bool {
	return m.opinions[reviewer.Name].Definition == reviewer.definition
}

// heard reports whether the reviewer has reviewed this content, however it was defined then.
func (m *memory) heard(reviewer Reviewer) bool {
	_, found := m.opinions[reviewer.Name]
	return found
}

// findings unites what the reviewers found; all of them, if none is named.
func (m *memory) findings(reviewers []Reviewer) []Finding {
	names := slices.SortedFunc(maps.Keys(m.opinions), func(a, b string) int {
		order := func(name string) uint { return uint(slices.Index(builtIn, name)) } // The user's own come last.
		return cmp.Or(cmp.Compare(order(a), order(b)), cmp.Compare(a, b))
	})
	var all []Finding
	for _, name := range names {
		if reviewers == nil || slices.ContainsFunc(reviewers, func(r Reviewer) bool { return r.Name == name }) {
			all = append(all, m.opinions[name].Findings...)
		}
	}
	return unite(all)
}

// write appends records, after the content itself if this is the first word about it.
func (m *memory) write(ctx context.Context, l *ledger.Ledger, at Range, message string, records ...ledger.Record) error {
	message += " of " + cmp.Or(at.Branch, "commit") + " at " + gitx.ShortID(at.Head)
	if m.recorded {
		return l.Append(ctx, message, records...)
	}
	err := l.Append(ctx, message, append(records,
		ledger.JSONWithList(m.record(contentRecord), content{Base: m.Base, Head: m.Head, Claims: m.Claims}, "files", m.Files),
		ledger.JSON(ledger.Dated(reviewsJournal, ledger.Stamp()+".json"), entry{m.dir, at.Branch, at.Head}))...)
	m.recorded = err == nil
	return err
}

func (m *memory) record(kind string) string { return m.dir + "/" + ledger.Stamp() + kind }

// Bounds on the search for earlier reviews.
const (
	recentReviews = 500
	perKinship    = 4
)

// relative is an earlier review that may be of an earlier state of the same change.
type relative struct {
	*memory
	// kin says that it was of the same branch, or of one of this branch's commits.
	kin bool
	// partial says that its base may hold some of this change, so that it did not answer for all of it.
	partial bool
}

// relatives returns the latest reviews of the same branch or its commits, and the latest of any other, newest first.
// It goes further back for a reviewer that has said nothing in those about the whole change.
func relatives(ctx context.Context, repo *gitx.Repo, view *ledger.View, at Range, commits []gitx.Commit, reviewers []Reviewer) ([]relative, error) {
	heads := map[string]bool{}
	for _, commit := range commits {
		heads[commit.ID] = true
	}
	var found []relative
	seen, taken, unheard := 0, map[bool]int{}, slices.Clone(reviewers)
	for e, err := range ledger.Newest[entry](view, reviewsJournal) {
		if seen++; err != nil || seen > recentReviews || taken[true] >= perKinship && len(unheard) == 0 {
			return found, err
		}
		kin := heads[e.Head] || at.Branch != "" && e.Branch == at.Branch
		if !kin && taken[false] == perKinship || path.Clean(e.Dir) != e.Dir || !strings.HasPrefix(e.Dir, "reviews/") {
			continue
		}
		m, err := readMemory(view, e.Dir)
		if err != nil {
			return nil, err
		}
		if taken[kin] >= perKinship && !slices.ContainsFunc(unheard, m.heard) {
			continue
		}
		earlier := relative{m, kin, kin && !startsBy(ctx, repo, m.Base, at.Base)}
		if kin && !earlier.partial {
			unheard = slices.DeleteFunc(unheard, m.heard)
		}
		found, taken[kin] = append(found, earlier), taken[kin]+1
	}
	return found, nil
}

// startsBy reports whether one base is known to be the other, or to come before it.
func startsBy(ctx context.Context, repo *gitx.Repo, earlier, base string) bool {
	if earlier == base || earlier == repo.EmptyTree() {
		return true
	}
	common, err := repo.MergeBase(ctx, earlier, base)
	return err == nil && common == earlier
}
