package ralph

import (
	"cmp"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"git-dex/gitx"
	"git-dex/gitx/ledger"
)

// revisionOrigin is stored beside a revision. Clones write apart, so records say what they refer to: their order cannot.
type revisionOrigin struct {
	Origin
	// Follows is the stamp of the revision that this one was made from.
	Follows string `json:"follows,omitempty"`
}

// verdict is the acceptance or rejection of the revision with a stamp.
type verdict struct {
	Origin
	Revision string `json:"revision"`
}

func verdictRecord(s *Stored, kind string) ledger.Record {
	return ledger.JSON(planRecord(s.Name, kind), verdict{s.Origin, stampOf(s.record)})
}

func stampOf(revision string) string {
	_, name := path.Split(revision)
	return strings.TrimSuffix(name, revisionRecord)
}

// planHistory is all that was drafted and decided under one name. The sets hold the stamps of revisions.
type planHistory struct {
	revisions                   []*Stored
	accepted, rejected, revised map[string]bool
}

func readPlanHistory(view *ledger.View, name string) (planHistory, error) {
	h := planHistory{accepted: map[string]bool{}, rejected: map[string]bool{}, revised: map[string]bool{}}
	records, err := view.List(planDir(name))
	for _, record := range records {
		var decided verdict
		switch record = planDir(name) + "/" + record; {
		case err != nil:
		case strings.HasSuffix(record, revisionRecord):
			var origin revisionOrigin
			origin, err = ledger.Decode[revisionOrigin](view, originRecord(record))
			origin.Name, h.revised[origin.Follows] = name, true
			h.revisions = append(h.revisions, &Stored{Origin: origin.Origin, record: record})
		case strings.HasSuffix(record, acceptedRecord):
			decided, err = ledger.Decode[verdict](view, record)
			h.accepted[decided.Revision] = true
		case strings.HasSuffix(record, rejectedRecord):
			decided, err = ledger.Decode[verdict](view, record)
			h.rejected[decided.Revision] = true
		}
	}
	return h, err
}

// namesakes returns the revision that counts of each plan with this name, the oldest plan first.
// There are several only if clones chose the same name apart.
func (e *Engine) namesakes(view *ledger.View, name string) ([]*Stored, error) {
	h, err := readPlanHistory(view, name)
	if err != nil {
		return nil, err
	}
	var plans []*Stored
	for _, s := range h.revisions {
		stamp := stampOf(s.record)
		if !h.accepted[stamp] && (h.rejected[stamp] || h.revised[stamp]) {
			continue
		}
		// A revision that was rejected here gives way to an older one, whoever else accepted it.
		if at := slices.IndexFunc(plans, func(other *Stored) bool { return other.ID == s.ID }); at < 0 {
			plans = append(plans, s)
		} else if e.memo(rejectedMemo, s.record) == "" {
			plans[at] = s
		}
	}
	for _, s := range plans {
		s.hasNamesake = len(plans) > 1
		for _, other := range h.revisions {
			if other != s && other.ID == s.ID && h.accepted[stampOf(other.record)] {
				s.earlier = append(s.earlier, other.record)
			}
		}
		if err := e.complete(view, s); err != nil {
			return nil, err
		}
	}
	return plans, nil
}

// complete reads a revision's text, and what this repository has decided about it.
func (e *Engine) complete(view *ledger.View, s *Stored) (err error) {
	if s.Floor != "" && !gitx.IsObjectID(s.Floor) || s.ID != "" && !isPlanName(s.ID) {
		return ledger.Damaged(originRecord(s.record), errors.New("its floor or id is malformed"))
	}
	if s.Plan, s.Text, err = readRevision(view, s.record); err != nil {
		return err
	}
	s.Approved, s.drafted = e.memo(approvedMemo, s.wording()) != "", e.memo(draftedMemo, s.wording()) != ""
	// Another clone's file means something only as a path in a commit.
	if s.Source != e.memo(sourceMemo, s.Name) && !fs.ValidPath(s.Source) {
		s.Source = ""
	}
	return nil
}

// Arrival is a plan of which a sync brought a revision.
type Arrival struct {
	// Name is NAME@ID if the name alone means another plan here.
	Name     string `json:"name"`
	Title    string `json:"title"`
	Approved bool   `json:"approved"`
}

// Arrivals lists the plans whose revision that counts is among the records.
func (e *Engine) Arrivals(records []string) ([]Arrival, error) {
	view, err := e.Ledger.View()
	if err != nil {
		return nil, err
	}
	arrivals, arrived := []Arrival{}, map[string]bool{}
	var names []string
	for _, record := range records {
		if name := path.Base(path.Dir(record)); strings.HasSuffix(record, revisionRecord) && isPlanName(name) {
			names, arrived[record] = append(names, name), true
		}
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		plans, err := e.namesakes(view, name)
		if err != nil {
			return arrivals, err
		}
		for _, s := range plans {
			arrival := Arrival{name, cmp.Or(s.Title, "untitled"), s.Approved}
			if s != e.meant(plans) {
				arrival.Name = s.Handle()
			}
			if arrived[s.record] {
				arrivals = append(arrivals, arrival)
			}
		}
	}
	return arrivals, nil
}

// meant picks among namesakes the one that was last drafted or approved here, else the oldest.
func (e *Engine) meant(plans []*Stored) *Stored {
	chosen := e.memo(chosenMemo, plans[0].Name)
	return plans[max(0, slices.IndexFunc(plans, func(s *Stored) bool { return s.ID == chosen }))]
}
