package network

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"strings"

	"decort-console/internal/catalog/state"
	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/form"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
)

// addressesOf maps an external network. One whose range cannot be read gives a map of nothing but 0.0.0.0.
func addressesOf(e decort.Extnet) *display.AddressMap {
	network, _ := decort.ParseNetwork(e.CIDR)
	taken := map[decort.IPv4]display.AddressUse{}
	take := func(text string, use display.AddressUse) {
		if ip, ok := decort.ParseIPv4(text); ok {
			taken[ip] = use
		}
	}
	for _, r := range e.Reservations {
		take(r.IP, reservedFor(r))
	}
	for _, r := range e.Excluded {
		take(r.IP, display.Excluded)
	}
	for _, own := range []string{network.First.String(), network.Last.String(), e.Gateway} {
		take(own, display.UsedByNetwork)
	}
	return display.NewAddressMap(network, taken)
}

func reservedFor(r decort.Reservation) display.AddressUse {
	switch {
	case r.Type == decort.ReservedExclude:
		return display.Excluded
	case r.VMID > 0:
		return display.UsedByVM
	case r.AccountID > 0 && r.Type != decort.ReservedVIP:
		return display.KeptForAccount
	}
	return display.UsedByNetwork
}

// TakenAddresses is a meter of an external network's addresses, and whether they are known.
func TakenAddresses(e decort.Extnet) (display.Meter, bool) {
	network, ok := decort.ParseNetwork(e.CIDR)
	if !ok || e.FreeIPs == nil {
		return display.Meter{}, false
	}
	hosts := float64(max(network.Len()-2, *e.FreeIPs))
	return display.Meter{Label: i18n.M("Taken addresses"), Used: hosts - float64(*e.FreeIPs), Limit: hosts,
		Show: display.Count[float64]}, true
}

// extnetUse draws the map for admins alone, as it shows where other accounts are.
func extnetUse(_ context.Context, c *decort.Client, e decort.Extnet) (content display.Content, err error) {
	taken, ok := TakenAddresses(e)
	if !ok {
		return display.Content{Note: i18n.M("The platform does not say how many addresses are free.")}, nil
	}
	content.Meters = []display.Meter{taken}
	if c.Mode() == decort.Admin {
		content.Addresses = addressesOf(e)
		content.Note = freeCountNote(e, content.Addresses)
	}
	return content, nil
}

// freeCountNote owns up where the map and the platform differ, as no reply tells the range that a network gives out.
func freeCountNote(e decort.Extnet, m *display.AddressMap) i18n.Message {
	if e.FreeIPs == nil || *e.FreeIPs == m.Tally(m.Network)[display.Free] {
		return i18n.Message{}
	}
	return i18n.M(
		"Shown as free are the addresses that the platform lists no use for. Its own count of free ones differs: %s.",
		*e.FreeIPs)
}

// rangesContent offers an action on each range.
func rangesContent(empty i18n.Key, ranges []decort.IPRange, action string) display.Content {
	content := display.Content{Table: display.NewTable(empty, "Addresses", "How many")}
	content.Table.Headings[1].Numeric = true
	for _, r := range firstRows(&content, ranges) {
		content.Table.Add(display.Mono(r.String()), display.Count(r.Len())).
			Offer(url.Values{"ips": {r.String()}}, action)
	}
	return content
}

var excludedPanel = resource.Panel[decort.Extnet]{Title: "Never given out", Actions: []string{"exclude"},
	Load: func(_ context.Context, _ *decort.Client, e decort.Extnet) (display.Content, error) {
		return rangesContent("No address is excluded.", addressesOf(e).Ranges(display.Excluded), "include"), nil
	}}

var freePanel = resource.Panel[decort.Extnet]{Title: "Free addresses", Modes: resource.AdminOnly,
	Load: func(_ context.Context, _ *decort.Client, e decort.Extnet) (display.Content, error) {
		m := addressesOf(e)
		content := rangesContent("No address is free.", m.Ranges(display.Free), "exclude")
		if content.Note.IsZero() {
			content.Note = freeCountNote(e, m)
		}
		return content, nil
	}}

// parseIPRange reads 10.0.0.5, 10.0.0.5-10.0.0.9, 10.0.0.5-9 or 10.0.0.8/29.
func parseIPRange(text string) (decort.IPRange, error) {
	if strings.Contains(text, "/") && !strings.Contains(text, ":") {
		network, err := form.ParseNetwork(text)
		addresses, _ := decort.ParseNetwork(network.String()) // which fails only if err is set
		return addresses, err
	}
	from, to, ranged := strings.Cut(text, "-")
	if !ranged {
		to = from
	} else if !strings.Contains(to, ".") {
		to = from[:strings.LastIndex(from, ".")+1] + to
	}
	first, firstOK := decort.ParseIPv4(from)
	last, lastOK := decort.ParseIPv4(to)
	switch {
	case !firstOK || !lastOK:
		return decort.IPRange{},
			i18n.M("Use an address, a range such as 192.168.1.10-192.168.1.20, or a network such as 192.168.1.16/28.")
	case last < first:
		return decort.IPRange{}, i18n.M("The range ends before it starts.")
	}
	return decort.IPRange{First: first, Last: last}, nil
}

// joinRanges sorts ranges, and makes one of those that overlap or touch.
func joinRanges(ranges []decort.IPRange) (joined []decort.IPRange) {
	for _, r := range slices.SortedFunc(slices.Values(ranges), func(a, b decort.IPRange) int {
		return cmp.Compare(a.First, b.First)
	}) {
		if n := len(joined); n > 0 && r.First <= joined[n-1].Last+1 {
			joined[n-1].Last = max(joined[n-1].Last, r.Last)
		} else {
			joined = append(joined, r)
		}
	}
	return joined
}

// rangesField declares addresses and ranges of a network, each of which must pass check.
func rangesField(
	f *resource.Form, into *[]decort.IPRange, e decort.Extnet, check func(*display.AddressMap, decort.IPRange) error,
) {
	m := addressesOf(e)
	form.Ranges(f.Form, into, "ips", "Addresses", parseIPRange, decort.IPRange.String).
		Check(func(ranges []decort.IPRange) error {
			for _, r := range ranges {
				if r.Within(m.Network) != r {
					return i18n.M("%s is outside the network %s.", r.String(), e.CIDR)
				}
				if err := check(m, r); err != nil {
					return err
				}
			}
			return nil
		}).Hint("Addresses, ranges such as %s, or smaller networks. Part them with commas, spaces or new lines.",
		decort.IPRange{First: m.Network.First + 2, Last: m.Network.First + 5}.String())
}

// planExclusion sends only the addresses that change: each range in a call of its own, and the single ones together.
func planExclusion(p *plan.Plan, e decort.Extnet, asked []decort.IPRange, title i18n.Key, from display.AddressUse) {
	add := func(ranges ...decort.IPRange) {
		x, count, words := decort.Exclusion{Ranges: ranges, Excluded: from == display.Free}, 0, []string{}
		for _, r := range ranges {
			count, words = count+r.Len(), append(words, r.String())
		}
		p.Add(plan.Do(i18n.M(title, strings.Join(words, ", ")), decort.SetExclusion(e.ID, x),
			decort.ExtnetHasExclusion(e.ID, x)).
			WithReadBack().Set("How many", display.Count(count).Text))
	}
	m := addressesOf(e)
	var singles []decort.IPRange
	for _, r := range joinRanges(asked) {
		for _, run := range m.Runs(r) {
			switch {
			case run.Use != from:
			case run.Len() == 1:
				singles = append(singles, run.IPRange)
			default:
				add(run.IPRange)
			}
		}
	}
	if len(singles) > 0 {
		add(singles...)
	}
}

// checkExcludable lets a range span the gateway and the network's own two addresses, which are never given out anyway.
func checkExcludable(e decort.Extnet, m *display.AddressMap, r decort.IPRange) error {
	for _, run := range m.Runs(r) {
		for ip := run.First; ip <= run.Last && run.Use != display.Free && run.Use != display.Excluded; ip++ {
			if ip != m.Network.First && ip != m.Network.Last && ip.String() != e.Gateway {
				return i18n.M("%s is taken already.", ip.String())
			}
		}
	}
	return nil
}

var exclusionActions = []resource.Operation[decort.Extnet]{
	resource.Action[decort.Extnet, []decort.IPRange]{Slug: "exclude", Title: "Exclude addresses",
		Blocked: state.Unsettled[decort.Extnet],
		Form: func(f *resource.Form, e decort.Extnet, in *[]decort.IPRange) {
			rangesField(f, in, e, func(m *display.AddressMap, r decort.IPRange) error {
				return checkExcludable(e, m, r)
			})
		},
		Plan: func(p *plan.Plan, e decort.Extnet, in []decort.IPRange) error {
			planExclusion(p, e, in, "Keep %s from being given out", display.Free)
			return nil
		}},
	resource.Action[decort.Extnet, []decort.IPRange]{Slug: "include", Title: "Give out again", Place: display.InPanel,
		Blocked: state.Unsettled[decort.Extnet],
		Form: func(f *resource.Form, e decort.Extnet, in *[]decort.IPRange) {
			rangesField(f, in, e, func(m *display.AddressMap, r decort.IPRange) error {
				if m.Tally(r)[display.Excluded] == 0 {
					return i18n.M("%s is not excluded.", r.String())
				}
				return nil
			})
		},
		Plan: func(p *plan.Plan, e decort.Extnet, in []decort.IPRange) error {
			planExclusion(p, e, in, "Let %s be given out again", display.Excluded)
			return nil
		}},
}
