package place

import (
	"os"
	"testing"
)

func TestMain(m *testing.M) {
	Helper()
	if act := actors[os.Getenv("PLACE_TEST_ACTOR")]; act != nil {
		if err := act(os.Args[1:]); err != nil {
			_, _ = os.Stderr.WriteString(err.Error())
			os.Exit(1)
		}
		return
	}
	os.Exit(m.Run())
}

// actors are small programs that the test binary can stand in for.
var actors = map[string]func(args []string) error{}
