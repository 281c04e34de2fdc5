package decort

import (
	"context"
	"errors"
	"slices"
	"time"
)

// The platform audits every refusal, so what seldom changes is seldom asked.
const (
	// probeEvery is how often a tenant is probed for the admin right.
	probeEvery = time.Hour
	// surveyEvery is how often all the access lists of a likely reader are read.
	surveyEvery = 15 * time.Minute
	// readersAccounts is how many accounts the check of a reader's token shows.
	readersAccounts = 100
)

// Standing is what the controller makes of a token.
type Standing struct {
	// Admin is set if a cheap cloudbroker read succeeds. Rights are per method, so any other may still be refused.
	Admin bool
	// OnlyReads is set if the access lists let the user change no account and no resource group.
	OnlyReads bool
	// ProbedAt is when that cloudbroker read was last made.
	ProbedAt time.Time

	surveyedAt   time.Time
	versionAsked bool
}

// Verify asks the controller whether it accepts a token. ErrForbidden means that it does not know the user.
func (c *Controller) Verify(ctx context.Context, token Token, user string) (Standing, error) {
	return c.Reverify(ctx, token, user, Standing{})
}

// Reverify is Verify for a user whose last standing is known. While that holds, it makes one call, which succeeds.
func (c *Controller) Reverify(ctx context.Context, token Token, user string, last Standing) (Standing, error) {
	found := last
	var err error
	if last.Admin || time.Since(last.ProbedAt) > probeEvery {
		found = Standing{ProbedAt: time.Now(), versionAsked: last.versionAsked}
		found.Admin, err = c.probeAdmin(ctx, token)
	}
	tenant := c.Client(User, token).As(user)
	if err == nil && !found.Admin {
		err = tenant.checkTenant(ctx, &found)
	}
	if err != nil {
		return Standing{}, err
	}
	if !found.versionAsked {
		// A refusal, or a gateway's own page, would only come again.
		err := tenant.probeVersion(ctx)
		found.versionAsked = !Passing(err) || errors.Is(err, ErrGarbled)
	}
	return found, nil
}

func (c *Controller) probeAdmin(ctx context.Context, token Token) (bool, error) {
	// The list of users has at least the caller, so an empty one is not the controller's.
	users := Call{Path: "user/list", form: isListWithRecord}
	_, err := list[struct{}](ctx, c.Client(Admin, token), users, Query{Size: 1})
	// A gateway that forbids cloudbroker to everyone is a policy, and must not keep tenants out.
	if Passing(err) && !blockedByGateway(err) {
		return false, err
	}
	return err == nil, nil
}

// checkTenant checks the token, and brings OnlyReads up to date. A writer's first account mostly tells that.
func (c *Client) checkTenant(ctx context.Context, s *Standing) error {
	size := 1
	if s.OnlyReads {
		size = readersAccounts
	}
	accounts, err := c.firstAccounts(ctx, size)
	switch {
	case err != nil:
		return err
	case len(accounts) == 0 || slices.ContainsFunc(accounts, c.mayWrite):
		s.OnlyReads, s.surveyedAt = false, time.Time{}
	case time.Since(s.surveyedAt) > surveyEvery:
		s.OnlyReads, s.surveyedAt = c.onlyReads(ctx), time.Now()
	}
	return nil
}

// CheckToken makes a cheap read, which fails with ErrUnauthorized if the client's token is dead and cannot be renewed.
func (c *Client) CheckToken(ctx context.Context) error {
	_, err := c.firstAccounts(ctx, 1)
	return err
}

func (c *Client) firstAccounts(ctx context.Context, size int) ([]Account, error) {
	// Anything may answer [], so that vouches for no token.
	accounts := Call{Path: "account/list", form: oneOf(isPageOfRows, isListWithRecord)}
	page, err := list[Account](ctx, c, accounts, Query{Size: size})
	return page.Items, err
}
