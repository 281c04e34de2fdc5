package decort

import (
	"cmp"
	"net"
	"slices"
	"strconv"
)

// The parts of a balancer are addressed by names that are unique within their parent and never change.

// A Frontend takes connections on its bindings and hands them to one backend.
type Frontend struct {
	Name     string     `json:"name"`
	Backend  string     `json:"backend"`
	Bindings []Endpoint `json:"bindings"`
}

// An Endpoint is a named address and port: a binding, or the core of a Server.
type Endpoint struct {
	Name    string `json:"name"`
	Address string `json:"address"`
	Port    int    `json:"port"`
}

// Socket is the address with its port, such as 10.0.0.5:80.
func (e Endpoint) Socket() string { return net.JoinHostPort(e.Address, strconv.Itoa(e.Port)) }

// A Backend shares connections among its servers.
type Backend struct {
	Name      string         `json:"name"`
	Algorithm Algorithm      `json:"algorithm"`
	Defaults  ServerSettings `json:"serverDefaultSettings"`
	Servers   []Server       `json:"servers"`
}

// Algorithm is how a backend picks a server.
type Algorithm string

// The ways in which a backend picks a server.
const (
	RoundRobin       Algorithm = "roundrobin"
	StaticRoundRobin Algorithm = "static-rr"
	LeastConnections Algorithm = "leastconn"
)

// A Server is a member of a backend.
type Server struct {
	Endpoint
	Check    HealthCheck    `json:"check"`
	Settings ServerSettings `json:"serverSettings"`
}

// HealthCheck says whether a server's health is checked.
type HealthCheck string

// The values of a HealthCheck.
const (
	HealthChecked   HealthCheck = "enabled"
	HealthUnchecked HealthCheck = "disabled"
)

// ServerSettings say how a server is checked and loaded. Times are in ms.
type ServerSettings struct {
	Interval     int `json:"inter"`
	DownInterval int `json:"downinter"`
	SlowStart    int `json:"slowstart"`
	Rise         int `json:"rise"`
	Fall         int `json:"fall"`
	MaxConn      int `json:"maxconn"`
	MaxQueue     int `json:"maxqueue"`
	Weight       int `json:"weight"`
}

// UsualServerSettings are those of the vendor's samples.
var UsualServerSettings = ServerSettings{Interval: 5000, DownInterval: 1000, SlowStart: 60000, Rise: 2, Fall: 2,
	MaxConn: 250, MaxQueue: 256, Weight: 100}

// params has every setting, since a weight of 0 is a real one.
func (s ServerSettings) params() []Param {
	return []Param{arg("inter", s.Interval), arg("downinter", s.DownInterval), arg("slowstart", s.SlowStart),
		arg("rise", s.Rise),
		arg("fall", s.Fall), arg("maxconn", s.MaxConn), arg("maxqueue", s.MaxQueue), arg("weight", s.Weight)}
}

// A Part is a Frontend, an Endpoint, a Backend or a Server.
type Part interface{ PartName() string }

// PartName implements Part.
func (f Frontend) PartName() string { return f.Name }

// PartName implements Part.
func (e Endpoint) PartName() string { return e.Name }

// PartName implements Part.
func (b Backend) PartName() string { return b.Name }

// PartNamed finds a part among its siblings.
func PartNamed[P Part](parts []P, name string) (part P, found bool) {
	i := slices.IndexFunc(parts, func(p P) bool { return p.PartName() == name })
	if i < 0 {
		return part, false
	}
	return parts[i], true
}

// SettingsOf is a server's own settings or, if the platform tells none, those that stand in for them.
func (b Backend) SettingsOf(server Server) ServerSettings {
	return cmp.Or(server.Settings, b.Defaults, UsualServerSettings)
}

// FrontendsOf lists the frontends that lead to a backend.
func (b Balancer) FrontendsOf(backend string) []Frontend {
	return slices.DeleteFunc(slices.Clone(b.Frontends), func(f Frontend) bool { return f.Backend != backend })
}

func onBackend(method string, id ID, backend string) Call {
	return onBalancer(method, id).with(arg("backendName", backend))
}

func backendCall(method string, id ID, b Backend) Call {
	return onBackend(method, id, b.Name).with(arg("algorithm", b.Algorithm)).with(b.Defaults.params()...)
}

// CreateBackend makes a backend, without its servers.
func CreateBackend(id ID, b Backend) Call { return backendCall("backendCreate", id, b) }

// UpdateBackend sets a backend's algorithm and defaults.
func UpdateBackend(id ID, b Backend) Call { return backendCall("backendUpdate", id, b) }

// DeleteBackend removes a backend. Its frontends and servers go first, as the platform presumably requires.
func DeleteBackend(id ID, backend string) Call { return onBackend("backendDelete", id, backend) }

func serverCall(method string, id ID, backend string, s Server) Call {
	return onBackend(method, id, backend).
		with(arg("serverName", s.Name), addressParam("address", s.Address), arg("port", s.Port), arg("check", s.Check)).
		with(s.Settings.params()...)
}

// AddServer adds a server to a backend.
func AddServer(id ID, backend string, s Server) Call {
	return serverCall("backendServerAdd", id, backend, s)
}

// UpdateServer sends the address and the port even if they stay, as the method requires both.
func UpdateServer(id ID, backend string, s Server) Call {
	return serverCall("backendServerUpdate", id, backend, s)
}

// DeleteServer takes a server out of a backend.
func DeleteServer(id ID, backend, server string) Call {
	return onBackend("backendServerDelete", id, backend).with(arg("serverName", server))
}

func onFrontend(method string, id ID, frontend string) Call {
	return onBalancer(method, id).with(arg("frontendName", frontend))
}

// CreateFrontend makes a frontend for a backend that exists, without its bindings. A frontend has no update.
func CreateFrontend(id ID, f Frontend) Call {
	return onFrontend("frontendCreate", id, f.Name).with(arg("backendName", f.Backend))
}

// DeleteFrontend removes a frontend. Its bindings go first, as the platform presumably requires.
func DeleteFrontend(id ID, frontend string) Call { return onFrontend("frontendDelete", id, frontend) }

func bindingCall(method string, id ID, frontend string, b Endpoint) Call {
	return onFrontend(method, id, frontend).
		with(arg("bindingName", b.Name), addressParam("bindingAddress", b.Address), arg("bindingPort", b.Port))
}

// AddBinding makes a frontend listen on an address and a port.
func AddBinding(id ID, frontend string, b Endpoint) Call {
	return bindingCall("frontendBind", id, frontend, b)
}

// UpdateBinding sends the address and the port even if one stays, as the method expects both.
func UpdateBinding(id ID, frontend string, b Endpoint) Call {
	return bindingCall("frontendBindingUpdate", id, frontend, b)
}

// DeleteBinding removes a binding.
func DeleteBinding(id ID, frontend, binding string) Call {
	return onFrontend("frontendBindDelete", id, frontend).with(arg("bindingName", binding))
}

// A PartPath names a backend or a frontend, or with Child, one of its servers or bindings.
type PartPath struct{ Backend, Frontend, Child string }

func (b Balancer) has(path PartPath) bool {
	backend, isBackend := PartNamed(b.Backends, path.Backend)
	frontend, isFrontend := PartNamed(b.Frontends, path.Frontend)
	if path.Child == "" {
		return isBackend || isFrontend
	}
	_, isServer := PartNamed(backend.Servers, path.Child)
	_, isBinding := PartNamed(frontend.Bindings, path.Child)
	return isServer || isBinding
}

// A PartIn is a server or a binding with the name of its parent.
type PartIn[P Part] struct {
	Parent string
	Part   P
}

// Checks for the parts of a balancer.
var (
	BalancerHas   = check("balancer.has", (*Client).Balancer, Balancer.has)
	BalancerLacks = check("balancer.lacks", (*Client).Balancer, func(b Balancer, path PartPath) bool {
		return !b.has(path)
	})
	BalancerBare = check("balancer.bare", (*Client).Balancer, func(b Balancer, want bool) bool {
		return (len(b.Frontends)+len(b.Backends) == 0) == want
	})

	// BackendIs leaves the servers out of account.
	BackendIs = check("balancer.backend", (*Client).Balancer, func(b Balancer, want Backend) bool {
		backend, _ := PartNamed(b.Backends, want.Name)
		return backend.Algorithm == want.Algorithm && backend.Defaults == want.Defaults
	})
	ServerIs = check("balancer.server", (*Client).Balancer, func(b Balancer, want PartIn[Server]) bool {
		backend, _ := PartNamed(b.Backends, want.Parent)
		return slices.Contains(backend.Servers, want.Part)
	})
	BindingIs = check("balancer.binding", (*Client).Balancer, func(b Balancer, want PartIn[Endpoint]) bool {
		frontend, _ := PartNamed(b.Frontends, want.Parent)
		return slices.Contains(frontend.Bindings, want.Part)
	})
)
