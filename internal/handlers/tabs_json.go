package handlers

import (
	"net/http"
	"slices"

	"github.com/go-chi/chi/v5"

	"decort-console/internal/display"
	"decort-console/internal/form"
	"decort-console/internal/resource"
	"decort-console/internal/views"
)

// This file gives a script what a resource's page has besides its record. It loads all that as the page does.

// tabsJSON is the head of a resource's page.
type tabsJSON struct {
	Facts []factJSON    `json:"facts"`
	Tabs  []headingJSON `json:"tabs"`
}

type tabJSON struct {
	Panels []panelJSON `json:"panels"`
}

func (s *Server) tabRoutes(r chi.Router, resource string) {
	r.Get(resource+"/tabs", s.withKind(s.listTabs))
	r.Get(resource+"/tabs/{tab}", s.withKind(s.sendTab))
	r.Get(resource+"/"+views.UsedBySlug, s.withKind(s.usedByJSON))
}

func (s *Server) listTabs(w http.ResponseWriter, r *http.Request, kind resource.AnyKind) error {
	detail, err := kind.Detail(r.Context(), s.client(r), idOf(r), "")
	if err != nil {
		return err
	}
	words := contentWriter{envOf(r)}
	facts := slices.DeleteFunc(detail.Facts, func(f display.Fact) bool { return f.Value.IsZero() })
	return writeJSON(w, http.StatusOK, tabsJSON{Facts: each(facts, words.fact), Tabs: each(detail.Tabs, words.heading)})
}

// sendTab fails only if every panel does.
func (s *Server) sendTab(w http.ResponseWriter, r *http.Request, kind resource.AnyKind) error {
	client, tab := s.client(r).Remembering(), chi.URLParam(r, "tab")
	detail, err := kind.Detail(r.Context(), client, idOf(r), tab)
	if err != nil {
		return err
	}
	if detail.Tab != tab {
		return errNoPage
	}
	blocks := s.Kinds.LoadRelated(r.Context(), client, detail.Blocks, display.InFiles)
	if len(blocks) > 0 && !slices.ContainsFunc(blocks, func(b display.Block) bool { return b.Err == nil }) {
		return blocks[0].Err
	}
	if err := s.userGone(r); err != nil {
		return err
	}
	return writeJSON(w, http.StatusOK, tabJSON{Panels: each(blocks, func(block display.Block) panelJSON {
		panel := contentWriter{envOf(r)}.panel(block)
		if block.Err != nil {
			panel.Error = new(problemOf(r, s.refusalFor(r, block.Err), block.Err))
		}
		return panel
	})})
}

func (s *Server) usedByJSON(w http.ResponseWriter, r *http.Request, kind resource.AnyKind) error {
	client := s.client(r).Remembering()
	item, err := kind.Get(r.Context(), client, idOf(r))
	if err != nil {
		return err
	}
	return sendPanel(w, r, s.Users.Load(r.Context(), client, item.Record))
}

// describeOrAnswer serves the fields of an action, an export, or a secret access that asks a question, such as a
// guest's log.
func (s *Server) describeOrAnswer(w http.ResponseWriter, r *http.Request, kind resource.AnyKind) error {
	slug := chi.URLParam(r, "action")
	if kind.HasExport(envOf(r).Mode, slug) {
		return s.formOrSecret(w, r, kind)
	}
	question := kind.QuestionOf(envOf(r).Mode, slug)
	if question == nil {
		return s.describeJSON(w, r, kind)
	}
	heed(r, question.Name)
	delivery, err := kind.Fetch(r.Context(), s.client(r), idOf(r), slug, r.URL.Query())
	if err != nil {
		return err
	}
	if delivery.Given == "" {
		return form.Invalid(question.Name, "This is required.")
	}
	if err := s.auditAccess(r, kind, delivery); err != nil {
		return err
	}
	delivery.Answer.Title = delivery.Title
	return sendPanel(w, r, delivery.Answer)
}

func sendPanel(w http.ResponseWriter, r *http.Request, block display.Block) error {
	if block.Err != nil {
		return block.Err
	}
	return writeJSON(w, http.StatusOK, contentWriter{envOf(r)}.panel(block))
}
