package editor

import (
	"crypto/subtle"
	"net"
	"net/http"
	"net/url"
	"strings"
)

// basemapOrigin is the one other place that the page may reach, once its basemap is switched on.
const basemapOrigin = "https://tile.openstreetmap.org"

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	h := w.Header()
	h.Set("Content-Security-Policy", "default-src 'none'; script-src 'self'; worker-src 'self'; style-src 'self' 'nonce-"+s.nonce+
		"'; img-src 'self' data: blob:; connect-src 'self' "+basemapOrigin+"; base-uri 'none'; form-action 'none'; frame-ancestors 'none'")
	h.Set("Referrer-Policy", "strict-origin") // the path holds the token
	h.Set("X-Content-Type-Options", "nosniff")
	h.Set("Cross-Origin-Resource-Policy", "same-origin")
	h.Set("Cache-Control", "no-store")

	token, _, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
	switch origin := r.Header.Get("Origin"); {
	case !s.isOwnHost(r.Host):
		http.Error(w, "The editor does not answer to this host name.", http.StatusForbidden)
	case origin != "" && origin != "http://"+r.Host:
		http.Error(w, "The editor answers only its own page.", http.StatusForbidden)
	case subtle.ConstantTimeCompare([]byte(token), []byte(s.token)) != 1:
		http.Error(w, "Open the whole address that gander serve printed.", http.StatusForbidden)
	case r.URL.Path == "/"+s.token:
		http.Redirect(w, r, s.Path(), http.StatusFound)
	default:
		s.routes.ServeHTTP(w, r)
	}
}

// isOwnHost refuses other names, since their owners can point them at this machine.
func (s *Server) isOwnHost(hostPort string) bool {
	name := (&url.URL{Host: hostPort}).Hostname()
	return strings.EqualFold(name, "localhost") || strings.EqualFold(name, s.host) || net.ParseIP(name) != nil
}
