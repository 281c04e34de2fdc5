package compute

import (
	"context"
	"net/url"
	"path"
	"slices"

	"decort-console/internal/catalog/kinds"
	"decort-console/internal/catalog/show"
	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/i18n"
	"decort-console/internal/resource"
)

// This file has the path check: what lies between the outside and a VM, as the platform reports it.

var vmReachTab = resource.Tab[decort.VM]{Slug: "reach", Title: "Why can't I reach it?",
	Panels: []resource.Panel[decort.VM]{{Title: "The path to it", Load: loadPath}}}

// A hop is one part of the path.
type hop struct {
	name i18n.Key
	part display.Value
	// finding is what the platform reports. broken is set if traffic stops there, and unknown if it does not say.
	finding         i18n.Message
	broken, unknown bool
	changed         decort.AuditEntry
	fix             display.Offer
}

// breaks marks the hop as broken. A fix with no slug is none.
func (h hop) breaks(fix display.Offer, finding i18n.Key, args ...any) hop {
	h.broken, h.fix, h.finding = true, fix, i18n.M(finding, args...)
	return h
}

func (h hop) says(finding i18n.Key, args ...any) hop {
	h.finding = i18n.M(finding, args...)
	return h
}

func (h hop) untold(finding i18n.Key) hop {
	h.unknown = true
	return h.says(finding)
}

// ownFix is one of the VM's actions, and fixOn one of another resource.
func ownFix(slug string, fill url.Values) display.Offer { return display.Offer{Slug: slug, Fill: fill} }

func fixOn(part display.Value, slug string, title i18n.Key, fill url.Values) display.Offer {
	return display.Offer{On: part.Link, Slug: slug, Title: title, Fill: fill}
}

func loadPath(ctx context.Context, c *decort.Client, vm decort.VM) (display.Content, error) {
	s, err := surveyPath(ctx, c, vm)
	if err != nil {
		return display.Content{}, err
	}
	hops := []hop{s.power(), s.node()}
	for _, nic := range vm.NICs {
		hops = append(hops, s.hopsOf(nic)...)
	}
	hops = append(hops, s.entrances()...)
	content := pathContent(hops, s.Unread)
	content.Involves = []display.Ref{{Kind: kinds.VM, ID: vm.Key()}}
	for _, h := range hops {
		content.Involves = append(content.Involves, h.part.Link)
	}
	return content, nil
}

func pathContent(hops []hop, unread []i18n.Key) display.Content {
	verdict := i18n.M("The platform reports no break. Look next at the guest's own firewall and services.")
	first := slices.IndexFunc(hops, func(h hop) bool { return h.broken })
	if first >= 0 {
		verdict = i18n.M("The first break: %s", hops[first].finding)
	} else if len(unread) > 0 || slices.ContainsFunc(hops, func(h hop) bool { return h.unknown }) {
		verdict = i18n.M("No break shows in what the platform tells you, but it does not tell you all.")
	}
	table := display.NewTable("", "Step", "State", "What the platform reports", "Latest change")
	for i, h := range hops {
		badge := display.Badge(display.Good, "In order")
		switch {
		case i == first:
			badge = display.Badge(display.Bad, "First break")
		case h.broken:
			badge = display.Badge(display.Caution, "Broken too")
		case h.unknown:
			badge = display.Badge(display.Idle, "Not told")
		}
		row := table.Add(display.Join(display.Say(h.name), h.part), badge, display.Value{Text: h.finding},
			changeValue(h.changed))
		if h.fix.Slug != "" {
			row.Offers = []display.Offer{h.fix}
		}
	}
	return display.Content{Table: table,
		Note: i18n.Sentences(verdict, i18n.M("No packet is sent: this is only what the platform reports."))}
}

func changeValue(e decort.AuditEntry) display.Value {
	if e.At == 0 {
		return display.Value{}
	}
	var call display.Value
	if e.Call != "" {
		call = show.CallValue(e, show.Audited{})
		call.Text = i18n.Raw(path.Base(e.Method()))
	}
	return display.Join(display.When(e.At), display.Join(call, display.Text(e.User)))
}
