package sim

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const defaultCPURatio = 2.5

var resourceTypes = []string{"compute", "vins", "k8s", "openshift", "lb", "flipgroup"}

func init() {
	declareAllowance("account", "accountId", func(c *call) (*Allowance, error) {
		account, err := c.accountToChange(statusDisabled)
		if err != nil {
			return nil, err
		}
		return &account.Allowance, nil
	})
	declareAllowance("rg", "rgId", func(c *call) (*Allowance, error) {
		group, err := c.groupToChange(statusDisabled)
		if err != nil {
			return nil, err
		}
		return &group.Allowance, nil
	})
}

// An Allowance is what the platform's administrators let an account or a group use. The zero value is the default.
type Allowance struct {
	StrictCPU bool
	CPURatio  float64
	// Types is nil for all.
	Types []string
	Pools []string
}

func declareAllowance(group, idParam string, find func(*call) (*Allowance, error)) {
	declare := func(method, params string, change func(*call, *Allowance) error) {
		write(cloudbroker, group+"/"+method, idParam+"!:int "+params, func(c *call) (any, error) {
			allowance, err := find(c)
			if err != nil {
				return nil, err
			}
			return true, change(c, allowance)
		})
	}
	declare("setCpuAllocationParameter", "strict_loose!:strict|loose", func(c *call, a *Allowance) error {
		a.StrictCPU = c.str("strict_loose") == "strict"
		return nil
	})
	declare("setCpuAllocationRatio", "ratio!:num", func(c *call, a *Allowance) error {
		ratio, _ := strconv.ParseFloat(c.str("ratio"), 64) // admit has checked it
		if ratio <= 0 {
			return badRequest("ratio should be above 0")
		}
		a.CPURatio = ratio
		return nil
	})
	declare("updateResourceTypes", "resourceTypes!:[]"+strings.Join(resourceTypes, "|"),
		func(c *call, a *Allowance) error {
			if len(c.strs("resourceTypes")) == 0 {
				return badRequest("At least one resource type is needed")
			}
			a.Types = c.strs("resourceTypes")
			return nil
		})
}

func (a *Allowance) allowedTypes() []string {
	if a.Types == nil {
		return resourceTypes
	}
	return a.Types
}

// checkType refuses a call, given by its path, that makes something of a type that is not allowed.
func (a *Allowance) checkType(path string) error {
	parts := strings.Split(path, "/")
	if len(parts) != 3 || !strings.HasPrefix(parts[2], "create") {
		return nil
	}
	kind := parts[1]
	if strings.HasPrefix(kind, "kvm") {
		kind = "compute"
	}
	if slices.Contains(resourceTypes, kind) && !slices.Contains(a.allowedTypes(), kind) {
		return conflict("Resources of type %s are not allowed here", kind)
	}
	return nil
}

var poolEntry = regexp.MustCompile(`^sep(\d+)_(.+)$`)

// uniqPools reads the pools that the call names. If it names none, they stay as they were.
func (c *call) uniqPools(were []string) ([]string, error) {
	if !c.has("uniqPools") {
		return were, nil
	}
	for _, entry := range c.strs("uniqPools") {
		parts := poolEntry.FindStringSubmatch(entry)
		if parts == nil {
			return nil, badRequest("%s is not of the form sep<id>_<pool>", entry)
		}
		id, _ := strconv.Atoi(parts[1]) // one that is too large finds nothing
		if sep := c.SEPs.Get(id); sep == nil || !slices.Contains(sep.Pools, parts[2]) {
			return nil, badRequest("There is no pool %s", entry)
		}
	}
	return c.strs("uniqPools"), nil
}

const quotaParams = " maxCPUCapacity:int maxMemoryCapacity:int maxVDiskCapacity:int maxNumPublicIP:int maxNetworkPeerTransfer:int "

// quota applies the limits that the call names to those that were.
func (c *call) quota(was Quota) (Quota, error) {
	q := Quota{
		c.intOr("maxCPUCapacity", was.CPU), c.intOr("maxMemoryCapacity", was.RAM),
		c.intOr("maxVDiskCapacity", was.Disk),
		c.intOr("maxNumPublicIP", was.PublicIPs), c.intOr("maxNetworkPeerTransfer", was.Traffic),
		c.intOr("gpu_units", was.GPUs),
	}
	if min(q.CPU, q.RAM, q.Disk, q.PublicIPs, q.Traffic, q.GPUs) < Unlimited {
		return was, badRequest("A quota should be -1 or more")
	}
	return q, nil
}

// allowanceWire is what an account or a group is allowed to take.
type allowanceWire struct {
	CPUAllocation  string    `json:"cpu_allocation_parameter"`
	CPURatio       float64   `json:"cpu_allocation_ratio"`
	ResourceLimits quotaWire `json:"resourceLimits"`
	ResourceTypes  []string  `json:"resourceTypes"`
	UniqPools      []string  `json:"uniqPools"`
}

func (a *Allowance) allowance(q Quota) allowanceWire {
	w := allowanceWire{"loose", cmp.Or(a.CPURatio, defaultCPURatio), q.wire(), a.allowedTypes(), listOf(a.Pools)}
	if a.StrictCPU {
		w.CPUAllocation = "strict"
	}
	return w
}
