package sim

type balancerWire struct {
	identityWire
	placeWire
	HAMode        bool             `json:"HAmode"`
	ACL           emptyList        `json:"acl"`
	BackendHAIP   string           `json:"backendHAIP"`
	Backends      []backendWire    `json:"backends"`
	Desc          string           `json:"desc"`
	DPAPIUser     string           `json:"dpApiUser"`
	ExtnetID      int              `json:"extnetId"`
	FrontendHAIP  string           `json:"frontendHAIP"`
	Frontends     []frontendWire   `json:"frontends"`
	PrimaryNode   balancerNodeWire `json:"primaryNode"`
	RGID          int              `json:"rgId"`
	SecondaryNode balancerNodeWire `json:"secondaryNode"`
	SysctlParams  document         `json:"sysctlParams"`
	TechStatus    string           `json:"techStatus"`
	VinsID        int              `json:"vinsId"`
}

func (lb *Balancer) wire() balancerWire {
	return balancerWire{
		identityWire: lb.identity(), placeWire: lb.placeIn(lb.Group.Grid), Desc: lb.Description,
		TechStatus: lb.TechStatus,
		RGID:       lb.Group.ID, ExtnetID: idOf(lb.Extnet), VinsID: idOf(lb.Vins),
		HAMode: lb.HighlyAvailable(), FrontendHAIP: lb.Floating.Front.address(),
		BackendHAIP: lb.Floating.Back.address(),
		PrimaryNode: lb.Primary.wire(), SecondaryNode: lb.Secondary.wire(), DPAPIUser: "dataplane",
		SysctlParams: document(lb.Sysctl),
		Backends:     each(lb.Backends, Backend.wire), Frontends: each(lb.Frontends, Frontend.wire),
	}
}

// balancerOriginWire is in every reply but an admin's list.
type balancerOriginWire struct {
	ImageID int  `json:"imageId"`
	PartK8s bool `json:"partK8s"`
}

func (lb *Balancer) origin() balancerOriginWire {
	return balancerOriginWire{idOf(lb.Image), lb.ForCluster}
}

// dataplaneWire is in every reply but a user's get.
type dataplaneWire struct {
	DPAPIPassword string `json:"dpApiPassword"`
}

func (lb *Balancer) dataplane() dataplaneWire { return dataplaneWire{secretOf("dataplane", lb.ID)} }

type userBalancerWire struct {
	balancerWire
	balancerOriginWire
	historyWire
	RGName string `json:"rgName"`
}

func (lb *Balancer) userWire() userBalancerWire {
	return userBalancerWire{lb.wire(), lb.origin(), lb.history(), lb.Group.Name}
}

type userBalancerItemWire struct {
	userBalancerWire
	dataplaneWire
}

func (lb *Balancer) userItem() userBalancerItemWire {
	return userBalancerItemWire{lb.userWire(), lb.dataplane()}
}

type adminBalancerWire struct {
	balancerWire
	balancerOriginWire
	modelWire
	dataplaneWire
}

func (lb *Balancer) adminWire() adminBalancerWire {
	return adminBalancerWire{lb.wire(), lb.origin(), model("lb"), lb.dataplane()}
}

type adminBalancerItemWire struct {
	balancerWire
	historyWire
	dataplaneWire
	RGName string `json:"rgName"`
}

func (lb *Balancer) adminItem() adminBalancerItemWire {
	return adminBalancerItemWire{lb.wire(), lb.history(), lb.dataplane(), lb.Group.Name}
}

type balancerNodeWire struct {
	BackendIP  string `json:"backendIp"`
	ComputeID  int    `json:"computeId"`
	FrontendIP string `json:"frontendIp"`
	GUID       string `json:"guid"`
	MgmtIP     string `json:"mgmtIp"`
	NetworkID  int    `json:"networkId"`
}

func (n BalancerNode) wire() balancerNodeWire {
	return balancerNodeWire{BackendIP: n.Back.address(), FrontendIP: n.Front.address()}
}

type serverSettingsWire struct {
	GUID string `json:"guid"`
	ServerSettings
}

type endpointWire struct {
	GUID    string `json:"guid"`
	Name    string `json:"name"`
	Address string `json:"address"`
	Port    int    `json:"port"`
}

func (e Endpoint) wire() endpointWire {
	return endpointWire{Name: e.Name, Address: e.Address, Port: e.Port}
}

type serverWire struct {
	endpointWire
	Check          string             `json:"check"`
	ServerSettings serverSettingsWire `json:"serverSettings"`
}

type backendWire struct {
	GUID                  string             `json:"guid"`
	Name                  string             `json:"name"`
	Algorithm             string             `json:"algorithm"`
	ServerDefaultSettings serverSettingsWire `json:"serverDefaultSettings"`
	Servers               []serverWire       `json:"servers"`
}

func (b Backend) wire() backendWire {
	return backendWire{
		Name: b.Name, Algorithm: b.Algorithm,
		ServerDefaultSettings: serverSettingsWire{ServerSettings: b.DefaultSettings()},
		Servers: each(b.Servers, func(e Endpoint) serverWire {
			options := b.OptionsOf(e.Name)
			return serverWire{e.wire(), options.Check, serverSettingsWire{ServerSettings: options.ServerSettings}}
		}),
	}
}

type frontendWire struct {
	GUID     string         `json:"guid"`
	Name     string         `json:"name"`
	Backend  string         `json:"backend"`
	Bindings []endpointWire `json:"bindings"`
}

func (f Frontend) wire() frontendWire {
	return frontendWire{Name: f.Name, Backend: f.Backend, Bindings: each(f.Bindings, Endpoint.wire)}
}
