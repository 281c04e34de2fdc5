package decort

import "slices"

// All of these are for admins. Each change has a call of its own.

func onExtnet(method string, id ID) Call { return call("extnet/" + method).with(arg("net_id", id)) }

// An ExtnetLabel is what people call an external network.
type ExtnetLabel struct{ Name, Description string }

// A NewExtnet is what an external network is created from. The platform chooses what is left empty.
type NewExtnet struct {
	ExtnetLabel
	GID ID
	// VLAN is 0 for untagged traffic.
	VLAN                     int
	CIDR, Gateway, OVSBridge string
	// FirstIP and LastIP bound the addresses that it gives out.
	FirstIP, LastIP, DeviceIP string
	DNS, NTP, CheckIPs        []string
	PreReservations           int
	// Virtual means that the platform runs no DHCP in it.
	Virtual bool
	Routes  []Route
}

// CreateExtnet makes an external network, which has to be enabled afterwards.
func CreateExtnet(e NewExtnet) Call {
	return call("extnet/create").
		with(arg("name", e.Name), opt("desc", e.Description), arg("gid", e.GID), arg("vlanId", e.VLAN),
			arg("ipcidr", e.CIDR), opt("gateway", e.Gateway), opt("ovsBridge", e.OVSBridge),
			opt("startIP", e.FirstIP), opt("endIP", e.LastIP), opt("vnfdevIP", e.DeviceIP),
			opts("dns", e.DNS), opts("ntp", e.NTP), opts("checkIps", e.CheckIPs),
			arg("preReservationsNum", e.PreReservations), arg("virtual", e.Virtual), routesParam(e.Routes))
}

// EditExtnet sends only what changes.
func EditExtnet(e Extnet, to ExtnetLabel) Call {
	return onExtnet("update", e.ID).with(arg("name", to.Name).when(to.Name != e.Name), arg("desc", to.Description).
		when(to.Description != e.Description))
}

// EnableExtnet lets an external network be used.
func EnableExtnet(id ID) Call { return onExtnet("enable", id) }

// DisableExtnet takes an external network out of use.
func DisableExtnet(id ID) Call { return onExtnet("disable", id) }

// DestroyExtnet has no restore.
func DestroyExtnet(id ID) Call { return onExtnet("destroy", id) }

// MakeExtnetDefault has no opposite.
func MakeExtnetDefault(id ID) Call { return onExtnet("setDefault", id) }

// SetExtnetDNS replaces the DNS servers.
func SetExtnetDNS(id ID, servers []string) Call {
	return onExtnet("dnsApply", id).with(args("dns_list", servers))
}

// SetExtnetNTP replaces the NTP servers, which no reply tells.
func SetExtnetNTP(id ID, servers []string) Call {
	return onExtnet("ntpApply", id).with(args("ntp_list", servers))
}

// SetExtnetDefaultQoS sets the limits that new interfaces get.
func SetExtnetDefaultQoS(id ID, q QoS) Call {
	return onExtnet("defaultQosUpdate", id).
		with(arg("egress_rate", q.EgressRate), arg("ingress_rate", q.IngressRate), arg("ingress_burst", q.IngressBurst))
}

// ShareExtnet adds an account to those that may use an external network.
func ShareExtnet(id, account ID) Call {
	return onExtnet("accessAdd", id).with(arg("accountId", account))
}

// UnshareExtnet removes an account from those that may use an external network.
func UnshareExtnet(id, account ID) Call {
	return onExtnet("accessRemove", id).with(arg("accountId", account))
}

// DeployExtnetDevice gives a device to an external network that has none.
func DeployExtnetDevice(id ID) Call { return onExtnet("deviceDeploy", id) }

// RemoveExtnetDevice leaves an external network with no device.
func RemoveExtnetDevice(id ID) Call { return onExtnet("deviceRemove", id) }

// RestartExtnetDevice reboots an external network's device.
func RestartExtnetDevice(id ID) Call { return onExtnet("deviceRestart", id) }

// MigrateExtnetDevice moves an external network's device to a stack. No reply tells where it runs.
func MigrateExtnetDevice(id, stack ID) Call {
	return onExtnet("deviceMigrate", id).with(arg("stackId", stack))
}

// RaiseExtnetDevices starts the device of every external network that is down.
func RaiseExtnetDevices() Call { return call("extnet/raiseDown") }

// The checks and the lookup for external networks.
var (
	ExtnetStatus = statusCheck("extnet.status", (*Client).ExtnetDetail)
	ExtnetNamed  = check("extnet.named", (*Client).Extnet, func(e Extnet, want ExtnetLabel) bool {
		return ExtnetLabel{e.Name, e.Description} == want
	})

	ExtnetIsDefault = check("extnet.default", (*Client).Extnet, func(e Extnet, want bool) bool {
		return e.Default == want
	})
	ExtnetHasDevice = check("extnet.device", (*Client).Extnet, func(e Extnet, want bool) bool {
		return e.DeviceID > 0 == want
	})
	ExtnetHasDNS = check("extnet.dns", (*Client).ExtnetDetail, func(e Extnet, want []string) bool {
		return slices.Equal(e.DNS, want)
	})
	ExtnetHasDefaultQoS = check("extnet.defaultqos", (*Client).Extnet, func(e Extnet, want QoS) bool {
		return e.DefaultQoS == want
	})
	ExtnetShared = check("extnet.shared", (*Client).Extnet, func(e Extnet, account ID) bool {
		return slices.Contains(e.SharedWith, account)
	})
	ExtnetUnshared = check("extnet.unshared", (*Client).Extnet, func(e Extnet, account ID) bool {
		return !slices.Contains(e.SharedWith, account)
	})

	// FindExtnet takes a grid's GID as the parent.
	FindExtnet = lookup("extnet", (*Client).Extnets, func(ID) Query { return Query{} }, func(e Extnet) ID {
		return e.GID
	})
)
