package sim

import (
	"cmp"
	"net/netip"
	"slices"
)

func createFrontend(c *call, lb *Balancer) error {
	frontend := Frontend{Name: c.str("frontendName"), Backend: c.str("backendName")}
	_, backendErr := findPart(lb.Backends, "backend", frontend.Backend)
	if err := cmp.Or(backendErr, checkNewPart(lb.Frontends, "frontend", frontend.Name)); err != nil {
		return err
	}
	lb.Frontends = append(lb.Frontends, frontend)
	return nil
}

func deleteFrontend(_ *call, lb *Balancer, f *Frontend) error {
	if len(f.Bindings) > 0 {
		return conflict("Frontend %s still has bindings", f.Name)
	}
	return removePart(&lb.Frontends, "frontend", f.Name)
}

// binding reads the call's binding, which must be free and lie in one of the balancer's networks.
func (c *call) binding(lb *Balancer, f *Frontend) (Endpoint, error) {
	b, err := c.endpoint("bindingName", "bindingAddress", "bindingPort")
	if err != nil {
		return b, err
	}
	if !slices.ContainsFunc(lb.networks(), func(n *Network) bool {
		return n.Prefix.Contains(netip.MustParseAddr(b.Address))
	}) {
		return b, badRequest("Address %s is in no network of load balancer %s", b.Address, lb.Name)
	}
	for _, frontend := range lb.Frontends {
		for _, other := range frontend.Bindings {
			if other.Address == b.Address && other.Port == b.Port && (frontend.Name != f.Name || other.Name != b.Name) {
				return b, conflict("%s:%d is bound by frontend %s", b.Address, b.Port, frontend.Name)
			}
		}
	}
	return b, nil
}

func addBinding(c *call, lb *Balancer, f *Frontend) error {
	binding, err := c.binding(lb, f)
	if err := cmp.Or(err, checkNewPart(f.Bindings, "binding", binding.Name)); err != nil {
		return err
	}
	f.Bindings = append(f.Bindings, binding)
	return nil
}

func updateBinding(c *call, lb *Balancer, f *Frontend) error {
	binding, bindingErr := c.binding(lb, f)
	stored, findErr := findPart(f.Bindings, "binding", binding.Name)
	if err := cmp.Or(findErr, bindingErr); err != nil {
		return err
	}
	*stored = binding
	return nil
}

func deleteBinding(c *call, _ *Balancer, f *Frontend) error {
	return removePart(&f.Bindings, "binding", c.str("bindingName"))
}
