package catalog

import (
	"context"

	"decort-console/internal/decort"
	"decort-console/internal/i18n"
	"decort-console/internal/resource"
)

var extnetSource = resource.Source[decort.Extnet]{
	List: (*decort.Client).Extnets, Get: resource.ByID((*decort.Client).Extnet),
	Describe: func(e decort.Extnet) i18n.Message { return i18n.Raw(e.CIDR) },
}

var extnets = &resource.Kind[decort.Extnet]{
	Info:   resource.Info{Slug: extnetKind, Title: "External networks", Section: networkSection, Icon: "globe", Filters: []resource.Filter{byAccount}},
	Source: extnetSource,
	State:  statusBadge[decort.Extnet],
	Columns: []resource.Column[decort.Extnet]{
		{Key: "network", Title: "Network", Value: func(e decort.Extnet) resource.Value { return resource.Mono(e.CIDR) }},
	},
	Facts: func(_ context.Context, _ *decort.Client, e decort.Extnet) []resource.Fact {
		return withOrigin(e, resource.Is("Network", resource.Mono(e.CIDR)))
	},
}

// extnetsFor are the external networks that an account can use.
func extnetsFor(account decort.ID) resource.Scope[decort.Extnet] {
	return resource.Scope[decort.Extnet]{Query: decort.Query{AccountID: account}, Keep: usable[decort.Extnet]}
}
