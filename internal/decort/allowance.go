package decort

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
)

// An Allowance is what an account or a resource group may use. Only an admin sets more of it than its Limits.
type Allowance struct {
	Limits        *Limits        `json:"resourceLimits,omitempty"`
	Types         []ResourceType `json:"resourceTypes,omitempty"`
	CPUAllocation CPUAllocation  `json:"cpu_allocation_parameter,omitempty"`
	CPURatio      float64        `json:"cpu_allocation_ratio,omitempty"`
	Pools         []PoolName     `json:"uniqPools,omitempty"`
}

// Allowed returns a, so that code can reach it in any record that embeds it.
func (a Allowance) Allowed() Allowance { return a }

// A ResourceType is a kind of thing that can be allowed or not.
type ResourceType string

// The resource types.
const (
	TypeVM         ResourceType = "compute"
	TypeVins       ResourceType = "vins"
	TypeCluster    ResourceType = "k8s"
	TypeOpenShift  ResourceType = "openshift"
	TypeBalancer   ResourceType = "lb"
	TypeFloatingIP ResourceType = "flipgroup"
)

// CPUAllocation says whether a VM may run on a node that is past the ratio of vCPUs to cores.
type CPUAllocation string

// The ways to allocate CPUs.
const (
	StrictCPU CPUAllocation = "strict"
	LooseCPU  CPUAllocation = "loose"
)

// A PoolName names a storage pool across SEPs, such as sep3_ssd.
type PoolName string

// PoolOf names a pool of the SEP with that ID.
func PoolOf(sep, pool string) PoolName { return PoolName("sep" + sep + "_" + pool) }

// In gives the pool's own name, if it is one of that SEP's.
func (p PoolName) In(sep ID) (pool string, ok bool) {
	return strings.CutPrefix(string(p), string(PoolOf(sep.String(), "")))
}

// Parts gives its SEP and the pool's own name. The SEP is 0 for a name of another form.
func (p PoolName) Parts() (sep ID, pool string) {
	prefix, pool, _ := strings.Cut(string(p), "_")
	id, _ := strconv.Atoi(strings.TrimPrefix(prefix, "sep"))
	return ID(id), pool
}

// UnmarshalJSON takes any value, as a user's reply gives these no fixed type.
func (p *PoolName) UnmarshalJSON(value []byte) error {
	*p = PoolName(unquote(value))
	return nil
}

// A Holder is an Account or a Group: something that has an Allowance.
type Holder interface {
	Record
	Allowed() Allowance
	// Meets is the check that it has those terms.
	Meets(Terms) *Check
	on(method string) Call
	// update is the call that changes those quotas and nothing else.
	update(Quotas) Call
}

// Quotas are limits to set. One that is nil is not sent, and 0 is sent as 0. Groups have no GPUs.
type Quotas struct{ CPU, RAM, Disk, PublicIPs, Traffic, GPUs *int }

func (q Quotas) params() []Param {
	limit := func(name string, value *int) Param {
		if value == nil {
			return Param{}
		}
		return arg(name, *value)
	}
	return []Param{limit("maxCPUCapacity", q.CPU), limit("maxMemoryCapacity", q.RAM), limit("maxVDiskCapacity", q.Disk),
		limit("maxNumPublicIP", q.PublicIPs), limit("maxNetworkPeerTransfer", q.Traffic), limit("gpu_units", q.GPUs)}
}

// QuotasAfter is every quota as it will be once some are changed. Only whole limits can be written, so a fractional
// one is rounded up.
func (a Allowance) QuotasAfter(changed Quotas) Quotas {
	if a.Limits == nil {
		return changed
	}
	after := func(changed *int, limit float64) *int { return cmp.Or(changed, new(int(math.Ceil(limit)))) }
	l := a.Limits
	return Quotas{CPU: after(changed.CPU, l.CPU), RAM: after(changed.RAM, l.RAM), Disk: after(changed.Disk, l.Disk()),
		PublicIPs: after(changed.PublicIPs, l.PublicIPs), Traffic: after(changed.Traffic, l.Traffic),
		GPUs: after(changed.GPUs, l.GPUs)}
}

// Disk is whichever of the two limits on disks is set. It is not known which one a platform writes.
func (l Limits) Disk() float64 {
	if l.DiskMax != nil && *l.DiskMax != Unlimited {
		return *l.DiskMax
	}
	return l.DiskUsed
}

func (l Limits) meets(q Quotas) bool {
	is := func(limit float64, want *int) bool { return want == nil || math.Ceil(limit) == float64(*want) }
	return is(l.CPU, q.CPU) && is(l.RAM, q.RAM) && is(l.PublicIPs, q.PublicIPs) && is(l.Traffic, q.Traffic) &&
		is(l.GPUs, q.GPUs) &&
		(is(l.Disk(), q.Disk) || l.DiskUsed != Unlimited && is(l.DiskUsed, q.Disk))
}

// Terms are parts of an Allowance to check for. A part that is zero or nil may be anything.
type Terms struct {
	Quotas        *Quotas
	Types         []ResourceType
	CPUAllocation CPUAllocation
	CPURatio      float64
	Pools         []PoolName
}

func (a Allowance) meets(t Terms) bool {
	return (t.Quotas == nil || a.Limits != nil && a.Limits.meets(*t.Quotas)) &&
		(t.Types == nil || sameWords(a.Types, t.Types)) && (t.Pools == nil || sameWords(a.Pools, t.Pools)) &&
		(t.CPUAllocation == "" || a.CPUAllocation == t.CPUAllocation) && (t.CPURatio == 0 || a.CPURatio == t.CPURatio)
}

func sameWords[S ~string](a, b []S) bool {
	return slices.Equal(slices.Sorted(slices.Values(a)), slices.Sorted(slices.Values(b)))
}

// SetQuotas changes some limits and leaves the others.
func SetQuotas(h Holder, q Quotas) Call { return h.update(q) }

// SetPools replaces the storage pools that it is held to. None means any.
func SetPools(h Holder, pools []PoolName) Call {
	return h.update(Quotas{}).with(args("uniqPools", pools))
}

// SetResourceTypes replaces the types that may be created, of which there must be at least one.
func SetResourceTypes(h Holder, types []ResourceType) Call {
	return h.on("updateResourceTypes").with(args("resourceTypes", types))
}

// SetCPUAllocation makes the CPU ratio binding or not.
func SetCPUAllocation(h Holder, to CPUAllocation) Call {
	return h.on("setCpuAllocationParameter").with(arg("strict_loose", to))
}

// SetCPURatio sets how many vCPUs may share a core.
func SetCPURatio(h Holder, ratio float64) Call {
	return h.on("setCpuAllocationRatio").with(arg("ratio", ratio))
}
