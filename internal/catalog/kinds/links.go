package kinds

import (
	"context"

	"decort-console/internal/decort"
	"decort-console/internal/i18n"
	"decort-console/internal/resource"
)

// Owned is a record that embeds decort.Owner.
type Owned interface {
	decort.Record
	OwnedBy() decort.Owner
}

// AccountLink leads to the owner's account.
func AccountLink(o decort.Owner) resource.Value {
	return resource.Link(Account, o.AccountID, o.AccountName)
}

// GroupLink leads to the owner's resource group.
func GroupLink(o decort.Owner) resource.Value {
	return resource.Link(Group, o.GroupID, o.GroupName)
}

// UserLink leads to the user's page in admin mode, and is plain text in the other.
func UserLink(name string) resource.Value {
	return resource.Value{Text: i18n.Raw(name), Link: resource.Ref{Kind: User, ID: name}}
}

// NamedLink links to an object by its name, which takes a read. If that fails, its ID has to do.
func NamedLink[T decort.Record](ctx context.Context, c *decort.Client, kind string, get decort.Getter[T], id decort.ID) resource.Value {
	if id <= 0 {
		return resource.Value{}
	}
	record, _ := get(c, ctx, id)
	return resource.Link(kind, id, record.Identity().Name)
}

// NetworkLink leads to a private or external network. Any other is shown by its ID.
func NetworkLink(ctx context.Context, c *decort.Client, netType decort.NetType, id decort.ID) resource.Value {
	switch netType {
	case decort.NetVins:
		return NamedLink(ctx, c, Vins, (*decort.Client).Vins, id)
	case decort.NetExtnet:
		return NamedLink(ctx, c, Extnet, (*decort.Client).Extnet, id)
	}
	return resource.Text("#" + id.String())
}

// StackKeyPrefix lets a node's URL name it by its stack, which is all that a VM's record knows of it (NOD-1).
const StackKeyPrefix = "stack-"

// NodeOfStack links to the node of a stack, with no read.
func NodeOfStack(stack decort.ID, name string) resource.Value {
	link := resource.Link(Node, stack, name)
	if !link.IsZero() {
		link.Link.ID = StackKeyPrefix + link.Link.ID
	}
	return link
}
