package sim

import (
	"net/netip"
	"slices"
)

func init() {
	const (
		settings = " inter:int downinter:int slowstart:int rise:int fall:int maxconn:int maxqueue:int weight:int"
		backend  = "lbId!:int backendName! algorithm:roundrobin|static-rr|leastconn" + settings
		server   = "lbId!:int backendName! serverName! address! port!:int check:enabled|disabled" + settings
		binding  = "lbId!:int frontendName! bindingName! bindingAddress! bindingPort!:int"
	)
	write(both, "lb/backendCreate", backend, onBalancer(createBackend))
	write(both, "lb/backendUpdate", backend, onBackend(tuneBackend))
	write(both, "lb/backendDelete", "lbId!:int backendName!", onBalancer(deleteBackend))
	write(both, "lb/backendServerAdd", server, onBackend(addBackendServer))
	write(both, "lb/backendServerUpdate", server, onBackend(updateBackendServer))
	write(both, "lb/backendServerDelete", "lbId!:int backendName! serverName!", onBackend(deleteBackendServer))
	write(both, "lb/frontendCreate", "lbId!:int frontendName! backendName!", onBalancer(createFrontend))
	write(both, "lb/frontendDelete", "lbId!:int frontendName!", onFrontend(deleteFrontend))
	write(both, "lb/frontendBind", binding, onFrontend(addBinding))
	write(both, "lb/frontendBindingUpdate", binding, onFrontend(updateBinding))
	write(both, "lb/frontendBindDelete", "lbId!:int frontendName! bindingName!", onFrontend(deleteBinding))
	write(both, "lb/configReset", "lbId!:int", onBalancer(func(_ *call, lb *Balancer) error {
		lb.Backends, lb.Frontends = nil, nil
		return nil
	}))
}

// A Backend is servers among which connections are shared.
type Backend struct {
	Name      string
	Algorithm string
	Servers   []Endpoint

	defaults *ServerSettings          // nil for the platform's
	options  map[string]ServerOptions // by name; a server with none has the platform's
}

// A Frontend is addresses on which connections for a backend are taken.
type Frontend struct {
	Name     string
	Backend  string
	Bindings []Endpoint
}

// An Endpoint is a server of a backend or a binding of a frontend.
type Endpoint struct {
	Name    string
	Address string
	Port    int
}

// ServerSettings say how a server is checked and loaded. Times are in ms.
type ServerSettings struct {
	Inter     int `json:"inter"`
	DownInter int `json:"downinter"`
	SlowStart int `json:"slowstart"`
	Rise      int `json:"rise"`
	Fall      int `json:"fall"`
	MaxConn   int `json:"maxconn"`
	MaxQueue  int `json:"maxqueue"`
	Weight    int `json:"weight"`
}

// ServerOptions are what a server has besides its address.
type ServerOptions struct {
	Check string
	ServerSettings
}

var platformServerOptions = ServerOptions{"enabled", ServerSettings{
	Inter: 5000, DownInter: 1000, SlowStart: 60000, Rise: 2, Fall: 2, MaxConn: 250, MaxQueue: 256, Weight: 100,
}}

// DefaultSettings are those that a new server gets where it names none.
func (b Backend) DefaultSettings() ServerSettings {
	if b.defaults == nil {
		return platformServerOptions.ServerSettings
	}
	return *b.defaults
}

// OptionsOf returns the options of the server with that name.
func (b Backend) OptionsOf(server string) ServerOptions {
	if options, ok := b.options[server]; ok {
		return options
	}
	return platformServerOptions
}

// Parts are addressed by a name that is unique within their parent.
type balancerPart interface{ partName() string }

func (b Backend) partName() string  { return b.Name }
func (f Frontend) partName() string { return f.Name }
func (e Endpoint) partName() string { return e.Name }

func findPart[P balancerPart](parts []P, noun, name string) (*P, error) {
	if i := slices.IndexFunc(parts, func(p P) bool { return p.partName() == name }); i >= 0 {
		return &parts[i], nil
	}
	return nil, notFound("Could not find %s %s", noun, name)
}

func checkNewPart[P balancerPart](parts []P, noun, name string) error {
	if _, err := findPart(parts, noun, name); err == nil {
		return conflict("The %s %s already exists", noun, name)
	}
	return checkName(name)
}

func removePart[P balancerPart](parts *[]P, noun, name string) error {
	_, err := findPart(*parts, noun, name)
	*parts = slices.DeleteFunc(*parts, func(p P) bool { return p.partName() == name })
	return err
}

func onBackend(change func(*call, *Backend) error) handler {
	return onBalancer(func(c *call, lb *Balancer) error {
		backend, err := findPart(lb.Backends, "backend", c.str("backendName"))
		if err != nil {
			return err
		}
		return change(c, backend)
	})
}

func onFrontend(change func(*call, *Balancer, *Frontend) error) handler {
	return onBalancer(func(c *call, lb *Balancer) error {
		frontend, err := findPart(lb.Frontends, "frontend", c.str("frontendName"))
		if err != nil {
			return err
		}
		return change(c, lb, frontend)
	})
}

// serverSettings lays what the call names over s.
func (c *call) serverSettings(s ServerSettings) (ServerSettings, error) {
	s = ServerSettings{
		c.intOr("inter", s.Inter), c.intOr("downinter", s.DownInter), c.intOr("slowstart", s.SlowStart),
		c.intOr("rise", s.Rise),
		c.intOr("fall", s.Fall), c.intOr("maxconn", s.MaxConn), c.intOr("maxqueue", s.MaxQueue),
		c.intOr("weight", s.Weight),
	}
	if min(s.Inter, s.DownInter, s.SlowStart, s.Rise, s.Fall, s.MaxConn, s.MaxQueue, s.Weight) < 0 || s.Weight > 255 {
		return s, badRequest("No setting may be negative, and weight should be from 0 to 255")
	}
	return s, nil
}

func (c *call) endpoint(name, address, port string) (Endpoint, error) {
	e := Endpoint{c.str(name), c.str(address), c.int(port)}
	if _, err := netip.ParseAddr(e.Address); err != nil || e.Port < 1 || e.Port > 65535 {
		return e, badRequest("%s:%d is not an IP address and a port", e.Address, e.Port)
	}
	return e, nil
}
