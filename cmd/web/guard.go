package web

import (
	"crypto/subtle"
	"net"
	"net/http"
	"net/url"
	"strings"
)

const (
	maxBody    = 1 << 20
	cookieName = "git-dex"
	policy     = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; " +
		"base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)

// guard lets through only requests that have the token and come from no other site.
//
// A browser trades the token for a cookie, so that the address bar does not show it. Browsers send a
// host's cookies to all its ports, where an agent may be listening, so this one is tied to a secret path.
func (s *Server) guard(routes http.Handler) handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		for name, value := range map[string]string{
			"Content-Security-Policy": policy, "Referrer-Policy": "no-referrer", "X-Content-Type-Options": "nosniff",
			"Cache-Control": "no-store", "Cross-Origin-Resource-Policy": "same-origin", "Cross-Origin-Opener-Policy": "same-origin",
		} {
			w.Header().Set(name, value)
		}
		// Any port will do, as a tunnel may have changed it.
		if host := strings.ToLower((&url.URL{Host: r.Host}).Hostname()); host != "localhost" && !net.ParseIP(host).IsLoopback() {
			return refuse(http.StatusForbidden, "the Host header names another machine; use http://%s", s.listener.Addr())
		}
		if origin := r.Header.Get("Origin"); origin != "" && !strings.EqualFold(origin, "http://"+r.Host) {
			return refuse(http.StatusForbidden, "pages of another origin may not use this API; call it from a program, with no Origin header")
		}
		atHome := strings.HasPrefix(r.URL.Path, s.home+"/")
		if !s.hasToken(r, atHome) {
			w.Header().Set("WWW-Authenticate", "Bearer")
			return refuse(http.StatusUnauthorized, "the token is missing or wrong; open the URL that `git dex serve` printed, or send its token as `Authorization: Bearer TOKEN`")
		}
		if r.ContentLength > maxBody {
			return &http.MaxBytesError{Limit: maxBody}
		}
		r.Body = http.MaxBytesReader(w, r.Body, maxBody)
		switch {
		case atHome:
			http.StripPrefix(s.home, routes).ServeHTTP(w, r)
		case r.URL.Path == "/" && r.Method == http.MethodGet && r.URL.Query().Has("token"):
			http.SetCookie(w, &http.Cookie{Name: cookieName, Value: s.token, Path: s.home + "/", HttpOnly: true, SameSite: http.SameSiteLaxMode})
			http.Redirect(w, r, s.home+"/", http.StatusSeeOther)
		default:
			routes.ServeHTTP(w, r)
		}
		return nil
	}
}

func (s *Server) hasToken(r *http.Request, atHome bool) bool {
	is := func(offered string) bool { return subtle.ConstantTimeCompare([]byte(offered), []byte(s.token)) == 1 }
	if cookie, err := r.Cookie(cookieName); atHome && err == nil && is(cookie.Value) {
		return true
	}
	scheme, bearer, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	return strings.EqualFold(scheme, "Bearer") && is(strings.TrimSpace(bearer)) || is(r.URL.Query().Get("token"))
}
