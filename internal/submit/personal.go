package submit

import (
	"context"
	"slices"

	"decort-console/internal/decort"
	"decort-console/internal/saved"
	"decort-console/internal/store"
)

// personal tells a draft what is kept of one user.
type personal struct {
	store *store.Store
	user  string
}

func (p personal) LastPicked(ctx context.Context, mode decort.Mode, field string) (string, error) {
	jobs, err := p.store.Jobs(ctx, store.JobFilter{Owner: p.user, NoChildren: true}, jobsSearched, 0)
	for _, j := range jobs {
		if j.Action != "create" || j.Mode != mode || j.Input == nil {
			continue
		}
		for _, value := range slices.Backward(j.Input.Values[field]) {
			if value != "" {
				return value, nil
			}
		}
	}
	return "", err
}

func (p personal) Saved(ctx context.Context) ([]saved.Item, error) { return p.store.Saved(ctx, p.user) }

func (p personal) SavedContent(ctx context.Context, id string) (string, error) {
	return p.store.SavedContent(ctx, p.user, id)
}
