package main

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"
	"time"
)

// figure is an amount with its unit. The zero figure stands for "does not apply".
type figure struct {
	amount float64
	unit   string
}

func elapsed(d time.Duration) figure { return figure{d.Seconds() * 1000, "ms"} }
func size(bytes int64) figure        { return figure{float64(bytes) / 1e6, "MB"} }
func count(n int, unit string) figure {
	return figure{float64(n), unit}
}

func (f figure) String() string {
	switch {
	case f.unit == "":
		return "-"
	case f.unit == "ms" && f.amount >= 1000:
		return fmt.Sprintf("%.2f s", f.amount/1000)
	}
	return strings.TrimSuffix(fmt.Sprintf("%.1f", f.amount), ".0") + " " + f.unit
}

// row is one measurement. The floor is what no tool could beat, the baseline is
// what a plain alternative takes, and the target is the most that git-dex may take.
type row struct {
	work                         string
	floor, baseline, got, target figure
}

const missed = "MISSED"

func (r row) verdict() string {
	switch {
	case r.target == figure{}:
		return "-"
	case r.got.unit == r.target.unit && r.got.amount <= r.target.amount:
		return "met"
	}
	return missed
}

// printTable writes Markdown that also reads well in a terminal, and counts the missed targets.
func printTable(out io.Writer, rows []row) (misses int) {
	table := tabwriter.NewWriter(out, 0, 0, 1, ' ', 0)
	line := func(cells ...string) { fmt.Fprintln(table, "| "+strings.Join(cells, "\t| ")+"\t|") }
	line("Work", "Floor", "Baseline", "git-dex", "Target", "Result")
	line(slices.Repeat([]string{"---"}, 6)...)
	for _, r := range rows {
		line(r.work, r.floor.String(), r.baseline.String(), r.got.String(), r.target.String(), r.verdict())
		if r.verdict() == missed {
			misses++
		}
	}
	table.Flush()
	return misses
}

func median(samples []time.Duration) time.Duration {
	sorted := slices.Sorted(slices.Values(samples))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

// medianOf takes that many samples.
func medianOf(runs int, sample func() time.Duration) time.Duration {
	samples := make([]time.Duration, runs)
	for i := range samples {
		samples[i] = sample()
	}
	return median(samples)
}
