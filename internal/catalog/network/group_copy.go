package network

import (
	"decort-console/internal/decort"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
)

// PlanVinsCopy makes a private network with the original's name and range. uplink is zero for none.
func PlanVinsCopy(p *plan.Plan, was decort.Vins, group decort.Group, uplink decort.Object, routes []decort.Route) error {
	in := createVinsInput{group: group, connect: uplink.ID != 0, uplink: uplinkInput{extnet: decort.Extnet{Object: uplink}}}
	in.NewVins = decort.NewVins{Name: was.Name, Description: was.Description, CIDR: was.Network,
		PreReservations: defaultPreReservations, Routes: routes}
	return planCreateVins(p, resource.New{}, in)
}

// PlanFloatingIP makes a floating IP with no members.
func PlanFloatingIP(p *plan.Plan, account decort.Account, label decort.FloatingIPLabel, at NICInput) error {
	return createFloatingIP.Plan(p, resource.New{}, floatingIPInput{FloatingIPLabel: label, account: account, at: at})
}
