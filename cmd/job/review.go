package job

import (
	"context"
	"encoding/json"

	"git-dex/gitx"
	"git-dex/ralph"
	"git-dex/ralph/event"
	"git-dex/review"
)

// Reviews is how a review of one or more branches ended.
type Reviews struct {
	Run     event.Run
	Reports []review.Report
	// Problems are those that belong to no report.
	Problems []ralph.Problem
	Next     string
}

// MarshalJSON gives one report as it is, and several as a list under their joint result.
func (r Reviews) MarshalJSON() ([]byte, error) {
	type spent struct {
		Calls int         `json:"calls"`
		Usage event.Usage `json:"usage"`
	}
	if len(r.Reports) == 1 {
		report := r.Reports[0]
		report.Result, report.Problems = r.Run.Result, append(report.Problems, r.Problems...)
		return json.Marshal(struct {
			review.Report
			spent
		}{report, spent{r.Run.Calls, r.Run.Usage}})
	}
	return json.Marshal(struct {
		Result   event.Result    `json:"result"`
		Reviews  []review.Report `json:"reviews"`
		Problems []ralph.Problem `json:"problems,omitempty"`
		spent
	}{r.Run.Result, r.Reports, r.Problems, spent{r.Run.Calls, r.Run.Usage}})
}

// Review reviews each range in turn, so that a branch stacked on another pays only for its own changes.
func Review(ctx context.Context, e *ralph.Engine, request review.Request, ranges []review.Range) (Reviews, error) {
	var reviews Reviews
	var failure error
	worst := review.Report{Result: event.Complete}
	for _, request.Range = range ranges {
		var report review.Report
		if failure == nil {
			report, failure = review.Review(ctx, e, request)
		}
		if failure != nil { // Every range has a report, so that the JSON keeps its shape.
			report = request.Unfinished(e)
		}
		if reviews.Reports = append(reviews.Reports, report); report.Result.Worse(worst.Result) != worst.Result {
			worst = report
		}
	}
	summary := Summary{Review: &worst}
	err := Conclude(e, &summary, failure)
	reviews.Run, reviews.Problems = summary.Run, summary.Problems
	if len(worst.Blocking()) > 0 && worst.Result == event.NeedsFixes && worst.Branch != "" {
		words := []string{"git", "dex", "review", "--fix", worst.Branch}
		if request.Fix {
			words = []string{"git", "dex", "findings", worst.Branch}
		}
		reviews.Next = gitx.Quote(words...)
	}
	return reviews, err
}
