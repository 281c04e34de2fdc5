package handlers

import (
	"fmt"
	"net/http"
	"net/netip"
	"runtime/debug"
	"slices"
	"strings"

	"decort-console/internal/decort"
	"decort-console/internal/i18n"
	"decort-console/internal/views"
)

const (
	maxBody = 1 << 20

	contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
		"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)

// withoutBase takes the public URL's path, and a trailing slash, off a
// request. A proxy may have done the first already.
func (s *Server) withoutBase(r *http.Request) *http.Request {
	path := r.URL.EscapedPath()
	if rest, ok := strings.CutPrefix(path+"/", s.PublicURL.EscapedPath()+"/"); ok {
		path = "/" + rest
	}
	path = strings.TrimRight(path, "/")
	if path == "" {
		path = "/"
	}
	address, err := r.URL.Parse("/" + strings.TrimLeft(path, "/"))
	if err != nil {
		return r
	}
	address.RawQuery = r.URL.RawQuery
	r = r.WithContext(r.Context())
	r.URL = address
	return r
}

// prepare sets the headers that every reply has, and what every view needs to know.
func (s *Server) prepare(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h := w.Header()
		h.Set("Content-Security-Policy", contentPolicy)
		h.Set("X-Content-Type-Options", "nosniff")
		h.Set("Referrer-Policy", "same-origin")
		h.Set("Cache-Control", "no-store")
		env := &views.Env{
			Base: s.PublicURL.EscapedPath(), Here: r.URL, Demo: s.Demo, Kinds: s.Kinds, Mode: decort.User,
			Lang:  i18n.Match(cookieValue(r, langCookie), r.Header.Get("Accept-Language")),
			Theme: cookieValue(r, themeCookie),
		}
		next.ServeHTTP(w, r.WithContext(views.WithEnv(r.Context(), env)))
	})
}

func (s *Server) recovering(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		defer func() {
			if cause := recover(); cause == http.ErrAbortHandler { //nolint:errorlint // it is panicked as it is
				panic(cause)
			} else if cause != nil {
				s.fail(w, r, fmt.Errorf("panic: %v\n%s", cause, debug.Stack()))
			}
		}()
		next.ServeHTTP(w, r)
	})
}

func (s *Server) limitBody(next http.Handler) http.Handler {
	return s.handle(func(w http.ResponseWriter, r *http.Request) error {
		if r.ContentLength > maxBody {
			return errTooLarge
		}
		r.Body = http.MaxBytesReader(w, r.Body, maxBody)
		next.ServeHTTP(w, r)
		return nil
	})
}

// sameOrigin refuses every write that another site makes a browser send.
func (s *Server) sameOrigin() (func(http.Handler) http.Handler, error) {
	protection := http.NewCrossOriginProtection()
	protection.SetDenyHandler(s.handle(func(http.ResponseWriter, *http.Request) error { return errCrossSite }))
	if s.PublicURL.Host == "" {
		return protection.Handler, nil
	}
	return protection.Handler, protection.AddTrustedOrigin(s.PublicURL.Scheme + "://" + s.PublicURL.Host)
}

// clientAddress believes X-Forwarded-For only as far back as it was written by configured proxies.
func (s *Server) clientAddress(r *http.Request) string {
	peer, err := netip.ParseAddrPort(r.RemoteAddr)
	if err != nil {
		return r.RemoteAddr
	}
	address := peer.Addr().Unmap()
	for _, hop := range slices.Backward(strings.Split(strings.Join(r.Header.Values("X-Forwarded-For"), ","), ",")) {
		previous, err := netip.ParseAddr(strings.TrimSpace(hop))
		if err != nil ||
			!slices.ContainsFunc(s.TrustedProxies, func(p netip.Prefix) bool { return p.Contains(address) }) {
			break
		}
		address = previous.Unmap()
	}
	return address.String()
}
