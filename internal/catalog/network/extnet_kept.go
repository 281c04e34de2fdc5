package network

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"decort-console/internal/catalog/kinds"
	"decort-console/internal/catalog/state"
	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/form"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
)

// This file has the addresses of an external network that are kept for an account.

const (
	reservationReadsAtOnce = 8
	mostKept               = 255 // the platform's limit for one account in one network
)

var (
	keptPanel = resource.Panel[decort.Extnet]{Title: "Kept for an account",
		Actions: []string{"reserve"}, Load: loadKept}
	keptActions = []resource.Operation[decort.Extnet]{keepAddresses, releaseKept}
)

// loadKept has to ask for each account by itself.
// An admin sees them all, so only those that the network names are asked.
func loadKept(ctx context.Context, c *decort.Client, e decort.Extnet) (display.Content, error) {
	if c.Version() < decort.V42 {
		return display.Content{Note: i18n.M("This needs platform API %s or later.", decort.V42)}, nil
	}
	present := map[decort.ID]bool{}
	for _, r := range slices.Concat(e.Reservations, e.Excluded) {
		present[r.AccountID] = true
	}
	holders, err := decort.All(ctx, c, (*decort.Client).Accounts, decort.Query{}, func(a decort.Account) bool {
		return c.Mode() == decort.User || present[a.ID]
	})
	if err != nil {
		return display.Content{}, err
	}
	reserved := make([][]decort.Reservation, len(holders))
	var reads errgroup.Group
	reads.SetLimit(reservationReadsAtOnce)
	var names vmNames
	reads.Go(func() error {
		attached, err := c.ExtnetVMs(ctx, e)
		names = namesOf(attached)
		return decort.UnlessHidden(err)
	})
	for i, account := range holders {
		reads.Go(func() (err error) {
			reserved[i], err = c.ReservedIPs(ctx, decort.Holding{ExtnetID: e.ID, AccountID: account.ID})
			return err
		})
	}
	err = reads.Wait()
	content := display.Content{Table: display.NewTable("No address is kept for an account.", "Address",
		"Account", "Held by")}
	for i, account := range holders {
		for _, r := range reserved[i] {
			holder := names.link(r.VMID)
			if holder.IsZero() && inUse(r) {
				holder = display.Say("In use")
			}
			content.Table.Add(display.Mono(r.IP), display.Link(kinds.Account, account.ID, account.Name), holder).
				Offer(url.Values{"account": {account.Key()}, "ips": {r.IP}}, "release")
		}
	}
	content.Table.Rows = firstRows(&content, content.Table.Rows)
	return content, err
}

func inUse(r decort.Reservation) bool { return r.VMID > 0 || r.Type == decort.ReservedVIP }

type keptInput struct {
	account decort.Account
	// held is what the account has now, and total how many it is to have.
	held  []decort.Reservation
	named []string
	total int
}

func (in keptInput) holding(e decort.Extnet) decort.Holding {
	return decort.Holding{ExtnetID: e.ID, AccountID: in.account.ID}
}

// added are the named addresses that the account does not have yet.
func (in keptInput) added() []string {
	return slices.DeleteFunc(slices.Clone(in.named), func(ip string) bool { return decort.HasIP(in.held, ip) })
}

// surplus chooses what to give up so as to come down to the total.
// It spares the named, and takes the idle and the last first.
func (in keptInput) surplus() (ips []string) {
	var idle, used []string
	for _, r := range slices.Backward(in.held) {
		switch {
		case slices.Contains(in.named, r.IP):
		case inUse(r):
			used = append(used, r.IP)
		default:
			idle = append(idle, r.IP)
		}
	}
	return slices.Concat(idle, used)[:max(len(in.held)+len(in.added())-in.total, 0)]
}

func holderField(f *resource.Form, e decort.Extnet, in *keptInput) {
	if field := resource.Pick(f, &in.account, "account", "Account", kinds.AccountSource,
		resource.Scope[decort.Account]{}); field.OK() {
		in.held = resource.Load(f, (*decort.Client).ReservedIPs, in.holding(e))
		field.Hint("It has %s {address|addresses} kept now.", len(in.held))
	}
}

// keepAddresses says what an account is to have, and sends the difference: it releases first and then adds.
var keepAddresses = resource.Action[decort.Extnet, keptInput]{
	Slug: "reserve", Title: "Keep addresses for an account", Since: decort.V42, Blocked: state.Unusable[decort.Extnet],
	Form: func(f *resource.Form, e decort.Extnet, in *keptInput) {
		holderField(f, e, in)
		m := addressesOf(e)
		addressesField(f, &in.named, "ips", "Particular addresses", e.CIDR, func(text string) error {
			if ip, _ := decort.ParseIPv4(text); !decort.HasIP(in.held, text) &&
				m.Tally(decort.IPRange{First: ip, Last: ip})[display.Free] == 0 {
				return i18n.M("%s is taken already.", text)
			}
			return nil
		}).Optional().Must(func(ips []string) bool { return len(ips) <= mostKept }, "Give at most %s items.", mostKept)
		f.Int(&in.total, "count", "How many it is to have in all").Optional().Range(max(len(in.named), 1), mostKept).
			Hint("This includes the addresses above; the platform picks the rest. Empty adds only those above.")
		in.total = cmp.Or(in.total, len(in.held)+len(in.added()))
	},
	Plan: planKeep,
}

func planKeep(p *plan.Plan, e decort.Extnet, in keptInput) error {
	added, surplus := in.added(), in.surplus()
	others := max(in.total-len(in.held)-len(added), 0)
	switch {
	case in.total > mostKept && len(added) > 0:
		return form.Invalid("ips", "An account can have at most %s addresses kept in one network.", mostKept)
	case e.FreeIPs != nil && others > 0 && len(added)+others > *e.FreeIPs:
		return form.Invalid("count", "This needs %s more {address|addresses}, and the network has only %s free.",
			len(added)+others, *e.FreeIPs)
	}
	if !e.OpenTo(in.account.ID) {
		p.Warn("%s has no access to this network, so it cannot use the addresses yet.", in.account.Name)
	}
	if slices.ContainsFunc(e.Reservations, func(r decort.Reservation) bool {
		return r.AccountID == in.account.ID && reservedFor(r) == display.KeptForAccount && !decort.HasIP(in.held, r.IP)
	}) {
		p.Warn("The platform's list of what is kept for %s looks short, so it may end up with more than you ask for.",
			in.account.Name)
	}
	if len(surplus) > 0 {
		planRelease(p, e, in, surplus)
	}
	h := in.holding(e)
	if len(added)+others > 0 {
		p.Add(plan.Do(i18n.M("Keep more addresses for %s: %s", in.account.Name, len(added)+others),
			h.Add(added, others), h.Has(added, in.total)).WithReadBack().
			Set("Particular addresses", i18n.Raw(strings.Join(added, ", "))).
			Change("In all", i18n.Raw(len(in.held)), i18n.Raw(in.total)))
		if len(surplus) > 0 {
			p.Add(plan.Do(i18n.M("Keep %s again", strings.Join(surplus, ", ")), h.Add(surplus, 0), h.Has(surplus, 0)).
				WithReadBack().Run(plan.OnFailure))
		}
	}
	return nil
}

func planRelease(p *plan.Plan, e decort.Extnet, in keptInput, ips []string) {
	for _, r := range in.held {
		if inUse(r) && slices.Contains(ips, r.IP) {
			p.Warn("%s is in use. Once its holder lets go of it, any account may get it.", r.IP)
		}
	}
	h := in.holding(e)
	p.Add(plan.Do(i18n.M("Stop keeping %s for %s", strings.Join(ips, ", "), in.account.Name), h.Release(ips),
		h.Lacks(ips)).WithReadBack().With(plan.Removal))
}

var releaseKept = resource.Action[decort.Extnet, keptInput]{
	Slug: "release", Title: "Release address", Since: decort.V42, Place: display.InPanel, Danger: true,
	Blocked: state.Unsettled[decort.Extnet],
	Form: func(f *resource.Form, e decort.Extnet, in *keptInput) {
		holderField(f, e, in)
		addressesField(f, &in.named, "ips", "Addresses", e.CIDR, func(ip string) error {
			if in.account.ID != 0 && !decort.HasIP(in.held, ip) {
				return i18n.M("%s is not kept for %s.", ip, in.account.Name)
			}
			return nil
		})
	},
	Plan: func(p *plan.Plan, e decort.Extnet, in keptInput) error {
		if len(in.named) > 0 {
			planRelease(p, e, in, in.named)
		}
		return nil
	},
}
