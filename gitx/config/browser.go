package config

// Browser says whether agents get a browser, and which.
type Browser struct {
	On bool
	// Command replaces agent-browser.
	Command string
	// Endpoint is a DevTools address. It may hold a key, so nothing shows it.
	Endpoint string
	// LiveView is where a person can watch that browser and take over.
	LiveView string
}
