package ui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"git-dex/cmd/job"
	"git-dex/ralph"
	"git-dex/ralph/event"
)

// Batch writes what went wrong, and then a row for each job.
func Batch(p *Page, b job.Batched) {
	var rows [][]Styled
	complete, drafts := 0, false
	for _, j := range b.Jobs {
		if j.Result == event.Complete {
			complete++
		}
		if j.Draft != nil && !j.DraftSeen && j.Result != event.Interrupted {
			drafts = true
			Draft(p, *j.Draft)
			p.Linef("")
		}
		rows = append(rows, []Styled{p.Paint(Plain, j.Branch), p.result(j.Result), Styled(Count(j.Calls, "call")), Styled(Spent(j.Usage)), p.Paint(Dim, outcomeOf(j.Summary))})
	}
	Problems(p, batchProblems(b.Jobs))
	shorten(rows, 4, 12, p.width())
	p.Table("", rows)
	p.verdict(b.Result, fmt.Sprintf("%d of %s complete", complete, Count(len(b.Jobs), "job")), Count(b.Calls, "agent call"), Spent(b.Usage), Elapsed(b.Seconds))
	switch {
	case drafts:
		p.Linef("Repeat the command with --yes to accept the drafts and build them.")
	case b.Result == event.NeedsFixes:
		p.Next(b.Jobs[slices.IndexFunc(b.Jobs, func(j job.BatchedJob) bool { return j.Result == b.Result })].Next)
	case b.Result != event.Complete:
		p.Linef("Repeat the command to resume.")
	}
}

// outcomeOf says in a few words how far a job came.
func outcomeOf(s job.Summary) string {
	if s.Draft != nil {
		return "needs approval"
	} else if len(s.Groups) == 0 {
		return "not built"
	}
	done := len(slices.DeleteFunc(slices.Clone(s.Groups), func(g event.Group) bool { return g.State != event.Done }))
	text := fmt.Sprintf("%d of %s", done, Count(len(s.Groups), "task"))
	if s.Review != nil && len(s.Review.Blocking()) > 0 {
		text += ", " + Count(len(s.Review.Blocking()), "blocking finding")
	}
	if len(s.Tolerated) > 0 {
		text += ", " + Count(len(s.Tolerated), "check") + " still failing"
	}
	return text
}

// batchProblems tells each problem once, with the jobs that have it.
func batchProblems(jobs []job.BatchedJob) (problems []ralph.Problem) {
	names := map[string][]string{}
	for _, j := range jobs {
		own := j.Problems
		if j.Review != nil {
			own = slices.Concat(own, j.Review.Problems)
		}
		for _, problem := range own {
			if names[problem.Text] == nil {
				problems = append(problems, problem)
			}
			names[problem.Text] = slices.Compact(append(names[problem.Text], j.Plan))
		}
	}
	for i, problem := range problems {
		who := names[problem.Text]
		if len(who) > 3 {
			who = []string{Count(len(who), "job")}
		}
		if problem.Result != event.Interrupted && problem.Text != ralph.ErrRejected.Error() {
			problems[i].Text = strings.Join(who, ", ") + ": " + problem.Text
		}
	}
	return problems
}

// narrateJob is Narrate for an event of a batch, which has too many calls to tell of each.
func narrateJob(e event.Event) (text string, lasting Lasting) {
	name := e.Job
	e.Job = ""
	text, lasting = Narrate(e)
	switch {
	case e.Kind == event.RunFinished && e.Run.Result != event.Interrupted:
		text, lasting = string(e.Run.Result)+" after "+Count(e.Run.Calls, "call"), Always
	case e.Kind == event.CallStarted && e.Call.Role == "plan", e.Kind == event.CallFinished && e.Call.Failure != "":
	case e.Kind == event.Landed:
		lasting = WithoutBoard
	case e.Call != nil:
		lasting = IfVerbose
	}
	if text == "" {
		return "", lasting
	}
	return Line(name) + ": " + text, lasting
}

// updateJob keeps one row for each job of a batch.
func (p *Progress) updateJob(e event.Event) {
	r := p.place(&row{id: "job " + e.Job, title: e.Job, state: event.Open})
	switch e.Kind {
	case event.RunStarted:
		r.state, r.began, r.doing = event.Running, cmp.Or(r.began, e.Time), "starting"
	case event.CallStarted:
		r.doing = callName(e) + ": " + e.Call.Agent
	case event.CallActivity, event.CallText:
		if last := lastLine(e.Text); last != "" {
			r.doing = callName(e) + ": " + last
		}
	case event.CallFinished:
		r.doing = callName(e) + " ended"
	case event.CheckStarted:
		r.doing = e.Check.Command
	case event.RunFinished:
		if r.state, r.ended, r.doing = event.Done, e.Time, ""; e.Run.Result != event.Complete {
			r.state, r.doing = event.Failed, string(e.Run.Result)
		}
	default:
	}
}
