package kinds

import (
	"context"

	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/i18n"
)

// Owned is a record that embeds decort.Owner.
type Owned interface {
	decort.Record
	OwnedBy() decort.Owner
}

// AccountLink leads to the owner's account.
func AccountLink(o decort.Owner) display.Value {
	return display.Link(Account, o.AccountID, o.AccountName)
}

// GroupLink leads to the owner's resource group.
func GroupLink(o decort.Owner) display.Value {
	return display.Link(Group, o.GroupID, o.GroupName)
}

// UserLink leads to the user's page in admin mode, and is plain text in the other.
func UserLink(name string) display.Value {
	return display.Value{Text: i18n.Raw(name), Link: display.Ref{Kind: User, ID: name}}
}

// NamedLink links to an object by its name, which takes a read. If that fails, its ID has to do.
func NamedLink[T decort.Record](
	ctx context.Context, c *decort.Client, kind string, get decort.Getter[T], id decort.ID,
) display.Value {
	if id <= 0 {
		return display.Value{}
	}
	record, _ := get(c, ctx, id)
	return display.Link(kind, id, record.Identity().Name)
}

// NamedFact is a NamedLink among a kind's leading facts.
func NamedFact[T decort.Record](
	ctx context.Context, c *decort.Client, label i18n.Key, kind string, get decort.Getter[T], id decort.ID,
) display.Fact {
	if id <= 0 {
		return display.Fact{}
	}
	return display.Later(label, func() display.Value { return NamedLink(ctx, c, kind, get, id) })
}

// PoolLink leads to a pool's SEP, if that is among the known.
func PoolLink(name decort.PoolName, known []decort.SEP) display.Value {
	shown := display.Pool(name, known)
	for _, sep := range known {
		if _, ok := name.In(sep.ID); ok {
			shown.Link = display.Ref{Kind: SEP, ID: sep.Key()}
		}
	}
	return shown
}

// NetworkLink leads to a private or external network. Any other is shown by its ID.
func NetworkLink(ctx context.Context, c *decort.Client, netType decort.NetType, id decort.ID) display.Value {
	switch netType {
	case decort.NetVins:
		return NamedLink(ctx, c, Vins, (*decort.Client).Vins, id)
	case decort.NetExtnet:
		return NamedLink(ctx, c, Extnet, (*decort.Client).Extnet, id)
	}
	return display.Text("#" + id.String())
}

// StackKeyPrefix lets a node's URL name it by its stack, which is all that a VM's record knows of it.
const StackKeyPrefix = "stack-"

// NodeOfStack links to the node of a stack, with no read.
func NodeOfStack(stack decort.ID, name string) display.Value {
	link := display.Link(Node, stack, name)
	if !link.IsZero() {
		link.Link.ID = StackKeyPrefix + link.Link.ID
	}
	return link
}
