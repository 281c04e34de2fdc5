package decort

import "context"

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
	VMStorage
	VMNetwork
	Tags Tags `json:"tags"`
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
