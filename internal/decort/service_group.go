package decort

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"
)

// A ServiceGroupSummary is a group as its service lists it.
type ServiceGroupSummary struct {
	Object
	Count int `json:"computes,omitempty"`
}

// UnmarshalJSON takes a get's object or a list's bare ID.
func (g *ServiceGroupSummary) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, &g.ID) == nil {
		return nil
	}
	type plain ServiceGroupSummary
	return json.Unmarshal(data, (*plain)(g))
}

// A ServiceGroup is the VMs of a service that share a size, an image and networks. Their passwords are left out.
type ServiceGroup struct {
	Object
	ServiceGroupSettings
	ServiceID  ID         `json:"serviceId"`
	TechStatus TechStatus `json:"techStatus"`
	// Consistent is false while its VMs differ from its settings.
	Consistent bool `json:"consistency"`
	ImageID    ID   `json:"imageId"`
	ParentIDs  []ID `json:"parents"`
	VinsIDs    []ID `json:"vinses"`
	ExtnetIDs  []ID `json:"extnets"`
	VMs        []struct {
		ID  ID       `json:"id"`
		IPs []string `json:"ipAddresses"`
	} `json:"computes"`
}

// ServiceGroupSettings are a group's role and the size of each of its VMs.
type ServiceGroupSettings struct {
	Role   string `json:"role"`
	CPU    int    `json:"cpu"`
	RAM    int    `json:"ram" unit:"MB"`
	DiskGB int    `json:"disk" unit:"GB"`
}

// A ServiceGroupID addresses a group, which has no meaning outside its service.
type ServiceGroupID struct{ Service, Group ID }

// Address is how calls name the group.
func (g ServiceGroup) Address() ServiceGroupID { return ServiceGroupID{g.ServiceID, g.ID} }

func (g ServiceGroupID) call(method string) Call {
	return onService(method, g.Service).with(arg("compgroupId", g.Group))
}

// ServiceGroup reads one group.
func (c *Client) ServiceGroup(ctx context.Context, g ServiceGroupID) (ServiceGroup, error) {
	return get[ServiceGroup](ctx, c, g.call("groupGet"))
}

// ServiceGroups reads all the groups of a service, side by side.
func (c *Client) ServiceGroups(ctx context.Context, s Service) ([]ServiceGroup, error) {
	groups := make([]ServiceGroup, len(s.Groups))
	var reads errgroup.Group
	for i, summary := range s.Groups {
		reads.Go(func() (err error) { groups[i], err = c.ServiceGroup(ctx, ServiceGroupID{s.ID, summary.ID}); return })
	}
	return groups, reads.Wait()
}

// A NewServiceGroup is what a group is made from.
type NewServiceGroup struct {
	ServiceGroupSettings
	Name               string
	Count              int
	Image              Image
	VinsIDs, ExtnetIDs []ID
	// StartTimeout is in seconds.
	StartTimeout int
	CloudInit    string
	SEPID        ID
	Pool         string
	Policy       StoragePolicy
}

// ServiceDriver is the driver with which a service's group runs the image, or "" if none can.
func (i Image) ServiceDriver() string {
	switch {
	case i.Architecture == ArchPPC:
		return DriverPPC
	case slices.Contains(i.Drivers, DriverX86):
		return DriverX86
	}
	return ""
}

// AddServiceGroup makes a group of stopped VMs.
func AddServiceGroup(service ID, g NewServiceGroup) Call {
	return onService("groupAdd", service).with(
		arg("name", g.Name), opt("role", g.Role), arg("count", g.Count), arg("cpu", g.CPU), arg("ram", g.RAM),
		arg("disk", g.DiskGB),
		arg("imageId", g.Image.ID), arg("driver", g.Image.ServiceDriver()), opts("vinses", g.VinsIDs),
		opts("extnets", g.ExtnetIDs),
		opt("timeoutStart", g.StartTimeout), opt("userData", g.CloudInit).secret(), opt("sepId", g.SEPID),
		opt("sepPool", g.Pool), policyParam(g.Policy.ID))
}

// UpdateServiceGroup sends only what changes. A new size is pushed to the VMs that exist.
func UpdateServiceGroup(was, to ServiceGroup) Call {
	return was.Address().call("groupUpdate").with(
		arg("name", to.Name).when(to.Name != was.Name), arg("role", to.Role).when(to.Role != was.Role),
		arg("cpu", to.CPU).when(to.CPU != was.CPU), arg("ram", to.RAM).when(to.RAM != was.RAM), arg("disk", to.DiskGB).
			when(to.DiskGB != was.DiskGB),
		arg("force", to.CPU != was.CPU || to.RAM != was.RAM || to.DiskGB != was.DiskGB))
}

// ResizeServiceGroup sets the total number of VMs, never a change of it.
func ResizeServiceGroup(g ServiceGroupID, count int) Call {
	return g.call("groupResize").with(arg("count", count), arg("mode", "ABSOLUTE"))
}

// StartServiceGroup starts a group's VMs.
func StartServiceGroup(g ServiceGroupID) Call { return g.call("groupStart") }

// StopServiceGroup shuts a group's VMs down or, with force, cuts their power.
func StopServiceGroup(g ServiceGroupID, force bool) Call {
	return g.call("groupStop").with(arg("force", force))
}

// RemoveServiceGroup destroys a group with its VMs.
func RemoveServiceGroup(g ServiceGroupID) Call { return g.call("groupRemove") }

// RemoveServiceVM destroys one VM of a group.
func RemoveServiceVM(g ServiceGroupID, vm ID) Call {
	return g.call("groupComputeRemove").with(arg("computeId", vm))
}

// AddServiceGroupParent makes a group start after another.
func AddServiceGroupParent(g ServiceGroupID, parent ID) Call {
	return g.call("groupParentAdd").with(arg("parentId", parent))
}

// RemoveServiceGroupParent undoes AddServiceGroupParent.
func RemoveServiceGroupParent(g ServiceGroupID, parent ID) Call {
	return g.call("groupParentRemove").with(arg("parentId", parent))
}

// SetServiceGroupVins replaces all of a group's private networks.
func SetServiceGroupVins(g ServiceGroupID, ids []ID) Call {
	return g.call("groupUpdateVins").with(args("vinses", ids))
}

// SetServiceGroupExtnets replaces all of a group's external networks.
func SetServiceGroupExtnets(g ServiceGroupID, ids []ID) Call {
	return g.call("groupUpdateExtnet").with(args("extnets", ids))
}

// serviceGroupCheck declares a condition on a group and its service.
// The Check's own ID is the group's, which may be pending.
func serviceGroupCheck[W any](name string, holds func(Service, ServiceGroup, W) bool) func(ServiceGroupID, W) *Check {
	type scoped struct {
		Service ID `json:"service"`
		Want    W  `json:"want"`
	}
	checks[name] = func(ctx context.Context, c *Client, id ID, encoded json.RawMessage) (bool, error) {
		var in scoped
		if err := json.Unmarshal(encoded, &in); err != nil {
			return false, fmt.Errorf("check %s: %w", name, err)
		}
		service, err := c.Service(ctx, in.Service)
		if err != nil || service.Status.Busy() || service.TechStatus.Busy() {
			return false, err
		}
		group, err := c.ServiceGroup(ctx, ServiceGroupID{in.Service, id})
		return err == nil && holds(service, group, in.Want), err
	}
	return func(g ServiceGroupID, want W) *Check {
		encoded, _ := json.Marshal(scoped{g.Service, want}) // our own plain values
		return &Check{Name: name, ID: g.Group, Want: encoded}
	}
}

func sameServiceNetworks(a, b []ID) bool {
	return slices.Equal(slices.Sorted(slices.Values(a)), slices.Sorted(slices.Values(b)))
}

// A ServiceGroupEdit is what UpdateServiceGroup can change.
type ServiceGroupEdit struct {
	Name string
	ServiceGroupSettings
}

// Checks for a service's groups. None holds while the service is busy, so that the next step finds it free.
var (
	ServiceGroupCount = serviceGroupCheck("service.group.count", func(_ Service, g ServiceGroup, want int) bool {
		return len(g.VMs) == want
	})
	ServiceGroupPower = serviceGroupCheck("service.group.power", func(s Service, g ServiceGroup, want TechStatus) bool {
		return s.VMsOf(g.ID).All(want)
	})
	ServiceGroupIs = serviceGroupCheck("service.group.settings",
		func(_ Service, g ServiceGroup, want ServiceGroupEdit) bool {
			return ServiceGroupEdit{g.Name, g.ServiceGroupSettings} == want
		})
	ServiceGroupHasParent = serviceGroupCheck("service.group.parent", func(_ Service, g ServiceGroup, id ID) bool {
		return slices.Contains(g.ParentIDs, id)
	})
	ServiceGroupLacksParent = serviceGroupCheck("service.group.no_parent", func(_ Service, g ServiceGroup, id ID) bool {
		return !slices.Contains(g.ParentIDs, id)
	})
	ServiceGroupInVins = serviceGroupCheck("service.group.vins", func(_ Service, g ServiceGroup, want []ID) bool {
		return sameServiceNetworks(g.VinsIDs, want)
	})
	ServiceGroupInExtnets = serviceGroupCheck("service.group.extnets",
		func(_ Service, g ServiceGroup, want []ID) bool { return sameServiceNetworks(g.ExtnetIDs, want) })
)

const serviceGroupLookup = "service group"

// FindServiceGroup finds a group by its name in a service.
func FindServiceGroup(service ID, name string) Lookup {
	return Lookup{Kind: serviceGroupLookup, Parent: service, Name: name}
}

func init() {
	lookups[serviceGroupLookup] = func(ctx context.Context, c *Client, parent ID, name string) (found []Object, err error) {
		service, err := c.Service(ctx, parent)
		if err != nil {
			return nil, err
		}
		service.Groups = slices.DeleteFunc(service.Groups, func(g ServiceGroupSummary) bool { return g.Name != name })
		groups, err := c.ServiceGroups(ctx, service) // only these say who made them, and when
		for _, group := range groups {
			found = append(found, group.Object)
		}
		return found, err
	}
}
