package handlers

import (
	"maps"
	"net/http"

	"decort-console/internal/form"
	"decort-console/internal/i18n"
)

// fillFromResource gives a create form the settings of a resource that exists. It returns what to tell the caller.
// What can no longer be had stays in its field, which then refuses it.
func (s *Server) fillFromResource(r *http.Request, sub *submission, id string) (notice i18n.Message, err error) {
	if sub.ID != "" || sub.Bulk {
		return notice, errNoPage
	}
	prefill, err := sub.kind.SimilarTo(r.Context(), s.client(r), id)
	if err != nil {
		return notice, err
	}
	maps.Copy(sub.Input, prefill.Input)
	p, err := s.preview(r, sub)
	if err != nil {
		return notice, err
	}
	notice = i18n.M("This is filled in from %s.", prefill.Original)
	if refused := refusedLabels(p.Form); !refused.IsZero() {
		notice = i18n.Sentences(notice, i18n.M("These cannot stay as they are: %s.", refused))
	}
	if !prefill.LeftOut.IsZero() {
		notice = i18n.Sentences(notice, i18n.M("Not copied: %s.", prefill.LeftOut))
	}
	return notice, nil
}

func refusedLabels(f *form.Form) (labels i18n.Message) {
	for _, field := range f.Fields() {
		if !field.Error.IsZero() && field.Value() != "" {
			labels = i18n.AndAlso(labels, i18n.M(field.Label))
		}
	}
	return labels
}
