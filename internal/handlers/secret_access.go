package handlers

import (
	"mime"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"unicode"

	"github.com/go-chi/chi/v5"

	"decort-console/internal/display"
	"decort-console/internal/i18n"
	"decort-console/internal/resource"
	"decort-console/internal/store"
	"decort-console/internal/views"
)

var accessEvents = map[display.AccessForm]store.AuditEvent{
	display.Download: store.Downloaded, display.Reveal: store.Revealed, display.Open: store.Opened,
	display.Export: store.Downloaded,
}

func (s *Server) formOrSecret(w http.ResponseWriter, r *http.Request, kind resource.AnyKind) error {
	slug := chi.URLParam(r, "action")
	if !kind.HasSecretAccess(envOf(r).Mode, slug) {
		return s.formPage(w, r, kind)
	}
	delivery, err := kind.Fetch(r.Context(), s.client(r), idOf(r), slug, r.URL.Query())
	if err != nil {
		return err
	}
	if delivery.Question != nil && delivery.Given == "" {
		return s.reveal(w, r, kind, delivery)
	}
	if delivery.Body != nil {
		defer delivery.Body.Close()
	}
	if delivery.Form == display.Download || delivery.Form == display.Export {
		return s.sendAudited(w, r, accessEntry(r, kind, delivery), func(w http.ResponseWriter) error {
			s.download(w, r, delivery)
			return nil
		})
	}
	if err := s.auditAccess(r, kind, delivery); err != nil {
		return err
	}
	if delivery.Form == display.Open {
		return open(w, delivery.URL)
	}
	return s.reveal(w, r, kind, delivery)
}

// auditAccess comes first: nothing secret is handed out unless that is on record.
func (s *Server) auditAccess(r *http.Request, kind resource.AnyKind, delivery resource.Secret) error {
	return s.Store.Audit(r.Context(), accessEntry(r, kind, delivery))
}

func accessEntry(r *http.Request, kind resource.AnyKind, delivery resource.Secret) store.AuditEntry {
	return store.AuditEntry{Actor: callerOf(r).actor, Event: accessEvents[delivery.Form],
		Mode: envOf(r).Mode, Kind: kind.About().Slug, ResourceID: idOf(r), Subject: delivery.Subject,
		Detail: strings.TrimSpace(chi.URLParam(r, "action") + " " + delivery.Given)}
}

func (s *Server) reveal(w http.ResponseWriter, r *http.Request, kind resource.AnyKind, delivery resource.Secret) error {
	env, info, inPanel := envOf(r), kind.About(), fragment(r) == panelFragment
	subject := env.RefURL(display.Ref{Kind: info.Slug, ID: idOf(r)})
	frame := views.Frame{Title: i18n.M(delivery.Title), Section: info.Slug,
		Crumbs: []views.Crumb{env.KindCrumb(info), {Title: i18n.Raw(delivery.Subject), URL: subject}}}
	if delivery.Question != nil {
		return s.page(w, r, http.StatusOK, frame,
			views.QuestionPanel(subject+"/"+chi.URLParam(r, "action"), delivery, inPanel))
	}
	return s.page(w, r, http.StatusOK, frame, views.RevealPanel(delivery, inPanel))
}

// download streams a file.
func (s *Server) download(w http.ResponseWriter, r *http.Request, file resource.Secret) {
	attach(w, file.FileName)
	w.Header().Set("Content-Type", file.MediaType)
	w.Header().Set("X-Accel-Buffering", "no")
	if file.Size >= 0 {
		w.Header().Set("Content-Length", strconv.FormatInt(file.Size, 10))
	}
	if _, err := file.Body.WriteTo(w); err != nil {
		s.abortDownload(w, r, err)
	}
}

// abortDownload breaks the connection, so that the browser shows a failure instead of a short file. It does not return.
func (s *Server) abortDownload(w http.ResponseWriter, r *http.Request, cause error) {
	s.log(r).Warn("a download was cut short", "error", cause)
	_ = http.NewResponseController(w).Flush() // so that the browser has begun the download that it then fails
	panic(http.ErrAbortHandler)
}

func open(w http.ResponseWriter, link string) error {
	address, err := url.Parse(link)
	if err != nil || address.Scheme != "http" && address.Scheme != "https" {
		return refuse(http.StatusBadGateway, "The controller gave no usable link.")
	}
	w.Header().Set("Location", address.String())
	w.WriteHeader(http.StatusSeeOther)
	return nil
}

// attach names a download. The name comes from users, so it is kept to what is safe in a header and on a disk.
func attach(w http.ResponseWriter, name string) {
	name = strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("._-", r) {
			return r
		}
		return '_'
	}, strings.TrimLeft(name, "."))
	w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": name}))
}
