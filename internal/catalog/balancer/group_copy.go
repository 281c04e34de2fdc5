package balancer

import (
	"cmp"

	"decort-console/internal/catalog/kinds"
	"decort-console/internal/catalog/quota"
	"decort-console/internal/catalog/relation"
	"decort-console/internal/decort"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
)

// everyAddress is a binding to all that a balancer has.
const everyAddress = "0.0.0.0"

// A Copy is a balancer of a group's copy.
type Copy struct {
	Original     decort.Balancer
	Group        decort.Group
	Extnet, Vins decort.Object
	Start        bool
	// AddressFor tells what stands in the copy for one of the original's addresses, if anything does.
	AddressFor func(ip string) (decort.PlannedAddress, bool)
}

// Demands are its public addresses.
func (c Copy) Demands() []quota.Demand {
	if c.Extnet.ID == 0 {
		return nil
	}
	return []quota.Demand{quota.PublicIPs.Demand(addressesOf(c.Original.HighlyAvailable), "")}
}

// Plan leaves out a server or a binding that would lead out of the copy.
func (c Copy) Plan(p *plan.Plan) error {
	was, id := c.Original, p.NextID()
	in := createBalancerInput{group: c.Group, extnet: decort.Extnet{Object: c.Extnet}, vins: decort.Vins{Object: c.Vins}}
	in.NewBalancer = decort.NewBalancer{Name: was.Name, Description: was.Description,
		HighlyAvailable: was.HighlyAvailable, Start: c.Start, Sysctl: was.Sysctl}
	err := createBalancer.Plan(p, resource.New{}, in)
	for _, backend := range was.Backends {
		backend.Defaults = cmp.Or(backend.Defaults, decort.UsualServerSettings)
		p.Add(createBackendStep(id, backend))
		for _, server := range backend.Servers {
			server.Settings, server.Check = backend.SettingsOf(server), cmp.Or(server.Check, decort.HealthChecked)
			c.addAt(p, server.Endpoint, "is copied without its server %s (%s), which is not copied",
				func(at decort.Endpoint) plan.Step {
					server.Endpoint = at
					return relation.AddServerStep(id, backend.Name, server)
				})
		}
	}
	for _, frontend := range was.Frontends {
		planFrontend(p, id, decort.Frontend{Name: frontend.Name, Backend: frontend.Backend})
		for _, binding := range frontend.Bindings {
			c.addAt(p, binding, "is copied without its binding %s (%s), whose address is not copied",
				func(at decort.Endpoint) plan.Step { return bindStep(id, frontend.Name, at) })
		}
	}
	return err
}

// addAt adds the step for an endpoint at its address in the copy, or says that there is none.
func (c Copy) addAt(p *plan.Plan, was decort.Endpoint, otherwise i18n.Key, stepFor func(decort.Endpoint) plan.Step) {
	address, ok := c.AddressFor(was.Address)
	if was.Address == everyAddress {
		address, ok = decort.PlannedAddress{Shown: everyAddress}, true
	}
	if !ok {
		p.Omitted = append(p.Omitted, plan.Affected{Kind: kinds.Balancer, ID: c.Original.Key(), Name: c.Original.Name,
			Effect: i18n.M(otherwise, was.Name, was.Socket())})
		return
	}
	step := stepFor(decort.Endpoint{Name: was.Name, Address: address.Shown, Port: was.Port})
	step.Call = step.Call.At(address)
	p.Add(step)
}
