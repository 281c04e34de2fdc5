package relation

import (
	"context"

	"decort-console/internal/catalog/kinds"
	"decort-console/internal/catalog/state"
	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/i18n"
)

// shownOfKind keeps a network's many VMs from burying its one balancer.
const shownOfKind = 20

// UsedBy lists what uses a record, or any part of it.
func UsedBy(ctx context.Context, c *decort.Client, record decort.Record) (display.Content, error) {
	g, err := Around(c, ctx, record)
	if err != nil {
		return display.Content{}, err
	}
	used := []Thing{g.Subject}
	for _, part := range g.UsesOf(g.Subject, Owns) {
		used = append(used, part.Used)
	}
	table := display.NewTable("Nothing is known to use it.", "Name", "Kind", "How")
	counts, leftOut := map[string]int{}, 0
	for _, use := range g.UsersOf(used...) {
		if use.Way == LiesIn && use.Used.Kind == kinds.Account && use.User.Kind != kinds.Group {
			continue // an account's groups stand for the rest
		}
		counts[use.User.Kind]++
		if counts[use.User.Kind] > shownOfKind {
			leftOut++
			continue
		}
		name := use.User.Link()
		if use.User.Status.Gone() {
			name = display.Join(name, state.Badge(use.User.Status))
		}
		table.Add(name, display.Say(use.User.Noun()), display.Value{Text: use.how()})
	}
	var note i18n.Message
	if leftOut > 0 {
		note = i18n.M("The first %s of each kind are shown, and %s more are not.", shownOfKind, leftOut)
	}
	return display.Content{Table: table, Note: g.Unread.Note(note)}, nil
}

func (u Use) how() i18n.Message {
	switch u.Way {
	case Serves:
		return i18n.M("Sends traffic to %s, as the server %s", u.Server.Socket(), u.Part())
	case Forwards:
		return i18n.M("Forwards %s", u.Part())
	case Routes:
		return i18n.M("Routes %s", u.Part())
	case Shares:
		return i18n.M("Has %s for a member", u.Used.Name)
	case Owns:
		return i18n.M("Manages it")
	case Joins:
		if u.Address.IP != "" {
			return i18n.M("Has the address %s in it", u.Address.IP)
		}
		return i18n.M("Has its nodes in it")
	case DefaultsTo:
		return i18n.M("Puts new VMs in it")
	case Holds:
		return i18n.M("Has it attached")
	case MadeFrom:
		return i18n.M("Is made from it")
	}
	return i18n.M("Lies in it")
}
