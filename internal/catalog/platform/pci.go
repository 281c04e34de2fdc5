package platform

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"decort-console/internal/catalog/actions"
	"decort-console/internal/catalog/compute"
	"decort-console/internal/catalog/fields"
	"decort-console/internal/catalog/kinds"
	"decort-console/internal/catalog/show"
	"decort-console/internal/catalog/state"
	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/form"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
)

// PCIDevices is the kind for PCI devices.
var PCIDevices = &resource.Kind[decort.PCIDevice]{
	Info: resource.Info{Slug: kinds.PCIDevice, Title: "PCI devices", Section: kinds.PlatformSection, Icon: "microchip",
		Modes:   resource.AdminOnly,
		Filters: []resource.Filter{kinds.ByState("ENABLED", "DISABLED"), kinds.ByGroup}},
	Source: resource.Source[decort.PCIDevice]{List: (*decort.Client).DescribedPCIDevices,
		Get: resource.ByID((*decort.Client).PCIDevice)},
	State: state.StatusBadge[decort.PCIDevice],
	Columns: []resource.Column[decort.PCIDevice]{
		{Key: "node", Title: "Node", Value: deviceNode},
		{Key: "address", Title: "PCI address", Value: func(d decort.PCIDevice) display.Value {
			return display.Mono(d.HWPath)
		}},
		{Key: "vm", Title: "Virtual machine", Value: func(d decort.PCIDevice) display.Value {
			return holderValue(d.VMID)
		}},
		show.GroupColumn[decort.PCIDevice](),
		show.AccountColumn[decort.PCIDevice](resource.AdminOnly),
	},
	Facts: func(ctx context.Context, c *decort.Client, d decort.PCIDevice) []display.Fact {
		return show.WithOrigin(d,
			display.Is("Node", deviceNode(d)),
			display.Is("PCI address", display.Mono(d.HWPath)),
			holderFact(ctx, c, d.VMID),
			display.Is("Description", display.Text(d.Description)))
	},
	Creates: []resource.Operation[resource.New]{createPCIDevice},
	Actions: []resource.Operation[decort.PCIDevice]{enablePCIDevice, disablePCIDevice, deletePCIDevice},
	Bulk: []resource.Bulk[decort.PCIDevice]{
		{Slug: "enable", Already: func(d decort.PCIDevice) bool { return d.Status == decort.Enabled }},
		{Slug: "disable", Already: func(d decort.PCIDevice) bool { return d.Status == decort.Disabled }},
		{Slug: "delete"},
	},
}

func deviceNode(d decort.PCIDevice) display.Value {
	return display.Link(kinds.Stack, d.StackID, d.StackName)
}

var pciAddressShape = regexp.MustCompile(`^([0-9a-f]{4}:)?[0-9a-f]{2}:[0-9a-f]{2}\.\d\b`)

// parsePCIAddress also takes a line that lspci prints, which leaves out the domain 0000.
func parsePCIAddress(text string) (string, error) {
	match := pciAddressShape.FindStringSubmatch(strings.ToLower(text))
	switch {
	case match == nil:
		return "", i18n.M("Use an address such as 0000:3b:00.0, as lspci -D prints it.")
	case match[1] == "":
		return "0000:" + match[0], nil
	}
	return match[0], nil
}

func devicesOnStack(c *decort.Client, ctx context.Context, stack decort.ID) ([]decort.PCIDevice, error) {
	return decort.All(ctx, c, (*decort.Client).PCIDevices, decort.Query{}, func(d decort.PCIDevice) bool {
		return d.StackID == stack && !d.Status.Gone()
	})
}

type pciDeviceInput struct {
	decort.PCIDevice
	group decort.Group
	stack decort.Stack
}

var createPCIDevice = resource.Action[resource.New, pciDeviceInput]{
	Slug: "create", Title: "Add PCI device",
	Form: func(f *resource.Form, _ resource.New, in *pciDeviceInput) {
		name := fields.Name(f, &in.Name).Hint("A device cannot be edited later.")
		fields.Group(f, &in.group).Hint("Only a VM of this group, on this node, can be given the device.")
		fields.MustBeFree(f, name, decort.FindPCIDevice(in.group.ID, in.Name), 0)
		compute.NodeField(f, &in.stack, in.group.GID)
		address := form.Declare(f.Form, &in.HWPath, "address", "PCI address", form.TextBox, parsePCIAddress,
			strings.Clone).Example("0000:3b:00.0")
		if address.OK() && in.stack.ID != 0 {
			others, _ := resource.LoadIfAllowed(f, devicesOnStack, in.stack.ID)
			if i := slices.IndexFunc(others, func(d decort.PCIDevice) bool {
				return strings.EqualFold(d.HWPath, in.HWPath)
			}); i >= 0 {
				address.Must(func(string) bool { return false }, "%s has this address.", others[i].Name)
			}
		}
		fields.Description(f, &in.Description, "")
	},
	// A new device is of no use until it is enabled.
	Plan: func(p *plan.Plan, _ resource.New, in pciDeviceInput) error {
		in.GroupID, in.StackID = in.group.ID, in.stack.ID
		in.ID = p.Create(kinds.PCIDevice, decort.FindPCIDevice(in.GroupID, in.Name),
			plan.Do(i18n.M("Create %s in %s", in.Name, in.group.Name), decort.CreatePCIDevice(in.PCIDevice), nil).
				Set("Node", i18n.Raw(in.stack.Name)).Set("PCI address", i18n.Raw(in.HWPath)))
		p.Add(enableDeviceStep(in.PCIDevice))
		return nil
	},
}

func enableDeviceStep(d decort.PCIDevice) plan.Step {
	return actions.EnableStep(d.Object, decort.PCIDeviceStatus, decort.EnablePCIDevice)
}

// enablePCIDevice does not go by DISABLED, as the status of a device that was never enabled is not known.
var enablePCIDevice = actions.OneStep("enable", "Enable", display.Primary, func(d decort.PCIDevice) i18n.Key {
	return cmp.Or(state.Unsettled(d), state.OnlyIf(d.Status != decort.Enabled, "It is enabled already."))
}, enableDeviceStep)

func askToReleaseDevice(f *resource.Form, d decort.PCIDevice, r *release) { r.ask(f, d.VMID) }

var disablePCIDevice = resource.Action[decort.PCIDevice, release]{
	Slug: "disable", Title: "Disable", Form: askToReleaseDevice,
	Blocked: func(d decort.PCIDevice) i18n.Key {
		return cmp.Or(state.Unsettled(d), state.OnlyIf(d.Status != decort.Disabled, "It is disabled already."))
	},
	Plan: func(p *plan.Plan, d decort.PCIDevice, r release) error {
		return r.then(p, compute.DetachDeviceStep(d.VMID, d),
			plan.Do(i18n.M("Disable %s", d.Name), decort.DisablePCIDevice(d.ID, r.force),
				decort.PCIDeviceStatus(d.ID, decort.Disabled)))
	},
}

// deletePCIDevice is for good, whichever status the platform leaves: there is no call to restore one.
var deletePCIDevice = resource.Action[decort.PCIDevice, release]{
	Slug: "delete", Title: "Delete", Danger: true, Blocked: state.Unsettled[decort.PCIDevice], Form: askToReleaseDevice,
	Plan: func(p *plan.Plan, d decort.PCIDevice, r release) error {
		p.Irreversible = true
		return r.then(p, compute.DetachDeviceStep(d.VMID, d),
			plan.Do(i18n.M("Destroy %s", d.Name), decort.DeletePCIDevice(d.ID, r.force),
				decort.PCIDeviceStatus(d.ID, decort.Removed(false)...)).With(plan.Removal))
	},
}
