package box

import (
	"bytes"
	"math/rand/v2"
	"sync"
	"testing"
)

func TestOutputSurvivesAnySplittingAndAnyForgery(t *testing.T) {
	const mark = "\x1emark"
	pieces := []string{"\x1e", "\x1em", "\x1emar", "\x1eother0\n", "\n", "\x00", "text"}
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		var written bytes.Buffer
		for range random.IntN(8) {
			written.WriteString(pieces[random.IntN(len(pieces))])
		}
		want := written.String()
		var output, noise bytes.Buffer
		var record string
		f := &frames{mark: []byte(mark), output: &output, noise: &noise, guard: &sync.Mutex{}, ended: func(last string) { record += last }}
		for stream := []byte("hello" + mark + "start\n" + want + mark + "7\nbye"); len(stream) > 0; {
			n := 1 + random.IntN(min(len(stream), 12))
			_, _ = f.Write(stream[:n])
			stream = stream[n:]
		}
		if output.String() != want || record != "7" || noise.String() != "hellobye" {
			t.Fatalf("output %q for %q, record %q, noise %q", &output, want, record, &noise)
		}
	}
}
