package collector

import (
	"cmp"
	"context"
	"fmt"

	"decort-console/internal/catalog/kinds"
	"decort-console/internal/decort"
	"decort-console/internal/history"
)

// rulesInTurn is how many networks that show no sign of a change have their rules read in a pass all the same.
const rulesInTurn = 20

// describeNetwork reads the rules, which no list has, only if they may have changed or it is their turn.
// So its record is always Behind: a pass that leaves the rules alone has not found them the same.
func describeNetwork(ctx context.Context, p *pass, v decort.WatchedVins, was history.Record) (history.Record, error) {
	r := p.newRecord(v.Owner, v.Description, ref(kinds.Vins, v.ID))
	r.UpdatedAt, r.Values[history.Uplink.Key], r.Behind = v.UpdatedAt, v.ExternalIP, true
	inTurn := p.networks >= p.turn.NextRules && p.networks < p.turn.NextRules+rulesInTurn
	p.networks++
	switch {
	case v.Status == decort.Deleted:
		r.Behind = false
		return r, nil
	case !inTurn && !p.staleRules[v.ID] && looksSame(v, was):
		keep(r, was, history.NAT, history.Route)
		r.Within, r.Through, r.ReadAt = was.Within, was.Through, was.ReadAt
		return r, nil
	}
	err := cmp.Or(addNATRules(ctx, p.client, v.ID, &r, was), addRoutes(ctx, p.client, v.ID, r, was), ctx.Err())
	r.ReadAt = p.Now()
	return r, err
}

func looksSame(v decort.WatchedVins, was history.Record) bool {
	return v.UpdatedAt == was.UpdatedAt && v.Name == was.Values[history.Name.Key] &&
		statusWord(v.Status) == was.Values[history.Status.Key] && v.ExternalIP == was.Values[history.Uplink.Key] &&
		v.Description == was.Values[history.Description.Key]
}

func addNATRules(ctx context.Context, c *decort.Client, id decort.ID, r *history.Record, was history.Record) error {
	rules, err := c.NATRules(ctx, id)
	if err != nil {
		keep(*r, was, history.NAT)
		return ifPassing(err)
	}
	for _, rule := range rules {
		key := history.NAT.Of(rule.Protocol + " " + rule.PublicPorts())
		r.Values[key], r.Through[key] = fmt.Sprintf("%s:%d", rule.LocalIP, rule.LocalPort), rule.VMID
		r.Within = append(r.Within, ref(kinds.VM, rule.VMID))
	}
	return nil
}

func addRoutes(ctx context.Context, c *decort.Client, id decort.ID, r, was history.Record) error {
	routes, err := decort.VinsRoutes.List(c, ctx, id)
	if err != nil {
		keep(r, was, history.Route)
		return ifPassing(err)
	}
	for _, route := range routes {
		r.Values[history.Route.Of(route.Destination)] = route.Gateway
	}
	return nil
}

// ifPassing drops a refusal, which one network or one release of the platform may always give.
func ifPassing(err error) error {
	if decort.Passing(err) {
		return err
	}
	return nil
}
