package terraform

import (
	"fmt"
	"slices"
	"strings"

	"decort-console/internal/decort"
)

func (f *file) balancer(b decort.Balancer) {
	switch {
	case f.ofClusters[part{balancerKind, b.ID}]:
	case b.Managed():
		f.leaveOut("Load balancer", b.Object, "a cluster manages it")
	case f.settled("Load balancer", b.Object):
		f.ownBalancer(b)
	}
}

func (f *file) ownBalancer(b decort.Balancer) {
	r := f.addObject(balancerKind, b.Object)
	r.text("name", b.Name)
	r.textIfAny("desc", b.Description)
	r.SetAttributeRaw("rg_id", f.idOf(groupKind, b.GroupID))
	r.id("extnet_id", b.ExtnetID)
	r.SetAttributeRaw("vins_id", f.idOf(networkKind, b.VinsID))
	r.flag("start", b.TechStatus == decort.Started)
	r.ignore("start")
	r.lifecycle()
	if b.HighlyAvailable {
		f.leaveOutOf(r, "its high availability")
	}
	if len(b.Sysctl) > 0 {
		f.leaveOutOf(r, "its kernel settings")
	}
	parts := balancerParts{file: f, balancer: r, of: b.Object, backends: map[string]string{}}
	for _, backend := range b.Backends {
		parts.backend(backend)
	}
	for _, frontend := range b.Frontends {
		parts.frontend(frontend)
	}
}

// balancerParts writes the parts of one balancer.
type balancerParts struct {
	*file
	balancer *resource
	of       decort.Object
	// backends has the address of each by its name.
	backends map[string]string
}

// addPart begins a part, whose path is its name after that of any parent. It gives nil for one that is left out.
func (p balancerParts) addPart(kind string, path ...string) *resource {
	if slices.ContainsFunc(path, func(name string) bool { return strings.Contains(name, "#") }) {
		p.leaveOutOf(p.balancer, fmt.Sprintf("%s %q, as an import ID cannot hold a name with #", kind, path))
		return nil
	}
	r := p.add(kind, p.of.Name+" "+strings.Join(path, " "), append([]string{p.of.Key()}, path...)...)
	r.text("name", path[len(path)-1])
	r.reference("lb_id", p.balancer.address, "id")
	return r
}

func (p balancerParts) backend(b decort.Backend) {
	if r := p.addPart("decort_lb_backend", b.Name); r != nil {
		p.backends[b.Name] = r.address
		r.textIfAny("algorithm", string(b.Algorithm))
		serverSettings(r, b.Defaults)
	}
	for _, server := range b.Servers {
		if r := p.addPart("decort_lb_backend_server", b.Name, server.Name); r != nil {
			r.reference("backend_name", p.backends[b.Name], "name")
			r.text("address", server.Address)
			r.number("port", server.Port)
			r.textIfAny("check", string(server.Check))
			serverSettings(r, server.Settings)
		}
	}
}

func (p balancerParts) frontend(f decort.Frontend) {
	frontend := p.addPart("decort_lb_frontend", f.Name)
	if frontend != nil {
		if backend, ok := p.backends[f.Backend]; ok {
			frontend.reference("backend_name", backend, "name")
		} else {
			frontend.text("backend_name", f.Backend)
		}
	}
	for _, binding := range f.Bindings {
		if r := p.addPart("decort_lb_frontend_bind", f.Name, binding.Name); r != nil {
			r.reference("frontend_name", frontend.address, "name")
			r.text("address", binding.Address)
			r.number("port", binding.Port)
		}
	}
}

// serverSettings writes all or none, since a weight of 0 is a real one.
func serverSettings(r *resource, s decort.ServerSettings) {
	if s == (decort.ServerSettings{}) {
		return
	}
	r.number("inter", s.Interval)
	r.number("downinter", s.DownInterval)
	r.number("rise", s.Rise)
	r.number("fall", s.Fall)
	r.number("slowstart", s.SlowStart)
	r.number("maxconn", s.MaxConn)
	r.number("maxqueue", s.MaxQueue)
	r.number("weight", s.Weight)
}
