package decort

import (
	"context"
	"slices"
)

// An Uplink is a router's place in an external network.
// In a request, the network 0 is the default one and no IP is any.
type Uplink struct {
	ExtnetID ID     `json:"ext_net_id"`
	IP       string `json:"ip"`
	Gateway  string `json:"default_gw,omitempty"`
	Status   Status `json:"status,omitempty"`
}

// Uplinks lists a private network's uplinks, of which there is at most one.
func (c *Client) Uplinks(ctx context.Context, vins ID) ([]Uplink, error) {
	uplinks, err := items[Uplink](ctx, c, onVins("extNetList", vins))
	return slices.DeleteFunc(uplinks, func(u Uplink) bool { return u.Status.Gone() }), err
}

// ConnectVins gives an uplink to a private network that has none.
func ConnectVins(id ID, to Uplink) Call {
	return onVins("extNetConnect", id).reason().with(opt("netId", to.ExtnetID), opt("ip", to.IP))
}

// DisconnectVins takes a private network's uplink away.
func DisconnectVins(id ID) Call { return onVins("extNetDisconnect", id).reason() }

// RestartRouter reboots a private network's router.
func RestartRouter(vins ID) Call { return onVins("vnfdevRestart", vins).reason() }

// RedeployRouter replaces a private network's router with a new one.
func RedeployRouter(vins ID) Call { return onVins("vnfdevRedeploy", vins).reason() }

// StartRouter is for admins.
func StartRouter(vins ID) Call { return onVins("vnfdevStart", vins).reason() }

// StopRouter is for admins.
func StopRouter(vins ID) Call { return onVins("vnfdevStop", vins).reason() }

// ResetRouter is for admins.
func ResetRouter(vins ID) Call { return onVins("vnfdevReset", vins).reason() }

// RaiseRouters starts the router of every private network on the platform that is down. It is for admins.
func RaiseRouters() Call { return call("vins/raiseDown") }

// QoS limits an interface's traffic, in kbit. Zero is no limit.
type QoS struct {
	EgressRate   int `json:"eRate"`
	IngressRate  int `json:"inRate"`
	IngressBurst int `json:"inBurst"`
}

// vinsQoS spells the burst as the SDK does, which may be its own slip, so the change has to be read back.
func vinsQoS(method string, id ID, q QoS) Call {
	return onVins(method, id).
		with(arg("egress_rate", q.EgressRate), arg("ingress_rate", q.IngressRate), arg("ingress_birst", q.IngressBurst))
}

// SetVinsDefaultQoS sets the limits that new interfaces get. It is for admins.
func SetVinsDefaultQoS(id ID, q QoS) Call { return vinsQoS("defaultQosUpdate", id, q) }

// SetVinsQoS sets the limits of the interfaces that exist. It is for admins.
func SetVinsQoS(id ID, q QoS) Call { return vinsQoS("netQos", id, q) }

// Checks of a private network's router.
var (
	VinsConnected = check("vins.connected", (*Client).Uplinks, func(uplinks []Uplink, want bool) bool {
		return len(uplinks) > 0 == want
	})
	VinsUplinked = check("vins.uplink", (*Client).Uplinks, func(uplinks []Uplink, want Uplink) bool {
		return slices.ContainsFunc(uplinks, func(u Uplink) bool {
			return (want.ExtnetID == 0 || u.ExtnetID == want.ExtnetID) && (want.IP == "" || u.IP == want.IP)
		})
	})
	RouterPower = check("vins.power", (*Client).VinsDetail, func(v Vins, want TechStatus) bool {
		return v.Router.TechStatus == want
	})
	VinsHasQoS = check("vins.qos", (*Client).VinsDetail, func(v Vins, want QoS) bool {
		return v.Router.QoS == want
	})
	VinsHasDefaultQoS = check("vins.defaultqos", (*Client).VinsDetail, func(v Vins, want QoS) bool {
		return v.DefaultQoS == want
	})
)
