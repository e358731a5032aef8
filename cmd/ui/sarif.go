package ui

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"git-dex/gitx/lazy"
	"git-dex/ralph/event"
	"git-dex/review"
)

// SARIFLog is a SARIF 2.1.0 document.
type SARIFLog struct {
	Schema  string     `json:"$schema"`
	Version string     `json:"version"`
	Runs    []sarifRun `json:"runs"`
}

type sarifRun struct {
	Tool struct {
		Driver struct {
			Name    string      `json:"name"`
			Version string      `json:"version"`
			Rules   []sarifRule `json:"rules,omitempty"`
		} `json:"driver"`
	} `json:"tool"`
	Automation struct {
		ID string `json:"id"`
	} `json:"automationDetails,omitzero"`
	Invocations []sarifInvocation `json:"invocations"`
	Results     []sarifResult     `json:"results"`
}

type sarifText struct {
	Text string `json:"text"`
}

type sarifRule struct {
	ID          string    `json:"id"`
	Description sarifText `json:"shortDescription"`
}

type sarifInvocation struct {
	Successful bool `json:"executionSuccessful"`
}

type sarifResult struct {
	RuleID       string          `json:"ruleId"`
	Level        string          `json:"level"`
	Message      sarifText       `json:"message"`
	Locations    []sarifLocation `json:"locations,omitempty"`
	Fingerprints struct {
		ID string `json:"gitDexFinding/v1"`
	} `json:"partialFingerprints"`
}

type sarifLocation struct {
	Physical struct {
		Artifact struct {
			URI string `json:"uri"`
		} `json:"artifactLocation"`
		Region struct {
			StartLine int `json:"startLine"`
		} `json:"region"`
	} `json:"physicalLocation"`
}

// SARIF gives the open findings of each report as one run.
func SARIF(reports []review.Report, version string) SARIFLog {
	log := SARIFLog{Schema: "https://json.schemastore.org/sarif-2.1.0.json", Version: "2.1.0", Runs: []sarifRun{}}
	for _, report := range reports {
		finished := slices.Contains([]event.Result{event.Complete, event.NeedsFixes}, report.Result)
		run := sarifRun{Invocations: []sarifInvocation{{finished}}, Results: []sarifResult{}}
		run.Tool.Driver.Name, run.Tool.Driver.Version = "git-dex", version
		if len(reports) > 1 {
			run.Automation.ID = "git-dex/" + cmp.Or(report.Branch, report.Head) + "/"
		}
		for _, reviewer := range report.Reviewers {
			run.Tool.Driver.Rules = append(run.Tool.Driver.Rules, sarifRule{reviewer, sarifText{"Found by the " + reviewer + " reviewer"}})
		}
		for _, f := range report.Findings {
			if f.Status == review.Open {
				run.Results = append(run.Results, sarifResultOf(f, report.FailOn))
			}
		}
		log.Runs = append(log.Runs, run)
	}
	return log
}

// In a SARIF message, brackets make a link, and a backslash before one would undo its escape.
var bracket = lazy.Regexp(`(\\*)([\[\]])`)

func sarifResultOf(f review.Finding, bar review.Severity) sarifResult {
	text := bracket().ReplaceAllString(strings.TrimSpace(f.Title+"\n\n"+f.Detail), `$1$1\$2`)
	result := sarifResult{RuleID: f.Reviewers[0], Level: "warning", Message: sarifText{text}}
	if f.Blocks(bar) {
		result.Level = "error"
	} else if f.Severity == review.Minor {
		result.Level = "note"
	}
	if result.Fingerprints.ID = f.ID; f.File != "" {
		var location sarifLocation
		location.Physical.Artifact.URI, location.Physical.Region.StartLine = (&url.URL{Path: f.File}).String(), max(f.Line, 1)
		result.Locations = []sarifLocation{location}
	}
	return result
}
