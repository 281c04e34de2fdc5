package decort

import (
	"context"
	"slices"
)

// A VM is a virtual machine, which the platform calls a compute.
type VM struct {
	Object
	Owner
	Description string     `json:"desc"`
	TechStatus  TechStatus `json:"techStatus"`
	CPU         int        `json:"cpus"`
	RAM         int        `json:"ram"`
	Driver      string     `json:"driver"`
	ImageID     ID         `json:"imageId"`
	// ImageName comes only from a user's get.
	ImageName string `json:"imageName,omitempty"`
	// Disks have only their IDs in a list, which gives DisksGB instead.
	Disks   []Disk `json:"disks"`
	DisksGB int    `json:"totalDisksSize,omitempty"`
	NICs    []NIC  `json:"interfaces"`
	Tags    Tags   `json:"tags"`
	// StackID and StackName are for admins only.
	StackID   ID     `json:"stackId,omitempty"`
	StackName string `json:"stackName,omitempty"`
	VMFlags
}

// VMFlags go false on any update that leaves them out (VM-11). They came with API 4.2.
type VMFlags struct {
	CPUPin    bool `json:"cpupin"`
	HugePages bool `json:"hpBacked"`
	AutoStart bool `json:"autoStart"`
}

// NetType is the kind of network that a NIC is on.
type NetType string

// The kinds of network.
const (
	NetVins   NetType = "VINS"
	NetExtnet NetType = "EXTNET"
)

// A NIC is a VM's network interface.
type NIC struct {
	NetType NetType `json:"netType"`
	NetID   ID      `json:"netId"`
	IP      string  `json:"ipAddress"`
	MAC     string  `json:"mac"`
}

// BootDisk returns the VM's boot disk, if it has one. Its size is the true one; bootdiskSize is unreliable (VM-15).
func (vm VM) BootDisk() (Disk, bool) {
	if i := slices.IndexFunc(vm.Disks, Disk.IsBoot); i >= 0 {
		return vm.Disks[i], true
	}
	return Disk{}, false
}

// DataDisks returns the disks other than the boot disk.
func (vm VM) DataDisks() []Disk { return slices.DeleteFunc(slices.Clone(vm.Disks), Disk.IsBoot) }

// VMs lists VMs. Query.State is a TechStatus.
func (c *Client) VMs(ctx context.Context, q Query) (Page[VM], error) {
	return list[VM](ctx, c, listOrDeleted("compute", q, opt("techStatus", q.State)).with(
		opt("by_id", q.ID), opt("name", q.Name), opt("ipAddress", q.IP), opt("accountId", q.AccountID), opt("rgId", q.GroupID),
		opt("includedeleted", q.WithDeleted)), q)
}

func onVM(method string, id ID) Call { return call("compute/" + method).with(arg("computeId", id)) }

// VM reads one VM.
func (c *Client) VM(ctx context.Context, id ID) (VM, error) { return get[VM](ctx, c, onVM("get", id)) }

// An OSUser is a login that the platform made in the guest.
type OSUser struct {
	Login    string `json:"login"`
	Password string `json:"password"`
}

// OSUsers reads a VM's logins with their passwords.
func (c *Client) OSUsers(ctx context.Context, id ID) ([]OSUser, error) {
	reply, err := get[struct{ OSUsers []OSUser }](ctx, c, onVM("get", id))
	return reply.OSUsers, err
}

// ConsoleURL returns a secret link to the VM's screen, good for five minutes. It is empty unless the VM runs.
func (c *Client) ConsoleURL(ctx context.Context, id ID) (string, error) {
	return c.text(ctx, onVM("getConsoleUrl", id))
}

// VMAudit lists the calls made on a VM.
func (c *Client) VMAudit(ctx context.Context, id ID) ([]AuditEntry, error) {
	return items[AuditEntry](ctx, c, onVM("audits", id))
}

// VMDevices lists the PCI devices that a VM holds.
func (c *Client) VMDevices(ctx context.Context, id ID) ([]Object, error) {
	return items[Object](ctx, c, onVM("listPciDevice", id))
}
