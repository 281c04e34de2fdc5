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
	ImageID       int              `json:"imageId"`
	PartK8s       bool             `json:"partK8s"`
	PrimaryNode   balancerNodeWire `json:"primaryNode"`
	RGID          int              `json:"rgId"`
	SecondaryNode balancerNodeWire `json:"secondaryNode"`
	SysctlParams  document         `json:"sysctlParams"`
	TechStatus    string           `json:"techStatus"`
	VinsID        int              `json:"vinsId"`
}

func (lb *Balancer) wire() balancerWire {
	return balancerWire{
		identityWire: lb.identity(), placeWire: lb.placeIn(lb.Group.Grid), Desc: lb.Description, TechStatus: lb.TechStatus,
		RGID: lb.Group.ID, ExtnetID: lb.Extnet.ID, VinsID: idOf(lb.Vins), ImageID: idOf(lb.Image), PartK8s: lb.ForCluster,
		HAMode: lb.Floating.Front != nil, FrontendHAIP: lb.Floating.Front.address(), BackendHAIP: lb.Floating.Back.address(),
		PrimaryNode: lb.Primary.wire(), SecondaryNode: lb.Secondary.wire(), DPAPIUser: "dataplane", SysctlParams: document(lb.Sysctl),
		Backends: each(lb.Backends, Backend.wire), Frontends: each(lb.Frontends, Frontend.wire),
	}
}

type userBalancerWire struct {
	balancerWire
	historyWire
	RGName string `json:"rgName"`
}

func (lb *Balancer) userWire() userBalancerWire {
	return userBalancerWire{lb.wire(), lb.history(), lb.Group.Name}
}

type adminBalancerWire struct {
	balancerWire
	modelWire
	DPAPIPassword string `json:"dpApiPassword"`
}

func (lb *Balancer) adminWire() adminBalancerWire {
	return adminBalancerWire{lb.wire(), model("lb"), secretOf("dataplane", lb.ID)}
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
	GUID      string `json:"guid"`
	Inter     int    `json:"inter"`
	DownInter int    `json:"downinter"`
	SlowStart int    `json:"slowstart"`
	Rise      int    `json:"rise"`
	Fall      int    `json:"fall"`
	MaxConn   int    `json:"maxconn"`
	MaxQueue  int    `json:"maxqueue"`
	Weight    int    `json:"weight"`
}

var defaultServerSettings = serverSettingsWire{
	Inter: 5000, DownInter: 1000, SlowStart: 60000, Rise: 2, Fall: 2, MaxConn: 250, MaxQueue: 256, Weight: 100,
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
		Name: b.Name, Algorithm: b.Algorithm, ServerDefaultSettings: defaultServerSettings,
		Servers: each(b.Servers, func(e Endpoint) serverWire { return serverWire{e.wire(), "enabled", defaultServerSettings} }),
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
