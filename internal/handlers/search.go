package handlers

import (
	"net/http"
	"slices"

	"decort-console/internal/decort"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
	"decort-console/internal/views"
)

// search fails only if every kind does.
func (s *Server) search(r *http.Request) (text string, found []resource.Hits, err error) {
	p, err := parseListParams(r.URL.Query())
	if err != nil || p.text == "" {
		return "", nil, err
	}
	found = s.Kinds.Search(r.Context(), s.client(r), p.text)
	if len(found) > 0 && !slices.ContainsFunc(found, func(h resource.Hits) bool { return h.Err == nil }) {
		return p.text, nil, found[0].Err
	}
	return p.text, found, nil
}

func (s *Server) searchPage(w http.ResponseWriter, r *http.Request) error {
	text, found, err := s.search(r)
	if err != nil {
		return err
	}
	var blocks []resource.Block
	for _, hits := range found {
		info := hits.Kind.About()
		block := resource.Block{Title: info.Title, Total: hits.Total}
		if hits.Err != nil {
			block.Failure, _ = plan.Explain(hits.Err)
		} else if len(hits.Items) == 0 {
			continue
		} else {
			block.Table = resource.TableOf(hits.Kind, envOf(r).Mode, hits.Listing)
			block.Related = &resource.Related{Kind: info.Slug, Query: decort.Query{Name: text}}
		}
		blocks = append(blocks, block)
	}
	return s.page(w, r, http.StatusOK, views.Frame{Title: i18n.M("Search")}, views.SearchPage(text, blocks))
}

type searchHit struct {
	Kind string `json:"kind"`
	// ID has the type that it has in the kind's own JSON.
	ID   any    `json:"id"`
	Name string `json:"name"`
}

func (s *Server) searchJSON(w http.ResponseWriter, r *http.Request) error {
	_, found, err := s.search(r)
	if err != nil {
		return err
	}
	reply := struct {
		Items []searchHit `json:"items"`
		// Failed lists the kinds that could not be asked.
		Failed []string `json:"failed,omitempty"`
	}{Items: []searchHit{}}
	for _, hits := range found {
		if hits.Err != nil {
			reply.Failed = append(reply.Failed, hits.Kind.About().Slug)
		}
		for _, item := range hits.Items {
			object := item.Record.Identity()
			hit := searchHit{Kind: item.Row.Ref.Kind, ID: object.ID, Name: object.Name}
			if object.Key() != item.Record.Key() {
				hit.ID = item.Record.Key()
			}
			reply.Items = append(reply.Items, hit)
		}
	}
	return writeJSON(w, http.StatusOK, reply)
}
