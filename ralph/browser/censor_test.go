package browser

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func TestCensorHidesKeysHoweverTheStreamIsCut(t *testing.T) {
	const endpoint = "wss://me:pass%2Fword1@0123456789abcdef01.example.test/devtools/browser/fedcba9876543210ff?apiKey=key-key-key-1&region=us"
	const text = "at " + endpoint + " with pass/word1, key-key-key-key-1 and key-"
	const want = "at wss://me:[hidden]@[hidden].example.test/devtools/browser/[hidden]?apiKey=[hidden]&region=us with [hidden], key-[hidden] and key-"
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		var got strings.Builder
		stream := &censor{to: &got, secrets: secretsOf(endpoint)}
		for rest := text; rest != ""; {
			n := 1 + random.IntN(min(len(rest), 30))
			if written, err := stream.Write([]byte(rest[:n])); written != n || err != nil {
				t.Fatalf("wrote %d of %d: %v", written, n, err)
			}
			rest = rest[n:]
		}
		if stream.flush(); got.String() != want {
			t.Fatalf("got  %s\nwant %s", &got, want)
		}
	}
}
