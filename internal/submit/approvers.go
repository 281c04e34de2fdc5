package submit

import (
	"context"
	"slices"
	"strconv"

	"decort-console/internal/decort"
	"decort-console/internal/job"
	"decort-console/internal/plan"
)

// approversOf lists whom to tell of a job's request: those whom the access lists of all its accounts name as
// administrators. It is empty if a list cannot be read, as the request stands without them.
func (s *Service) approversOf(ctx context.Context, actor Actor, j *job.Job) (users []string) {
	client := s.Controller.Client(j.Mode, actor.Tokens).As(actor.User)
	for i, account := range j.Approval.Accounts {
		_, key := plan.SplitResource(account)
		id, err := strconv.Atoi(key)
		if err != nil { // the platform's own
			return nil
		}
		access, err := decort.AccountGuard.Read(client, ctx, decort.ID(id))
		if err != nil {
			return nil
		}
		var inAll []string
		for _, grant := range access.Own {
			if grant.Right == decort.AdminRight && grant.Type != "G" && (i == 0 || slices.Contains(users, grant.User)) {
				inAll = append(inAll, grant.User)
			}
		}
		users = inAll
	}
	return users
}
