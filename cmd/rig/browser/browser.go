// Package browser drives headless Chromium as a person would: it presses keys
// and reads the page. It notes every request and every complaint in the console.
package browser

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"sync"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// Keys, for Type.
const (
	Enter  = kb.Enter
	Escape = kb.Escape
	Down   = kb.ArrowDown
	End    = kb.End
)

const (
	// patience is long enough for a loaded machine; only a failure uses it up.
	patience    = time.Minute
	maxTabStops = 100
)

// Browser is one tab in a Chromium of its own.
type Browser struct {
	tab  context.Context //nolint:containedctx // chromedp names a tab by its context.
	stop context.CancelFunc

	mu                   sync.Mutex
	requests, complaints []string
}

// Start runs the chromium on PATH with dir as its home, and none of this process's environment but PATH.
func Start(dir string) (*Browser, error) {
	program, err := exec.LookPath("chromium")
	if err != nil {
		return nil, fmt.Errorf("%w; .ci/tools installs it", err)
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(program), chromedp.DisableGPU, chromedp.StartTimeout(patience),
		chromedp.NoInheritEnv, chromedp.Env("HOME="+dir, "PATH="+os.Getenv("PATH")),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
		// Chromium's sandbox refuses to start as root.
		chromedp.Flag("no-sandbox", os.Geteuid() == 0))
	allocator, stop := chromedp.NewExecAllocator(context.Background(), options...)
	b := &Browser{stop: stop}
	b.tab, _ = chromedp.NewContext(allocator, chromedp.WithListener(b.note))
	if err := chromedp.Do(b.tab); err != nil {
		stop()
		return nil, fmt.Errorf("start %s: %w", program, err)
	}
	return b, nil
}

// Close ends Chromium.
func (b *Browser) Close() {
	_ = chromedp.Cancel(b.tab)
	b.stop()
}

func (b *Browser) note(happened any) {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch e := happened.(type) {
	case *network.EventRequestWillBeSent:
		b.requests = append(b.requests, e.Request.URL)
	case *runtime.EventExceptionThrown:
		b.complaints = append(b.complaints, e.ExceptionDetails.Text+" "+e.ExceptionDetails.Exception.Description)
	case *runtime.EventConsoleAPICalled:
		b.complaints = append(b.complaints, "console."+string(e.Type))
	case *log.EventEntryAdded:
		b.complaints = append(b.complaints, e.Entry.Text+" "+e.Entry.URL)
	}
}

// Seen returns the addresses that the page has asked for, and what its console has shown.
func (b *Browser) Seen() (requests, complaints []string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.Clone(b.requests), slices.Clone(b.complaints)
}

// Open goes to an address.
func (b *Browser) Open(url string) error { return chromedp.Do(b.tab, chromedp.Navigate(url)) }

// Display sets the window's size and the system's theme, light or dark.
func (b *Browser) Display(width, height int64, theme string) error {
	features := []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: theme}}
	if _, err := chromedp.Call(b.tab, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: features}); err != nil {
		return err
	}
	return chromedp.Do(b.tab, chromedp.EmulateViewport(width, height))
}

// Type presses keys.
func (b *Browser) Type(keys string) error { return chromedp.Do(b.tab, chromedp.KeyEvent(keys)) }

// TabTo presses Tab until the focus is on a control whose text starts with label.
func (b *Browser) TabTo(label string) error {
	for range maxTabStops {
		there, err := Evaluate[bool](b, fmt.Sprintf("document.activeElement.matches('a, button') && document.activeElement.innerText.startsWith(%s)", quote(label)))
		if there || err != nil {
			return err
		}
		if err := b.Type(kb.Tab); err != nil {
			return err
		}
	}
	return fmt.Errorf("the Tab key never reaches %q", label)
}

// Await waits for an element that matches the selector to show the text.
func (b *Browser) Await(selector, text string) error {
	return b.Until(fmt.Sprintf("[...document.querySelectorAll(%s)].some(e => e.innerText.includes(%s))", quote(selector), quote(text)))
}

// Until waits for a JavaScript expression to be true. It looks at every frame.
func (b *Browser) Until(condition string) error {
	if _, err := chromedp.Run(b.tab, chromedp.Poll[chromedp.Void](condition, chromedp.WithPollingTimeout(patience))); err != nil {
		shown, _ := Evaluate[string](b, "document.body.innerText")
		_, complaints := b.Seen()
		return fmt.Errorf("%s: %w\nThe console has %q, and the page shows:\n%s", condition, err, complaints, shown)
	}
	return nil
}

// Evaluate returns the value of a JavaScript expression, or of the promise that it makes.
func Evaluate[T any](b *Browser, expression string) (T, error) {
	return chromedp.Run(b.tab, chromedp.Evaluate[T](expression, chromedp.EvalAwaitPromise))
}

func quote(text string) []byte {
	quoted, _ := json.Marshal(text) // A string always encodes.
	return quoted
}
