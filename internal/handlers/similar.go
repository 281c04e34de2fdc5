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
	if refused := refusedLabels(p.Form); len(refused) > 0 {
		notice = i18n.Sentences(notice, i18n.M("These cannot stay as they are: %s.", withCommas(refused)))
	}
	if len(prefill.LeftOut) > 0 {
		notice = i18n.Sentences(notice, i18n.M("Not copied: %s.", withCommas(prefill.LeftOut)))
	}
	return notice, nil
}

func refusedLabels(f *form.Form) (labels []i18n.Message) {
	for _, field := range f.Fields() {
		if !field.Error.IsZero() && field.Value() != "" {
			labels = append(labels, i18n.M(field.Label))
		}
	}
	return labels
}

func withCommas(items []i18n.Message) i18n.Message {
	joined := items[0]
	for _, item := range items[1:] {
		joined = i18n.M("%s, %s", joined, item)
	}
	return joined
}
