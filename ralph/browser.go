package ralph

import (
	"git-dex/ralph/agent"
	"git-dex/ralph/browser"
)

// openBrowser returns nil unless the settings ask for a browser.
func (e *Engine) openBrowser() agent.Equipment {
	if !e.Settings.Browser.On {
		return nil
	}
	return browser.New(e.Settings.Browser, e.Repo.Env, e.RunDir(e.RunID()), e.Emit)
}

// NeedBrowser fails if the settings ask for a browser that cannot work.
func (e *Engine) NeedBrowser() error {
	if !e.Settings.Browser.On {
		return nil
	}
	return browser.Check(e.Settings.Browser, e.Settings.Box == "")
}
