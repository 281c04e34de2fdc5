package handlers

import (
	"net/http"
	"slices"
	"strings"

	"github.com/gorilla/sessions"

	"decort-console/internal/decort"
)

const (
	langCookie  = "console_lang"
	themeCookie = "console_theme"
	// columnsCookie is followed by a kind's slug. It lists the hidden columns, so that one added later is shown.
	columnsCookie = "console_columns_"
	aYear         = 365 * 24 * 60 * 60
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
	if kind, err := s.Kinds.Find(decort.Mode(r.PostForm.Get("mode")), r.PostForm.Get("kind")); err == nil {
		// The other mode may have columns that this form did not show.
		hidden := hiddenColumns(r, kind.About().Slug)
		for _, heading := range kind.Headings(decort.Mode(r.PostForm.Get("mode")))[1:] {
			hidden = slices.DeleteFunc(hidden, func(key string) bool { return key == heading.Key || key == "" })
			if !slices.Contains(r.PostForm["column"], heading.Key) {
				hidden = append(hidden, heading.Key)
			}
		}
		http.SetCookie(w, sessions.NewCookie(columnsCookie+kind.About().Slug, strings.Join(hidden, "."), options))
	}
	return s.redirect(w, r, localPath(r.PostForm.Get("next")))
}

func hiddenColumns(r *http.Request, kind string) []string {
	return strings.Split(cookieValue(r, columnsCookie+kind), ".")
}
