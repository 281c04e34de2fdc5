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
	RAM         int        `json:"ram" unit:"MB"`
	Driver      string     `json:"driver"`
	GID         ID         `json:"gid"`
	ImageID     ID         `json:"imageId"`
	// ImageName comes only from a user's get.
	ImageName string `json:"imageName,omitempty"`
	VMStorage
	VMNetwork
	VMAffinity
	Tags         Tags         `json:"tags"`
	CustomFields CustomFields `json:"customFields"`
	// ManagerID is set if a cluster or a service manages the VM.
	ManagerID ID         `json:"managerId,omitempty"`
	Grants    EveryGrant `json:"acl,omitempty"`
	// ComputeCIID is its compute configuration item, or 0.
	ComputeCIID ID `json:"computeciId"`
	// Pinned keeps the VM on its stack.
	Pinned bool `json:"pinned"`
	// StackID and StackName are for admins only.
	StackID   ID     `json:"stackId,omitempty"`
	StackName string `json:"stackName,omitempty"`
	VMTuning
}

// Managed reports whether a cluster or a service has the VM for a part.
func (vm VM) Managed() bool { return vm.ManagerID != 0 }

// The drivers of a VM.
const (
	DriverX86       = "KVM_X86"
	DriverStateless = "SVA_KVM_X86"
	DriverPPC       = "KVM_PPC"
)

// ArchPPC is the architecture of the images that DriverPPC boots.
const ArchPPC = "PPC64_LE"

// VMTuning is the settings that came with API 4.2. The flags go false on any update that leaves them out.
type VMTuning struct {
	CPUPin        bool   `json:"cpupin"`
	HugePages     bool   `json:"hpBacked"`
	AutoStart     bool   `json:"autoStart"`
	Chipset       string `json:"chipset,omitempty"`
	NUMA          string `json:"numaAffinity,omitempty"`
	PreferredCPUs []int  `json:"preferredCpu,omitempty"`
}

// SameHardware compares all but auto-start: the settings that change only while the VM is stopped.
func (t VMTuning) SameHardware(other VMTuning) bool {
	return t.CPUPin == other.CPUPin && t.HugePages == other.HugePages && t.Chipset == other.Chipset &&
		t.NUMA == other.NUMA &&
		slices.Equal(t.PreferredCPUs, other.PreferredCPUs)
}

// VMs lists VMs. Query.State is a TechStatus.
func (c *Client) VMs(ctx context.Context, q Query) (Page[VM], error) {
	if q.NoClusterNodes {
		return c.vmsButClusterNodes(ctx, q)
	}
	if q.NodeID != 0 {
		return c.vmsOnNode(ctx, q)
	}
	return list[VM](ctx, c, vmList(q), q)
}

func vmList(q Query) Call {
	state := opt("techStatus", q.State)
	if status := Status(q.State); status == Modeled || status == Disabled {
		state = arg("status", q.State)
	}
	// An incomplete or disabled VM has no power either, but goes by its status.
	inService := arg("status", Enabled).when(TechStatus(q.State) == Stopped && !q.Deleted)
	return listOrDeleted("compute", q, state).with(inService,
		opt("by_id", q.ID), opt("name", q.Name), opt("ipAddress", q.IP), opt("accountId", q.AccountID),
		opt("rgId", q.GroupID),
		opt("includedeleted", q.WithDeleted))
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

// A VMEvent is something that happened to a VM, in the platform's words.
type VMEvent struct {
	At      Unix   `json:"epoch"`
	Message string `json:"message"`
}

// VMEvents lists what has happened to a VM.
func (c *Client) VMEvents(ctx context.Context, id ID) ([]VMEvent, error) {
	return items[VMEvent](ctx, c, onVM("getAudits", id))
}

// GuestLog reads a file inside a running VM. It may hold secrets.
func (c *Client) GuestLog(ctx context.Context, id ID, path string) (string, error) {
	return c.text(ctx, onVM("getLog", id).with(arg("path", path)))
}
