package decort

import (
	"context"
	"fmt"
	"slices"
	"strings"
)

// A Vins is a private network with a virtual router.
type Vins struct {
	Object
	Owner
	Network    string `json:"network"`
	ExternalIP string `json:"externalIP"`

	// These come from VinsDetail, and the first four from an admin's list too.
	Description string     `json:"desc,omitempty"`
	GID         ID         `json:"gid,omitempty"`
	Gateway     string     `json:"defaultGW,omitempty"`
	DefaultQoS  QoS        `json:"defaultQos,omitzero"`
	ExtnetID    ID         `json:"extnetId,omitempty"`
	Router      VinsRouter `json:"router,omitzero"`
}

// A VinsRouter is the device that gives a private network its DHCP, its uplink and its NAT.
type VinsRouter struct {
	TechStatus TechStatus `json:"techStatus"`
	// StackID is where it runs.
	StackID ID  `json:"stackId,omitempty"`
	QoS     QoS `json:"qos"`
	// FirstIP and LastIP bound the addresses that it gives out.
	FirstIP string   `json:"firstIp"`
	LastIP  string   `json:"lastIp"`
	DNS     []string `json:"dns"`
}

// VinsList lists private networks.
func (c *Client) VinsList(ctx context.Context, q Query) (Page[Vins], error) {
	return list[Vins](ctx, c, vinsList(q), q)
}

func vinsList(q Query) Call {
	return listOrDeleted("vins", q, opt("includeDeleted", q.WithDeleted)).with(
		opt("by_id", q.ID), opt("name", q.Name), opt("extIp", q.IP), opt("accountId", q.AccountID),
		opt("rgId", q.GroupID))
}

// Vins reads what a list tells of one private network. Unlike VinsDetail's, its reply does not grow with the VMs.
func (c *Client) Vins(ctx context.Context, id ID) (Vins, error) {
	return listed(ctx, c, func(c *Client, ctx context.Context, q Query) (Page[Vins], error) {
		q.WithDeleted = true
		return c.VinsList(ctx, q)
	}, id)
}

func onVins(method string, id ID) Call { return call("vins/" + method).with(arg("vinsId", id)) }

// vinsReply is apart from Vins because an admin's list has numbers under the same keys of vnfs.
type vinsReply struct {
	Vins
	NetMask int
	VNFDev  struct {
		TechStatus TechStatus
		Config     struct{ Resources struct{ StackID ID } }
		Interfaces []struct {
			NetType NetType
			QoS     QoS
		}
	}
	VNFs struct {
		DHCP struct {
			Config struct {
				DNS     []string
				FirstIP string `json:"ip_start"`
				LastIP  string `json:"ip_end"`
			}
		}
		GW struct {
			Config struct {
				ExtnetID ID     `json:"ext_net_id"`
				IP       string `json:"ext_net_ip"`
				QoS      QoS
			}
		}
	}
}

// VinsDetail reads one private network with its router.
func (c *Client) VinsDetail(ctx context.Context, id ID) (Vins, error) {
	reply, err := get[vinsReply](ctx, c, onVins("get", id))
	v, dhcp, uplink := reply.Vins, reply.VNFs.DHCP.Config, reply.VNFs.GW.Config
	if v.Network != "" && !strings.Contains(v.Network, "/") {
		v.Network = fmt.Sprintf("%s/%d", v.Network, reply.NetMask)
	}
	v.ExtnetID, v.ExternalIP = max(uplink.ExtnetID, 0), uplink.IP
	v.Router = VinsRouter{TechStatus: reply.VNFDev.TechStatus, StackID: reply.VNFDev.Config.Resources.StackID,
		QoS:     uplink.QoS,
		FirstIP: dhcp.FirstIP, LastIP: dhcp.LastIP, DNS: dhcp.DNS}
	for _, nic := range reply.VNFDev.Interfaces {
		if nic.NetType == NetVins && nic.QoS != (QoS{}) {
			v.Router.QoS = nic.QoS
		}
	}
	return v, err
}

// VinsAudit lists the calls made on a private network.
func (c *Client) VinsAudit(ctx context.Context, id ID) ([]AuditEntry, error) {
	return items[AuditEntry](ctx, c, onVins("audits", id))
}

// VMsNear lists the VMs that can be in a private network: those of its group, or of its account.
func (c *Client) VMsNear(ctx context.Context, v Vins) ([]VM, error) {
	return All(ctx, c, (*Client).VMs, Query{AccountID: v.AccountID, GroupID: v.GroupID, WithDeleted: true},
		func(vm VM) bool {
			return vm.AccountID == v.AccountID && !vm.Status.Final()
		})
}

// VinsVMs lists the VMs that have an interface in a private network, for which
// there is no filter. Those in the recycle bin keep theirs.
func (c *Client) VinsVMs(ctx context.Context, v Vins) ([]VM, error) {
	near, err := c.VMsNear(ctx, v)
	return slices.DeleteFunc(near, func(vm VM) bool { return len(vm.AddressesIn(NetVins, v.ID)) == 0 }), err
}

// AddressesIn lists the VM's addresses in one network.
func (vm VM) AddressesIn(netType NetType, id ID) (addresses []string) {
	for _, nic := range vm.NICs {
		if nic.NetType == netType && nic.NetID == id {
			addresses = append(addresses, nic.IP)
		}
	}
	return addresses
}

// A NewVins is what a private network is created from. With no CIDR, the platform picks one.
type NewVins struct {
	Name, Description, CIDR string
	PreReservations         int
	Routes                  []Route
}

func createVins(method string, v NewVins) Call {
	return call("vins/"+method).reason().with(arg("name", v.Name), opt("desc", v.Description), opt("ipcidr", v.CIDR),
		arg("preReservationsNum", v.PreReservations), routesParam(v.Routes))
}

// CreateVinsInGroup makes a private network. uplink is nil for none, which has to be said as -1.
func CreateVinsInGroup(group ID, v NewVins, uplink *Uplink) Call {
	if uplink == nil {
		uplink = &Uplink{ExtnetID: -1}
	}
	return createVins("createInRG", v).
		with(arg("rgId", group), arg("extNetId", uplink.ExtnetID), opt("extIp", uplink.IP))
}

// CreateVinsInAccount makes a private network that all of an account's groups in a grid can use. It has no uplink yet.
func CreateVinsInAccount(account, gid ID, v NewVins) Call {
	return createVins("createInAccount", v).with(arg("accountId", account), opt("gid", gid))
}

// EnableVins lets a disabled private network be used again.
func EnableVins(id ID) Call { return onVins("enable", id).reason() }

// DisableVins takes a private network out of use.
func DisableVins(id ID) Call { return onVins("disable", id).reason() }

// RestoreVins takes a private network out of the recycle bin.
func RestoreVins(id ID) Call { return onVins("restore", id).reason() }

// DeleteVins removes a private network. One with VMs needs force, which detaches them.
func DeleteVins(id ID, permanently, force bool) Call {
	return onVins("delete", id).reason().with(arg("permanently", permanently), arg("force", force))
}

// The check and the lookups for private networks. A name is unique in a group, or among an account's own.
var (
	VinsStatus = statusCheck("vins.status", (*Client).VinsDetail)

	FindVins        = lookup("vins", (*Client).VinsList, inGroup, func(v Vins) ID { return v.GroupID })
	FindAccountVins = lookup("account.vins", (*Client).VinsList, inAccount, func(v Vins) ID {
		if v.GroupID > 0 {
			return 0
		}
		return v.AccountID
	})
)
