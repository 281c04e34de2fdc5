package tenancy

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"decort-console/internal/catalog/kinds"
	"decort-console/internal/catalog/quota"
	"decort-console/internal/catalog/state"
	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/form"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
)

// A quotaSetting is a quota that can be written.
type quotaSetting struct {
	quota.Measure
	field string
	// unit is what a bare number counts, for sizes.
	unit  string
	parse func(string) (int, error)
	slot  func(*decort.Quotas) **int
}

var (
	groupQuotas = []quotaSetting{
		{quota.CPU, "cpu", "", form.ParseInt, func(q *decort.Quotas) **int { return &q.CPU }},
		{quota.RAM, "ram", "MB", form.ParseMB, func(q *decort.Quotas) **int { return &q.RAM }},
		{quota.Disk, "disk", "GB", form.ParseGB, func(q *decort.Quotas) **int { return &q.Disk }},
		{quota.PublicIPs, "public_ips", "", form.ParseInt, func(q *decort.Quotas) **int { return &q.PublicIPs }},
		{quota.Traffic, "traffic", "GB", form.ParseGB, func(q *decort.Quotas) **int { return &q.Traffic }},
	}
	gpuQuota      = quotaSetting{quota.GPUs, "gpus", "", form.ParseInt, func(q *decort.Quotas) **int { return &q.GPUs }}
	accountQuotas = append(slices.Clone(groupQuotas), gpuQuota)

	unlimitedWords = []string{"-1", "∞", "unlimited", "без ограничений"}
)

func limitOf(m quota.Measure, limits *decort.Limits) float64 {
	return quota.Quota{Limits: limits}.Meter(m, 0).Limit
}

func limitValue(m quota.Measure, limit float64) display.Value {
	if limit < 0 {
		return display.Value{Text: i18n.M("unlimited"), Number: math.MaxFloat64}
	}
	return m.Show(limit)
}

// spell words a limit as its field shows it. No limit is an empty field.
func (s quotaSetting) spell(limit float64) string {
	switch {
	case limit < 0:
		return ""
	case s.unit == "MB" && limit == math.Trunc(limit):
		return form.FormatMB(int(limit))
	}
	return strings.TrimSpace(strconv.FormatFloat(limit, 'f', -1, 64) + " " + s.unit)
}

// declare adds the field, and returns the limit to send, or nil if it stays as it was.
// A limit may be fractional, though only whole ones can be written.
func (s quotaSetting) declare(f *resource.Form, was float64) *int {
	var limit float64
	field := form.Declare(f.Form, &limit, s.field, s.Label, form.TextBox, func(text string) (float64, error) {
		switch {
		case text == s.spell(was), text == strconv.FormatFloat(was, 'f', -1, 64): // as the form or the record has it
			return was, nil
		case slices.Contains(unlimitedWords, strings.ToLower(text)):
			return decort.Unlimited, nil
		}
		n, err := s.parse(text)
		if n < 0 {
			err = i18n.M("Use at least %s.", 0)
		}
		return float64(n), err
	}, s.spell).Default(was).Optional().Example("∞").Unit(s.unit)
	if s.unit != "" {
		field.Hint("Such as 64 GB or 2 TB.")
	}
	if !field.OK() {
		limit = decort.Unlimited
	}
	if limit == was {
		return nil
	}
	return new(int(limit))
}

// A quotaInput is the limits that a form changes. was is nil for something new.
type quotaInput struct {
	settings []quotaSetting
	was      *decort.Limits
	to       decort.Quotas
	// held is what is in use, and above the limits of a group's account.
	held  decort.Usage
	above *decort.Limits
}

func (in *quotaInput) declare(f *resource.Form, settings []quotaSetting) {
	in.settings = settings
	for _, s := range settings {
		*s.slot(&in.to) = s.declare(f, limitOf(s.Measure, in.was))
	}
}

// describe shows the changed limits on a step, and warns of those that may not be meant.
func (in quotaInput) describe(p *plan.Plan, step plan.Step) plan.Step {
	for _, s := range in.settings {
		sent := *s.slot(&in.to)
		if sent == nil {
			continue
		}
		limit, before := float64(*sent), i18n.Message{}
		if in.was != nil {
			before = limitValue(s.Measure, limitOf(s.Measure, in.was)).Message()
		}
		step = step.Change(s.Label, before, limitValue(s.Measure, limit).Message())
		switch held, above := s.Of(in.held), limitOf(s.Measure, in.above); {
		case limit == 0 && s.field == gpuQuota.field:
			p.Warn("A limit of 0 forbids GPUs.")
		case limit == 0:
			p.Warn("%s: 0 is sent as a limit, and may allow none or be refused. For no limit, leave the field empty.", s.Label)
		case limit > 0 && limit < held:
			p.Warn("%s: %s is in use, which is over the new limit. Nothing more can be added.", s.Label,
				s.Show(held).Message())
		case above >= 0 && limit > above:
			p.Warn("%s: the account's limit of %s still applies.", s.Label, s.Show(above).Message())
		}
	}
	return step.Advise(doubtsAbout(in.to))
}

func quotaAction[T decort.Holder](
	settings []quotaSetting, consumption decort.Getter[decort.Consumption],
) resource.Operation[T] {
	return resource.Action[T, quotaInput]{Slug: "quota", Title: "Change quotas", Blocked: state.UnsettledOrDeleted[T],
		Inverse: "quota",
		Form: func(f *resource.Form, holder T, in *quotaInput) {
			in.was = holder.Allowed().Limits
			f.Section("An empty field means no limit")
			in.declare(f, settings)
			if o, ok := any(holder).(kinds.Owned); ok {
				account, _ := resource.LoadIfAllowed(f, (*decort.Client).Account, o.OwnedBy().AccountID)
				in.above = account.Limits
			}
			use, known := resource.LoadIfAllowed(f, consumption, holder.Identity().ID)
			in.held = use.Held()
			if known && f.Valid() {
				f.Show(in.meters()...)
			}
		},
		Plan: func(p *plan.Plan, holder T, in quotaInput) error {
			if in.to == (decort.Quotas{}) {
				return nil
			}
			step := plan.Do(i18n.M("Change the quotas of %s", p.Subject), decort.SetQuotas(holder, in.to),
				holder.Meets(decort.Terms{Quotas: &in.to}))
			return addUpdate(p, holder, in.describe(p, step), in.to)
		}}
}

// meters show what is in use against the limits as they will be.
func (in quotaInput) meters() []display.Meter {
	meters := make([]display.Meter, len(in.settings))
	for i, s := range in.settings {
		meters[i] = quota.Quota{Limits: in.was, Held: in.held}.Meter(s.Measure, 0)
		if limit := *s.slot(&in.to); limit != nil {
			meters[i].Limit = float64(*limit)
		}
	}
	return meters
}
