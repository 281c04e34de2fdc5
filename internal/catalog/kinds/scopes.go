package kinds

import (
	"decort-console/internal/catalog/state"
	"decort-console/internal/decort"
	"decort-console/internal/resource"
)

// InGroup narrows a list to one resource group.
func InGroup(g decort.Group) decort.Query { return decort.Query{GroupID: g.ID} }

// DisksOf are the usable disks of an account, other than boot disks.
func DisksOf(account decort.ID) resource.Scope[decort.Disk] {
	return resource.Scope[decort.Disk]{Query: decort.Query{AccountID: account}, Keep: func(d decort.Disk) bool {
		return state.Usable(d) && !d.IsBoot() && (account == 0 || d.AccountID == account)
	}}
}

// BootImages are those that a VM can be made from.
var BootImages = resource.Scope[decort.Image]{Keep: func(i decort.Image) bool {
	return i.Status == decort.Created && i.Bootable && !i.IsCD()
}}

// VinsFor are the private networks that something of this owner can join: its group's, and its account's own.
func VinsFor(owner decort.Owner) resource.Scope[decort.Vins] {
	return resource.Scope[decort.Vins]{Query: decort.Query{AccountID: owner.AccountID}, Keep: func(v decort.Vins) bool {
		return state.Usable(v) &&
			(owner.AccountID == 0 || v.AccountID == owner.AccountID && (v.GroupID == 0 || v.GroupID == owner.GroupID))
	}}
}

// ExtnetsFor are the external networks that an account can use.
func ExtnetsFor(account decort.ID) resource.Scope[decort.Extnet] {
	return resource.Scope[decort.Extnet]{Query: decort.Query{AccountID: account}, Keep: func(e decort.Extnet) bool {
		return state.Usable(e) && (account == 0 || e.OpenTo(account))
	}}
}
