package place

import (
	"sync/atomic"
	"time"
)

// grace is how long a cancelled command has to end by itself.
const grace = time.Second

var helperCalled atomic.Bool

// Helper must be the first call in main and TestMain. If Local started this
// process to supervise a command, Helper does that and exits; otherwise it returns.
func Helper() {
	helperCalled.Store(true)
	superviseIfAsked()
}
