//go:build tools

package main

import "testing"

func TestToolsDashboardShowsScreenshots(t *testing.T) {
	v := newViewer(t, `task() { cp "$TESTDATA/screenshot.png" "$DEX_SCREENSHOTS/`+markup+`.png" && write; }`)
	v.git("config", "dex.browserCommand", "true")
	v.dex("-y", "--browser", "--no-review", "write two files").AwaitExit(0)
	v.sees("#screenshots", "task 2 · img-class-made-src-made-png")
	v.do(`document.querySelector('#screenshots').scrollIntoView()`)
	v.holds(`[...document.querySelectorAll('#screenshots img')].filter(image => image.naturalWidth === 16).length === 2`)
}
