package ledger

import (
	"crypto/rand"
	"encoding/hex"
	"strings"
	"sync"
	"time"
)

const (
	stampLayout = "20060102-150405.000"
	// clockTrailer ends every commit's message, with a stamp later than any in its history.
	clockTrailer = "\n\nDex-Clock: "
)

var clock struct {
	sync.Mutex
	last time.Time
}

// Stamp returns a unique name that sorts by time, such as 20270103-041502.118-9f3a1c.
// It sorts after every record that this process has viewed, even if another machine's clock runs ahead.
func Stamp() string {
	clock.Lock()
	defer clock.Unlock()
	now := time.Now().UTC().Truncate(time.Millisecond)
	if !now.After(clock.last) {
		now = clock.last.Add(time.Millisecond)
	}
	clock.last = now
	var random [3]byte
	_, _ = rand.Read(random[:])
	return now.Format(stampLayout) + "-" + hex.EncodeToString(random[:])
}

// IsStamp reports whether the text has a stamp's form.
func IsStamp(text string) bool {
	_, ok := timeOf(text)
	return ok
}

func timeOf(stamp string) (time.Time, bool) {
	cut := strings.LastIndexByte(stamp, '-')
	moment, err := time.Parse(stampLayout, stamp[:max(cut, 0)])
	_, notHex := hex.DecodeString(stamp[cut+1:])
	return moment, err == nil && notHex == nil
}

func stamped(message string) string { return message + clockTrailer + Stamp() + "\n" }

// catchUp moves the clock past a commit's. It stays clear of the year 10000, which would sort first.
func catchUp(message string) {
	at := strings.LastIndex(message, clockTrailer)
	if at < 0 {
		return
	}
	moment, ok := timeOf(strings.TrimSpace(message[at+len(clockTrailer):]))
	clock.Lock()
	defer clock.Unlock()
	if ok && moment.After(clock.last) && moment.Year() < 9999 {
		clock.last = moment
	}
}
