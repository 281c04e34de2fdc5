package sim

import "cmp"

func init() {
	const id = "vinsId!:int a.reason"
	read(both, "vins/extNetList", "vinsId!:int", readVins(listUplinks))
	write(both, "vins/extNetConnect", id+" netId:int ip", changeVins(connectVins))
	write(both, "vins/extNetDisconnect", id, changeVins(disconnectVins))

	write(both, "vins/vnfdevRestart", id, onRunningRouter(func(r *Router) { r.Restarts++ }))
	write(cloudbroker, "vins/vnfdevReset", id, onRunningRouter(func(r *Router) { r.Resets++ }))
	write(cloudbroker, "vins/vnfdevStop", id, onRunningRouter(func(r *Router) { r.TechStatus = techStopped }))
	write(cloudbroker, "vins/vnfdevStart", id, changeVins(startRouter))
	write(both, "vins/vnfdevRedeploy", id, changeVins(redeployRouter))
	write(cloudbroker, "vins/raiseDown", "", raiseDownRouters)

	const rates = "vinsId!:int egress_rate:int ingress_rate:int ingress_birst:int"
	write(cloudbroker, "vins/defaultQosUpdate", rates,
		changeVins(func(c *call, v *Vins) error { return v.DefaultQoS.update(c, "ingress_birst") }))
	write(cloudbroker, "vins/netQos", rates,
		changeVins(func(c *call, v *Vins) error { return v.QoS.update(c, "ingress_birst") }))
}

// A Router is the device that serves a ViNS, which the API calls a VNF device.
type Router struct {
	TechStatus                  string
	Restarts, Resets, Redeploys int
}

// QoS limits an interface's traffic, in kbit. Zero is no limit.
type QoS struct{ EgressRate, IngressRate, IngressBurst int }

func (q QoS) wire() qosWire {
	return qosWire{ERate: q.EgressRate, InRate: q.IngressRate, InBurst: q.IngressBurst}
}

// update keeps what the call leaves out. The name of the burst differs from call to call.
func (q *QoS) update(c *call, burst string) error {
	to := QoS{c.intOr("egress_rate", q.EgressRate), c.intOr("ingress_rate", q.IngressRate),
		c.intOr(burst, q.IngressBurst)}
	if min(to.EgressRate, to.IngressRate, to.IngressBurst) < 0 {
		return badRequest("A rate cannot be negative")
	}
	*q = to
	return nil
}

func onRunningRouter(change func(*Router)) handler {
	return changeVins(func(_ *call, v *Vins) error {
		if v.Router.TechStatus != techStarted {
			return conflict("The VNF device of ViNS %s is %s", v.Name, v.Router.TechStatus)
		}
		change(&v.Router)
		return nil
	})
}

func startRouter(_ *call, v *Vins) error {
	if v.Router.TechStatus == techStarted {
		return conflict("The VNF device of ViNS %s is already started", v.Name)
	}
	v.Router.TechStatus = techStarted
	return nil
}

func redeployRouter(_ *call, v *Vins) error {
	v.Router.TechStatus = techStarted
	v.Router.Redeploys++
	return nil
}

func raiseDownRouters(c *call) (any, error) {
	for _, v := range c.Vins.Where(func(v *Vins) bool {
		return v.Status == statusEnabled && v.Router.TechStatus == techDown
	}) {
		v.Router.TechStatus = techStarted
	}
	return true, nil
}

func connectVins(c *call, v *Vins) error {
	if v.Uplink != nil {
		return conflict("ViNS %s is already connected to an external network", v.Name)
	}
	return c.connect(v, c.int("netId"), "ip")
}

// connect gives a ViNS an uplink, at the address in a parameter if that was sent. The ID 0 is the default network.
func (c *call) connect(v *Vins, extnetID int, ipParam string) error {
	extnet, err := c.extnetFor(v.place(), extnetID)
	if err != nil {
		return err
	}
	uplink := &NIC{Network: extnet, claimant: v.Account}
	uplink.IP, err = c.optionalIP(ipParam)
	if err := cmp.Or(err, checkNICs([]*NIC{uplink}), c.checkQuota(v.place(), demand{publicIPs: 1})); err != nil {
		return err
	}
	c.plug(uplink)
	v.Uplink = uplink
	return nil
}

func disconnectVins(_ *call, v *Vins) error {
	if v.Uplink == nil {
		return conflict("ViNS %s is not connected to an external network", v.Name)
	}
	v.disconnect()
	return nil
}

// disconnect takes the NAT rules along.
func (v *Vins) disconnect() {
	unplug(v.Uplink)
	v.Uplink, v.NATRules = nil, nil
}

type uplinkWire struct {
	DefaultGW  string `json:"default_gw"`
	ExtNetID   int    `json:"ext_net_id"`
	IP         string `json:"ip"`
	PrefixLen  int    `json:"prefixlen"`
	Status     string `json:"status"`
	TechStatus string `json:"techStatus"`
}

func listUplinks(_ *call, v *Vins) page[uplinkWire] {
	if v.Uplink == nil {
		return whole([]uplinkWire{})
	}
	n := v.Uplink.Network
	return whole([]uplinkWire{{n.gateway().String(), n.ID, v.Uplink.address(), n.Prefix.Bits(), v.Status,
		v.Router.TechStatus}})
}
