package main

import (
	"strings"
	"testing"
	"time"
)

func TestTableJudgesEachRow(t *testing.T) {
	var out strings.Builder
	misses := printTable(&out, []row{
		{work: "on the line", floor: elapsed(1500 * time.Microsecond), got: elapsed(time.Second), target: elapsed(time.Second)},
		{work: "over", got: size(40_100_000), target: size(40e6)},
		{work: "not measured", target: size(40e6)},
		{work: "no target", baseline: count(3, "calls"), got: count(0, "calls")},
	})
	const want = `| Work         | Floor  | Baseline | git-dex | Target | Result |
| ---          | ---    | ---      | ---     | ---    | ---    |
| on the line  | 1.5 ms | -        | 1.00 s  | 1.00 s | met    |
| over         | -      | -        | 40.1 MB | 40 MB  | MISSED |
| not measured | -      | -        | -       | 40 MB  | MISSED |
| no target    | -      | 3 calls  | 0 calls | -      | -      |
`
	if out.String() != want || misses != 2 {
		t.Errorf("%d misses in\n%s", misses, &out)
	}
}

func TestMedian(t *testing.T) {
	if odd, even := median([]time.Duration{9, 1, 2}), median([]time.Duration{90, 4, 1, 2}); odd != 2 || even != 3 {
		t.Errorf("the medians are %d and %d", odd, even)
	}
}
