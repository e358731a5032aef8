package web

import (
	"net/http"
	"path/filepath"

	"git-dex/gitx/ledger"
	"git-dex/ralph/browser"
)

func (s *Server) serveScreenshot(w http.ResponseWriter, r *http.Request) error {
	id, name := r.PathValue("id"), r.PathValue("name")
	if ledger.IsStamp(id) {
		for _, path := range browser.Screenshots(s.reader.RunDir(id)) {
			if filepath.Base(path) == name {
				http.ServeFile(w, r, path)
				return nil
			}
		}
	}
	return refuse(http.StatusNotFound, "this machine has no screenshot %q of that run; the run's `screenshot` events name them", name)
}
