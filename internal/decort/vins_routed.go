package decort

import (
	"cmp"
	"context"
	"errors"
	"sync"
)

// A RoutedVins is a private network with the parts of it that lead to addresses.
type RoutedVins struct {
	Vins
	Rules  []NATRule
	Routes []StaticRoute
}

// RoutedVins reads a network's rules and routes side by side, and the network too unless it is known.
// If only a part cannot be read, the rest comes with the error.
func (c *Client) RoutedVins(ctx context.Context, id ID, known Vins) (n RoutedVins, err error) {
	var rulesErr, routesErr error
	var reading sync.WaitGroup
	reading.Go(func() { n.Rules, rulesErr = c.NATRules(ctx, id) })
	reading.Go(func() { n.Routes, routesErr = VinsRoutes.List(c, ctx, id) })
	if known.ID == 0 {
		known, err = c.Vins(ctx, id)
	}
	reading.Wait()
	if err != nil {
		return RoutedVins{}, err
	}
	n.Vins = known
	if n.ExternalIP == "" { // with no uplink it has no rules, whatever the answer
		rulesErr = nil
	}
	if errors.Is(routesErr, ErrNoRoute) { // older platforms have no routes
		routesErr = nil
	}
	return n, cmp.Or(rulesErr, routesErr)
}
