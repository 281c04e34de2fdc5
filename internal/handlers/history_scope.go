package handlers

import (
	"cmp"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"decort-console/internal/decort"
	"decort-console/internal/form"
	"decort-console/internal/history"
	"decort-console/internal/i18n"
	"decort-console/internal/store"
)

// This file reads which accounts and which time a request for history is about.

const accountsAskedAtOnce = 8

// A scope is the part of history that is asked for, and that the caller may see.
type scope struct {
	// accounts is nil for the whole platform. group is 0 unless it is about one.
	accounts store.Accounts
	group    decort.ID
	// holders are those of all the accounts that the caller may see.
	holders []history.Holder
	// readable are a tenant's accounts, as they are now.
	readable []decort.Account
}

func (s *Server) scopeOf(r *http.Request) (sc scope, err error) {
	if envOf(r).Mode != decort.Admin {
		if sc.readable, err = s.readableAccounts(r); err != nil {
			return sc, err
		}
		sc.accounts = store.Accounts{}
		for _, account := range sc.readable {
			sc.accounts = append(sc.accounts, account.ID)
		}
	}
	if sc.holders, err = s.Store.Holders(r.Context(), sc.accounts); err != nil {
		return sc, err
	}
	i18n.SortByText(sc.holders, func(h history.Holder) string { return h.Name })
	for _, param := range []string{"account", "group"} {
		heed(r, param)
		if named := strings.TrimSpace(r.URL.Query().Get(param)); named != "" {
			if err := sc.narrow(param, named); err != nil {
				return sc, err
			}
		}
	}
	return sc, nil
}

// readableAccounts asks the controller about each, as its list has those too in which the caller has only a group.
func (s *Server) readableAccounts(r *http.Request) ([]decort.Account, error) {
	client := s.client(r)
	listed, err := client.Accounts(r.Context(), decort.Query{})
	var reads errgroup.Group
	reads.SetLimit(accountsAskedAtOnce)
	for i, account := range listed.Items {
		reads.Go(func() (err error) {
			listed.Items[i], err = client.Account(r.Context(), account.ID)
			return decort.UnlessHidden(err)
		})
	}
	err = cmp.Or(reads.Wait(), err)
	return slices.DeleteFunc(listed.Items, func(a decort.Account) bool { return a.ID == 0 }), err
}

// narrow takes an ID, or a name that only one has. An ID need not have been sampled yet.
func (sc *scope) narrow(param, named string) error {
	ofGroup := param == "group"
	found := slices.DeleteFunc(slices.Clone(sc.holders), func(h history.Holder) bool {
		isIt := cmp.Or(h.GroupID, h.AccountID).String() == named || strings.EqualFold(h.Name, named)
		return !isIt || (h.GroupID != 0) != ofGroup || !sc.has(h.AccountID)
	})
	number, _ := strconv.Atoi(named)
	id := decort.ID(number)
	switch {
	case len(found) > 1:
		return form.Invalid(param, "More than one is named %s. Give its ID.", named)
	case len(found) == 1:
		sc.accounts, sc.group = store.Accounts{found[0].AccountID}, found[0].GroupID
	case id > 0 && ofGroup:
		sc.group = id
	case id > 0 && sc.has(id):
		sc.accounts = store.Accounts{id}
	case id > 0:
		return refuse(http.StatusForbidden, "Its history is for those who may read the whole account.")
	default:
		return form.Invalid(param, "%s was not found, or you have no access to it.", named)
	}
	return nil
}

func (sc *scope) has(account decort.ID) bool {
	return sc.accounts == nil || slices.Contains(sc.accounts, account)
}

// accountOptions are for a page's filter.
func (sc *scope) accountOptions() (options []form.Option) {
	for _, h := range sc.holders {
		if h.GroupID == 0 {
			options = append(options, form.Option{Value: h.AccountID.String(), Label: i18n.Raw(h.Name)})
		}
	}
	return options
}

// groupName is empty unless the scope is a group that has been sampled.
func (sc *scope) groupName() string {
	i := slices.IndexFunc(sc.holders, func(h history.Holder) bool { return h.GroupID == sc.group })
	if sc.group == 0 || i < 0 {
		return ""
	}
	return sc.holders[i].Name
}

// declarePeriod leaves an end that is not given as zero. Both days count, as in the audit log.
func declarePeriod(f *form.Form, into *history.Period, zone *time.Location) {
	declareEnd(f, &into.From, "from", "From", zone, 0)
	declareEnd(f, &into.To, "to", "To", zone, 1).Must(func(to time.Time) bool { return to.After(into.From) },
		"It ends before it begins.")
}

func declareEnd(
	f *form.Form, into *time.Time, name string, label i18n.Key, zone *time.Location, daysLater int,
) *form.Input[time.Time] {
	return form.Declare(f, into, name, label, form.TextBox, func(text string) (time.Time, error) {
		// A + that was not escaped in the address has become a space.
		if at, err := time.Parse(time.RFC3339, strings.Replace(strings.ToUpper(text), " ", "+", 1)); err == nil {
			return at.In(zone), nil
		}
		day, err := form.ParseDate(text)
		return history.StartOfDay(day.Year(), day.Month(), day.Day()+daysLater, zone), err
	}, func(at time.Time) string { return at.Format(time.RFC3339) }).Optional().Check(inKnownYears)
}

// declareMonth takes 2026-03 and 03.2026, and by default the month of a moment.
func declareMonth(f *form.Form, into *history.Period, now time.Time) {
	form.Declare(f, into, "month", "Month", form.TextBox, func(text string) (history.Period, error) {
		for _, layout := range []string{"2006-1", "1.2006"} {
			if month, err := time.Parse(layout, text); err == nil {
				return history.MonthOf(history.StartOfDay(month.Year(), month.Month(), 1, now.Location())), nil
			}
		}
		return history.Period{}, i18n.M("Use a month such as 2026-03.")
	}, func(month history.Period) string { return month.From.Format("2006-01") }).Default(history.MonthOf(now)).
		Check(func(month history.Period) error { return inKnownYears(month.From) })
}

func inKnownYears(at time.Time) error {
	const first, last = 1969, 2200
	if at.Year() < first || at.Year() > last {
		return i18n.M("Use a year from %s to %s.", first, last)
	}
	return nil
}
