package ralph

import (
	"context"
	"slices"
	"strings"

	"git-dex/gitx/ledger"
	"git-dex/ralph/event"
)

const (
	turnRecord     = "-turn.json"
	critiqueRecord = "-critique.md"
)

// recordedTurn is a debater's turn as the ledger holds it.
type recordedTurn struct {
	event.Turn
	// Debate is the stamp of the opening revision, and Revision that of the one that stands after this turn.
	Debate   string `json:"debate"`
	Revision string `json:"revision"`
	// Plan is the plan's id, and Request the digest of what was asked.
	Plan     string   `json:"plan"`
	Request  string   `json:"request"`
	Debaters []string `json:"debaters"`

	critique, text string
}

func (t recordedTurn) endsDebate() bool { return t.Move == event.Agreed || t.Move == event.Concluded }

func critiqueOf(record string) string { return strings.TrimSuffix(record, turnRecord) + critiqueRecord }

func (t recordedTurn) records(name string) []ledger.Record {
	record := planRecord(name, turnRecord)
	records := []ledger.Record{ledger.JSON(record, t)}
	if t.Move == event.Challenged {
		records = append(records, ledger.Text(critiqueOf(record), t.critique))
	}
	return records
}

// lastDebate reads the latest debate that these debaters held on this request.
func (p *planning) lastDebate() ([]recordedTurn, error) {
	view, err := p.engine.Ledger.View()
	if err != nil {
		return nil, err
	}
	dir := planDir(p.plan.Name)
	records, err := view.List(dir)
	if err != nil {
		return nil, err
	}
	var turns []recordedTurn
	for _, record := range records {
		if record = dir + "/" + record; !strings.HasSuffix(record, turnRecord) {
			continue
		}
		t, err := ledger.Decode[recordedTurn](view, record)
		if err != nil {
			return nil, err
		}
		if t.Plan != p.plan.ID || t.Request != p.plan.Request || !slices.Equal(t.Debaters, p.values.Debaters) {
			continue
		}
		if t.Move == event.Opened {
			turns = nil
		} else if len(turns) == 0 || t.Debate != turns[0].Debate {
			continue
		}
		if t.text, err = view.Text(dir + "/" + t.Revision + revisionRecord); err == nil && t.Move == event.Challenged {
			t.critique, err = view.Text(critiqueOf(record))
		}
		if err != nil {
			return nil, err
		}
		t.critique = strings.TrimSpace(t.critique)
		turns = append(turns, t)
	}
	return turns, nil
}

// resumeDebate takes up the debate behind a waiting draft. A draft that has had none opens one, with no call.
func (p *planning) resumeDebate(ctx context.Context) error {
	if p.engine.memo(feedbackMemo, p.plan.record) != "" {
		return nil // A person has moved on from the debate.
	}
	turns, err := p.lastDebate()
	if err != nil {
		return err
	}
	if len(turns) == 0 {
		if err := p.survey(ctx); err != nil {
			return err
		}
		if proposed, err := p.runnable(p.plan.Text); err == nil {
			return p.open(ctx, proposed, p.plan.Agent)
		}
		return p.draft(ctx, p.open) // It gives work to an agent that is not in this debate.
	}
	if last := turns[len(turns)-1]; !last.endsDebate() && last.Revision == stampOf(p.plan.record) {
		p.turns = turns
		p.engine.Emit.Notef("Resuming the debate after %s's turn", last.Agent)
	}
	return p.engine.Begin(ctx, p.plan.Name, "")
}
