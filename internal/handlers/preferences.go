package handlers

import (
	"net/http"
	"slices"

	"github.com/gorilla/sessions"
)

const (
	langCookie  = "console_lang"
	themeCookie = "console_theme"
	aYear       = 365 * 24 * 60 * 60
)

func (s *Server) setPreferences(w http.ResponseWriter, r *http.Request) error {
	if err := parseForm(r); err != nil {
		return err
	}
	options := s.cookieOptions(r)
	options.MaxAge = aYear
	if lang := r.PostForm.Get("lang"); slices.Contains([]string{"en", "ru"}, lang) {
		http.SetCookie(w, sessions.NewCookie(langCookie, lang, options))
	}
	if theme := r.PostForm.Get("theme"); slices.Contains([]string{"light", "dark", "system"}, theme) {
		http.SetCookie(w, sessions.NewCookie(themeCookie, theme, options))
	}
	return s.redirect(w, r, localPath(r.PostForm.Get("next")))
}
