package kinds

import (
	"cmp"
	"context"
	"slices"

	"decort-console/internal/catalog/state"
	"decort-console/internal/decort"
	"decort-console/internal/form"
	"decort-console/internal/i18n"
	"decort-console/internal/resource"
)

const notShared i18n.Key = "It is not shared with this account."

// InGroup narrows a list to one resource group.
func InGroup(g decort.Group) decort.Query { return decort.Query{GroupID: g.ID} }

// WhenElsewhere refuses what is in another location. It has nothing to say if either location is not known.
func WhenElsewhere(gid, wanted decort.ID) i18n.Key {
	return state.OnlyIf(gid == 0 || wanted == 0 || gid == wanted, "It is in another location.")
}

// WhenForeign refuses what another account owns, unless no account is wanted.
func WhenForeign(account, wanted decort.ID) i18n.Key {
	return state.OnlyIf(wanted == 0 || account == wanted, "It belongs to another account.")
}

// DisksOf are the usable disks of an account in a location, other than boot disks.
func DisksOf(account, gid decort.ID) resource.Scope[decort.Disk] {
	return resource.ScopeUnless(decort.Query{AccountID: account}, func(d decort.Disk) i18n.Key {
		return cmp.Or(state.Unusable(d), WhenForeign(d.AccountID, account), WhenElsewhere(d.GID, gid),
			state.OnlyIf(!d.IsBoot(), "It is a boot disk."))
	})
}

// BootImages are those that a VM can be made from.
var BootImages = resource.Scope[decort.Image]{Keep: func(i decort.Image) bool {
	return i.Status == decort.Created && i.Bootable && !i.IsCD()
}}

// BootImagesFor are the BootImages that an account may use.
func BootImagesFor(account decort.ID) resource.Scope[decort.Image] {
	return ImagesFor(account).Unless(func(i decort.Image) i18n.Key {
		return state.OnlyIf(BootImages.Keep(i), "No boot disk can be made from it.")
	})
}

// ImagesFor are the images that an account may use: the public ones, its own, and those shared with it.
func ImagesFor(account decort.ID) resource.Scope[decort.Image] {
	foreign := func(i decort.Image) bool { return account != 0 && i.AccountID != 0 && i.AccountID != account }
	// A user's list has neither the location nor who shares the image.
	listed := func(i decort.Image) bool { return i.GID == 0 }
	scope := resource.ScopeUnless(decort.Query{}, func(i decort.Image) i18n.Key {
		return cmp.Or(state.Unusable(i),
			state.OnlyIf(!foreign(i) || listed(i) || slices.Contains(i.SharedWith, account), notShared))
	})
	scope.Complete = func(c *decort.Client, ctx context.Context, i decort.Image) (decort.Image, error) {
		if !foreign(i) || !listed(i) {
			return i, nil
		}
		return c.Image(ctx, i.ID)
	}
	return scope
}

// VinsFor are the private networks that something of this owner can join: its group's, and its account's own.
// They are those of one location, or of any if gid is 0.
func VinsFor(owner decort.Owner, gid decort.ID) resource.Scope[decort.Vins] {
	scope := resource.ScopeUnless(decort.Query{AccountID: owner.AccountID}, func(v decort.Vins) i18n.Key {
		return cmp.Or(state.Unusable(v), WhenForeign(v.AccountID, owner.AccountID), WhenElsewhere(v.GID, gid),
			state.OnlyIf(owner.AccountID == 0 || v.GroupID == 0 || v.GroupID == owner.GroupID,
				"It belongs to another resource group."))
	})
	// Only a get tells a user the location. A group's own network is where the group is.
	scope.Complete = func(c *decort.Client, ctx context.Context, v decort.Vins) (decort.Vins, error) {
		if gid == 0 || v.GID != 0 || v.GroupID != 0 {
			return v, nil
		}
		return c.VinsDetail(ctx, v.ID)
	}
	return scope
}

// ExtnetsFor are the external networks that an account can use in a location, or in any if gid is 0.
func ExtnetsFor(account, gid decort.ID) resource.Scope[decort.Extnet] {
	scope := resource.ScopeUnless(decort.Query{AccountID: account}, func(e decort.Extnet) i18n.Key {
		return cmp.Or(state.Unusable(e), WhenElsewhere(e.GID, gid),
			state.OnlyIf(account == 0 || e.OpenTo(account), notShared))
	})
	// Only a get tells a user the location.
	scope.Complete = func(c *decort.Client, ctx context.Context, e decort.Extnet) (decort.Extnet, error) {
		if gid == 0 || e.GID != 0 {
			return e, nil
		}
		return c.ExtnetDetail(ctx, e.ID)
	}
	return scope
}

// WhenSEPUnfit says why an account cannot keep a disk on a storage endpoint in a location. Either may be 0, for any.
func WhenSEPUnfit(s decort.SEP, account, gid decort.ID) i18n.Key {
	return cmp.Or(state.Unusable(s), WhenElsewhere(s.GID, gid),
		state.OnlyIf(account == 0 || s.OpenToAll() || slices.Contains(s.SharedWith, account), notShared))
}

// OnlySEPsFor narrows a form's choice of a storage endpoint. Only an admin has such a choice.
func OnlySEPsFor(f *resource.Form, account, gid decort.ID) {
	field := f.Field("sep")
	if field == nil || len(field.Options) == 0 {
		return
	}
	all, _ := resource.LoadIfAllowed(f, (*decort.Client).SEPs, decort.Query{})
	for _, sep := range all.Items {
		why := WhenSEPUnfit(sep, account, gid)
		if why == "" {
			continue
		}
		field.Options = slices.DeleteFunc(field.Options, func(o form.Option) bool { return o.Value == sep.Key() })
		if field.Value() == sep.Key() {
			field.Error = i18n.M("%s cannot be used here. %s", sep.Name, i18n.M(why))
		}
	}
}

// StacksIn are the stacks that take VMs in a location, or in any if gid is 0.
func StacksIn(gid decort.ID) resource.Scope[decort.Stack] {
	return resource.ScopeUnless(decort.Query{}, func(s decort.Stack) i18n.Key {
		return cmp.Or(WhenElsewhere(s.GID, gid), state.OnlyIf(s.Status == decort.Enabled, OutOfService))
	})
}

// OutOfService is why a node is no place for a VM.
const OutOfService i18n.Key = "It is out of service."
