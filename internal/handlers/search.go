package handlers

import (
	"encoding/json"
	"net/http"
	"slices"
	"time"

	"github.com/a-h/templ"

	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
	"decort-console/internal/views"
)

// stragglerWait is how long a whole answer waits for the other kinds once the first has answered,
// and with it those that read their whole list.
const stragglerWait = 3 * time.Second

// askKinds begins a search. A kind whose whole list must be read is read anew, as the others are.
func (s *Server) askKinds(r *http.Request, text string) (<-chan resource.Hits, resource.Registry) {
	params := listParams{text: text, page: 1, size: resource.SearchHits, refresh: true}
	return s.Kinds.Search(r.Context(), s.client(r), text, func(kind resource.AnyKind) (resource.Listing, error) {
		return s.readList(r, listRequest{listParams: params, kind: kind})
	})
}

// unanswered is a search's result before any kind has answered, in the sidebar's order.
func unanswered(asked resource.Registry) (found []resource.Hits) {
	for _, kind := range asked {
		found = append(found, resource.Hits{Kind: kind, Err: decort.ErrTimeout})
	}
	return found
}

// opened is the place of the kind whose first hit Enter opens: the first with an exact one. It is -1 if there is none,
// if that has namesakes, or if a kind before it has not answered: what is opened never depends on which is quicker.
func opened(found []resource.Hits) int {
	first := slices.IndexFunc(found, func(h resource.Hits) bool { return h.Exact || h.Err != nil })
	if first < 0 || found[first].Err != nil || found[first].Ambiguous {
		return -1
	}
	return first
}

// gatherHits gives the kinds' answers in the sidebar's order. With toOpen, it ends once it knows what to open.
func (s *Server) gatherHits(r *http.Request, text string, toOpen bool) []resource.Hits {
	answers, asked := s.askKinds(r, text)
	found := unanswered(asked)
	scanning := slices.DeleteFunc(slices.Clone(asked), func(k resource.AnyKind) bool { return !k.ScansFor(text) })
	var enough <-chan time.Time
	for range asked {
		select {
		case hits := <-answers:
			found[slices.Index(asked, hits.Kind)] = hits
			scanning = slices.DeleteFunc(scanning, func(k resource.AnyKind) bool { return k == hits.Kind })
		case <-enough:
			return found
		}
		if toOpen && opened(found) >= 0 {
			break
		}
		if enough == nil && len(scanning) == 0 {
			enough = time.After(stragglerWait)
		}
	}
	return found
}

// search is gatherHits for the request's text. It fails only if every kind does.
func (s *Server) search(r *http.Request, toOpen bool) (text string, found []resource.Hits, err error) {
	p, err := parseListParams(r.URL.Query())
	if err != nil || p.text == "" {
		return "", nil, err
	}
	found = s.gatherHits(r, p.text, toOpen)
	return p.text, found, failureOfAll(found)
}

func failureOfAll(found []resource.Hits) error {
	if len(found) == 0 || slices.ContainsFunc(found, func(h resource.Hits) bool { return h.Err == nil }) {
		return nil
	}
	return found[0].Err
}

func exactFirst(found []resource.Hits) []resource.Hits {
	exact := slices.DeleteFunc(slices.Clone(found), func(h resource.Hits) bool { return !h.Exact })
	return append(exact, slices.DeleteFunc(slices.Clone(found), func(h resource.Hits) bool { return h.Exact })...)
}

func (s *Server) searchPage(w http.ResponseWriter, r *http.Request) error {
	if fragment(r) == paletteFragment {
		return s.streamSearch(w, r)
	}
	toOpen := r.URL.Query().Has("open")
	text, found, err := s.search(r, toOpen)
	if err != nil {
		return err
	}
	if first := opened(found); toOpen && first >= 0 {
		http.Redirect(w, r, envOf(r).RefURL(found[first].Items[0].Row.Ref), http.StatusSeeOther)
		return nil
	}
	var blocks []display.Block
	for _, hits := range exactFirst(found) {
		info := hits.Kind.About()
		block := display.Block{Title: info.Title, Total: hits.Total}
		if hits.Err != nil {
			block.Failure, _ = plan.Explain(hits.Err)
		} else if len(hits.Items) == 0 {
			continue
		} else {
			if err := s.markProtected(r, hits.Kind, hits.Items); err != nil {
				return err
			}
			block.Table = resource.TableOf(hits.Kind, envOf(r).Mode, hits.Listing, display.OnPages)
			block.Related = &display.Related{Kind: info.Slug, Query: decort.Query{Name: text}}
		}
		blocks = append(blocks, block)
	}
	return s.page(w, r, http.StatusOK, views.Frame{Title: i18n.M("Search")}, views.SearchPage(text, blocks))
}

// streamSearch sends each kind's hits to the search box as they come, and then the kinds that failed.
// Like search, it fails only if every kind does.
func (s *Server) streamSearch(w http.ResponseWriter, r *http.Request) error {
	p, err := parseListParams(r.URL.Query())
	if err != nil || p.text == "" {
		return err
	}
	w.Header().Set("Content-Type", "application/x-ndjson")
	w.Header().Set("X-Accel-Buffering", "no")
	answers, asked := s.askKinds(r, p.text)
	found := unanswered(asked)
	for range asked {
		hits := <-answers
		place := slices.Index(asked, hits.Kind)
		found[place] = hits
		if hits.Err != nil || len(hits.Items) == 0 {
			continue
		}
		if err := sendHits(w, r, found, place); err != nil {
			return err
		}
	}
	if err := failureOfAll(found); err != nil {
		return err
	}
	for place, hits := range found {
		if hits.Err == nil {
			continue
		}
		if err := sendHits(w, r, found, place); err != nil {
			return err
		}
	}
	return nil
}

// sendHits writes a line with the HTML of one kind's hits as a JSON string.
func sendHits(w http.ResponseWriter, r *http.Request, found []resource.Hits, place int) error {
	rank := place + 1
	if found[place].Exact {
		rank = place - len(found)
	}
	html, err := templ.ToGoHTML(r.Context(), views.PaletteHits(found[place], rank, opened(found) == place))
	if err != nil {
		return err
	}
	// These fail only if the person has typed on, which also ends the other kinds' calls.
	_ = json.NewEncoder(w).Encode(html)
	_ = http.NewResponseController(w).Flush()
	return nil
}

// A hitJSON is a resource of any kind.
type hitJSON struct {
	Kind string `json:"kind"`
	// ID has the type that it has in the kind's own JSON.
	ID        any       `json:"id"`
	Name      string    `json:"name"`
	Account   string    `json:"account,omitempty"`
	Group     string    `json:"group,omitempty"`
	DeletedBy string    `json:"deleted_by,omitempty"`
	DeletedAt time.Time `json:"deleted_at,omitzero"`
}

type foundJSON struct {
	listOf[hitJSON]
	// Failed lists the kinds that could not be asked.
	Failed []string `json:"failed,omitempty"`
}

func hitOf(item resource.Item) hitJSON {
	object := item.Record.Identity()
	hit := hitJSON{Kind: item.Row.Ref.Kind, ID: object.ID, Name: object.Name}
	if object.Key() != item.Record.Key() {
		hit.ID = item.Record.Key()
	}
	if owned, ok := item.Record.(interface{ OwnedBy() decort.Owner }); ok {
		hit.Account, hit.Group = owned.OwnedBy().AccountName, owned.OwnedBy().GroupName
	}
	if object.Status.Gone() {
		hit.DeletedBy, hit.DeletedAt = object.DeletedBy, object.DeletedAt.Time()
	}
	return hit
}

func (s *Server) searchJSON(w http.ResponseWriter, r *http.Request) error {
	heed(r, "q")
	_, found, err := s.search(r, false)
	if err != nil {
		return err
	}
	reply := foundJSON{listOf: listOf[hitJSON]{Items: []hitJSON{}}}
	for _, hits := range exactFirst(found) {
		if hits.Err != nil {
			reply.Failed = append(reply.Failed, hits.Kind.About().Slug)
		}
		for _, item := range hits.Items {
			reply.Items, reply.Total = append(reply.Items, hitOf(item)), reply.Total+1
		}
	}
	return writeJSON(w, http.StatusOK, reply)
}
