package collector

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"decort-console/internal/catalog/quota"
	"decort-console/internal/decort"
	"decort-console/internal/history"
	"decort-console/internal/i18n"
	"decort-console/internal/store"
)

// A sample is the use of all accounts and groups, as it is being put together.
type sample struct {
	period     history.Period
	ofAccounts []decort.AccountUse
	hourly     history.Usage
	// former are the holders as they are stored, by their two IDs.
	former  map[[2]decort.ID]history.Holder
	changed []history.Holder
}

func (p *pass) sampleUse(ctx context.Context, at time.Time) error {
	stored, err := p.Store.Holders(ctx, nil)
	if err != nil {
		return err
	}
	s := sample{former: map[[2]decort.ID]history.Holder{}}
	for _, h := range stored {
		s.former[[2]decort.ID{h.AccountID, h.GroupID}] = h
	}
	if period, ok := p.turn.SampledBy(at, p.Every); ok {
		s.period = period
	}
	if err := p.readUse(ctx, &s); err != nil {
		return err
	}
	p.turn.SampledAt = at
	if err := p.turn.AddUsage(ctx, s.period, s.hourly, s.changed); err != nil {
		return err
	}
	return p.warnOfQuotas(ctx, s.ofAccounts)
}

func (p *pass) readUse(ctx context.Context, s *sample) (err error) {
	if s.ofAccounts, err = p.client.AccountUses(ctx); err != nil {
		return err
	}
	ofGroups, err := p.client.GroupQuotaUses(ctx)
	if err != nil {
		return err
	}
	if len(s.ofAccounts) == 0 && len(p.accounts) > 0 || len(ofGroups) == 0 && len(p.groups) > 0 {
		return i18n.M("The controller gave an empty list of what is used.")
	}
	var platform history.AccountUse
	s.hourly = history.Usage{}
	for _, use := range s.ofAccounts {
		amounts := s.measure(history.Holder{AccountID: use.ID, Name: p.accounts[use.ID].Name}, use.Consumption)
		s.hourly.Add(use.ID, history.AccountUse{Amounts: amounts}, 1)
		platform.Add(amounts, 1)
	}
	platform.Hours = 1
	s.hourly[history.Platform] = platform
	for _, use := range ofGroups {
		if group, listed := p.groups[use.GroupID]; listed {
			amounts := map[decort.ID]history.Amounts{use.GroupID: s.measure(group, use.Consumption)}
			s.hourly.Add(group.AccountID, history.AccountUse{Groups: amounts}, 1)
		}
	}
	return nil
}

// measure spreads the traffic since the last sample over the time since.
func (s *sample) measure(h history.Holder, use decort.Consumption) history.Amounts {
	hourly := history.InOneHour(use)
	former, known := s.former[[2]decort.ID{h.AccountID, h.GroupID}]
	h.Name, h.Traffic = cmp.Or(h.Name, former.Name), use.Held().Traffic
	if known && s.period.Hours() > 0 {
		hourly.Of[history.Traffic] = h.TrafficSince(former) / s.period.Hours()
	}
	if h != former {
		s.changed = append(s.changed, h)
	}
	return hourly
}

// namedInNotice is how many accounts one notice names.
const namedInNotice = 5

// warnOfQuotas makes one notice of all the accounts that have newly come near a limit.
func (p *pass) warnOfQuotas(ctx context.Context, uses []decort.AccountUse) error {
	var near, names []string
	for _, use := range uses {
		account := p.accounts[use.ID]
		if (quota.Quota{Limits: account.Limits, Held: use.Held()}).Fullest().Tone() == "" {
			continue
		}
		near = append(near, account.Key())
		if !slices.Contains(p.turn.QuotaAlarms, account.Key()) {
			names = append(names, account.Name)
		}
	}
	p.turn.QuotaAlarms = near
	if len(names) == 0 {
		return nil
	}
	named := strings.Join(names[:min(len(names), namedInNotice)], ", ")
	return p.turn.Notify(ctx, store.Notice{Topic: store.TopicQuota, Path: "/admin/accounts?sort=-fullest",
		Key:  fmt.Sprintf("quota/%s/%s", p.Now().Format(time.DateOnly), named),
		Text: i18n.M("Accounts that have come near a quota (%s): %s", len(names), named)})
}
