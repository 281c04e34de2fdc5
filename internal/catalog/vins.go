package catalog

import (
	"context"

	"decort-console/internal/decort"
	"decort-console/internal/i18n"
	"decort-console/internal/resource"
)

var vinsSource = resource.Source[decort.Vins]{
	List: (*decort.Client).VinsList, Get: resource.ByID((*decort.Client).Vins),
	Describe: func(v decort.Vins) i18n.Message { return i18n.Raw(v.Network) },
}

var vinsNetworks = &resource.Kind[decort.Vins]{
	Info: resource.Info{Slug: vinsKind, Title: "Private networks", Section: networkSection, Icon: "network", ByIP: true,
		Filters: []resource.Filter{byAccount, byGroup}},
	Source: vinsSource,
	State:  statusBadge[decort.Vins],
	Columns: []resource.Column[decort.Vins]{
		{Key: "network", Title: "Network", Value: func(v decort.Vins) resource.Value { return resource.Mono(v.Network) }},
		{Key: "ip", Title: "External address", Value: func(v decort.Vins) resource.Value { return resource.Mono(v.ExternalIP) }},
		groupColumn[decort.Vins](), accountColumn[decort.Vins](""),
	},
	Facts: func(_ context.Context, _ *decort.Client, v decort.Vins) []resource.Fact {
		return withOrigin(v, resource.Is("Network", resource.Mono(v.Network)), resource.Is("External address", resource.Mono(v.ExternalIP)))
	},
}

// vinsFor are the private networks that something of this owner can join: its group's, and its account's own.
func vinsFor(owner decort.Owner) resource.Scope[decort.Vins] {
	return resource.Scope[decort.Vins]{Query: decort.Query{AccountID: owner.AccountID}, Keep: func(v decort.Vins) bool {
		return usable(v) && (owner.AccountID == 0 || v.AccountID == owner.AccountID && (v.GroupID == 0 || v.GroupID == owner.GroupID))
	}}
}
