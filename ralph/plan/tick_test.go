package plan_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"git-dex/ralph/plan"
)

var encodings = map[string]func(string) []byte{
	"plain":     func(s string) []byte { return []byte(s) },
	"BOM, CRLF": func(s string) []byte { return []byte("\ufeff" + strings.ReplaceAll(s, "\n", "\r\n")) },
	"CR":        func(s string) []byte { return []byte(strings.ReplaceAll(s, "\n", "\r")) },
	"Latin-1":   func(s string) []byte { return []byte(strings.ReplaceAll(s, "é", "\xe9")) },
	"UTF-16LE":  func(s string) []byte { return wide(binary.LittleEndian, strings.ReplaceAll(s, "\n", "\r\n")) },
	"UTF-16BE":  func(s string) []byte { return wide(binary.BigEndian, s) },
}

func wide(order binary.AppendByteOrder, text string) []byte {
	var encoded []byte
	for _, unit := range utf16.Encode([]rune("\ufeff" + text)) {
		encoded = order.AppendUint16(encoded, unit)
	}
	return encoded
}

func keys(p *plan.Plan) []string {
	var all []string
	for _, g := range p.Groups {
		all = append(all, g.Key)
	}
	return all
}

// sample is a random group; titles and steps repeat, so twins are common.
type sample struct {
	title        string
	marks, steps []string
}

func randomSamples(random *rand.Rand) []sample {
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	samples := make([]sample, 1+random.IntN(6))
	for i := range samples {
		samples[i].title = pick("Café", "Pool 🙂")
		for range 1 + random.IntN(3) {
			samples[i].marks = append(samples[i].marks, pick(" ", "~", "x", "X", "", "\u00a0", "✓"))
			samples[i].steps = append(samples[i].steps, pick("read a[ ]", "孛 write"))
		}
	}
	return samples
}

// render writes the samples with the open boxes of one of them ticked.
func render(samples []sample, heading string, ticked int) string {
	var text strings.Builder
	for i, s := range samples {
		fmt.Fprintf(&text, heading+" %s\n```\n- [ ] code\n```\n", i+1, s.title)
		for j, mark := range s.marks {
			if i == ticked && mark != "X" {
				mark = "x"
			}
			fmt.Fprintf(&text, "- [%s] %d.%d %s\n", mark, i+1, j+1, s.steps[j])
		}
	}
	return text.String()
}

func TestTickChangesOnlyTheMarksOfOneGroup(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 20 {
		samples := randomSamples(random)
		chosen := random.IntN(len(samples))
		for name, encode := range encodings {
			source := encode(render(samples, "## Task %d:", -1))
			before := mustParse(t, string(source))
			got, err := plan.Tick(source, before.Groups[chosen].Key)
			if want := encode(render(samples, "## Task %d:", chosen)); err != nil || !bytes.Equal(got, want) {
				t.Fatalf("%s: got %q, %v; want %q", name, got, err, want)
			}
			for i, g := range mustParse(t, string(got)).Groups {
				if g.Key != before.Groups[i].Key || g.Ticked != (i == chosen || before.Groups[i].Ticked) {
					t.Fatalf("%s: group %d is %+v in %q", name, i, g, got)
				}
			}
		}
	}
}

func TestKeysAreDistinctAndSurviveReordering(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 80 {
		samples := randomSamples(random)
		before := keys(mustParse(t, render(samples, "## Task %d:", -1)))
		random.Shuffle(len(samples), func(i, j int) { samples[i], samples[j] = samples[j], samples[i] })
		after := keys(mustParse(t, render(samples, "###  %d. ", 0)))
		slices.Sort(before)
		slices.Sort(after)
		if !slices.Equal(before, after) || len(slices.Compact(after)) != len(samples) {
			t.Fatalf("keys %v became %v for %v", before, after, samples)
		}
	}
}

func TestTickPastColourCodesAndDecomposedLetters(t *testing.T) {
	key := mustParse(t, "- [ ] caf\u00e9").Groups[0].Key
	got, err := plan.Tick([]byte("\x1b[1m- [ ] cafe\u0301"), key)
	if want := "\x1b[1m- [x] cafe\u0301"; err != nil || string(got) != want {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}

func TestTickStories(t *testing.T) {
	groups := mustParse(t, prd).Groups
	for key, want := range map[string]string{
		"no such key": prd,
		groups[0].Key: prd,
		groups[1].Key: strings.Replace(prd, "false", "true", 1),
		groups[2].Key: strings.Replace(prd, `{"id": 3`, `{"passes": true,"id": 3`, 1),
		groups[3].Key: strings.Replace(prd, "null", "true", 1),
	} {
		for name, encode := range encodings {
			if got, err := plan.Tick(encode(prd), key); err != nil || !bytes.Equal(got, encode(want)) {
				t.Errorf("%s, %s: got %q, %v", name, key, got, err)
			}
		}
	}
}
