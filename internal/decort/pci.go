package decort

import (
	"context"
	"sync"
)

// A PCIDevice is a card in a stack that one VM of a resource group can be given.
type PCIDevice struct {
	Object
	// Of its owner, the platform tells only the group's ID. DescribedPCIDevices adds the rest, and StackName.
	Owner
	Description string `json:"description"`
	HWPath      string `json:"hwPath"`
	StackID     ID     `json:"stackId"`
	StackName   string `json:"stackName,omitempty"`
	// VMID is 0 for a free one.
	VMID ID `json:"computeId"`
}

// PCIDevices lists the platform's PCI devices, for admins only.
func (c *Client) PCIDevices(ctx context.Context, q Query) (Page[PCIDevice], error) {
	return list[PCIDevice](ctx, c, call("pcidevice/list").
		with(opt("by_id", q.ID), opt("name", q.Name), opt("rgId", q.GroupID), opt("status", q.State)), q)
}

// DescribedPCIDevices adds the names of owners and stacks, with two more calls however many rows there are.
func (c *Client) DescribedPCIDevices(ctx context.Context, q Query) (Page[PCIDevice], error) {
	page, err := c.PCIDevices(ctx, q)
	if len(page.Items) == 0 {
		return page, err
	}
	var groups map[ID]Group
	var reading sync.WaitGroup
	reading.Go(func() {
		groups = namesFor(ctx, c, (*Client).Groups, page.Items, func(d PCIDevice) ID { return d.GroupID })
	})
	stacks := namesFor(ctx, c, (*Client).Stacks, page.Items, func(d PCIDevice) ID { return d.StackID })
	reading.Wait()
	for i, d := range page.Items {
		page.Items[i].Owner, page.Items[i].StackName = d.namedBy(groups), stacks[d.StackID].Name
	}
	return page, err
}

// namesFor reads, in one call, the records that rows refer to. It is for display: if the read fails, IDs have to do.
func namesFor[T Record, Row any](
	ctx context.Context, c *Client, list Lister[T], rows []Row, idOf func(Row) ID,
) map[ID]T {
	var q Query
	if len(rows) == 1 {
		q.ID = idOf(rows[0])
	}
	page, _ := list(c, ctx, q)
	records := make(map[ID]T, len(page.Items))
	for _, record := range page.Items {
		records[record.Identity().ID] = record
	}
	return records
}

func (o Owner) namedBy(groups map[ID]Group) Owner {
	if g, found := groups[o.GroupID]; found {
		o.AccountID, o.AccountName, o.GroupName = g.AccountID, g.AccountName, g.Name
	}
	return o
}

// PCIDevice finds one device in the list, as there is no get.
func (c *Client) PCIDevice(ctx context.Context, id ID) (PCIDevice, error) {
	return listed(ctx, c, (*Client).DescribedPCIDevices, id)
}

// CreatePCIDevice registers a card. It must be enabled afterwards.
func CreatePCIDevice(d PCIDevice) Call {
	return call("pcidevice/create").with(
		arg("stackId", d.StackID), arg("rgId", d.GroupID), arg("name", d.Name), arg("hwPath", d.HWPath),
		opt("description", d.Description))
}

func onPCIDevice(method string, id ID) Call {
	return call("pcidevice/" + method).with(arg("deviceId", id))
}

// EnablePCIDevice lets a VM be given the device.
func EnablePCIDevice(id ID) Call { return onPCIDevice("enable", id) }

// DisablePCIDevice keeps the device from VMs. One that a VM holds needs force.
func DisablePCIDevice(id ID, force bool) Call {
	return onPCIDevice("disable", id).with(arg("force", force))
}

// DeletePCIDevice removes the device's record for good. One that a VM holds needs force.
func DeletePCIDevice(id ID, force bool) Call {
	return onPCIDevice("delete", id).with(arg("force", force))
}

// The check and the lookup for PCI devices.
var (
	PCIDeviceStatus = statusCheck("pci.status", func(c *Client, ctx context.Context, id ID) (PCIDevice, error) {
		return listed(ctx, c, (*Client).PCIDevices, id)
	})
	FindPCIDevice = lookup("pci", (*Client).PCIDevices, inGroup, func(d PCIDevice) ID { return d.GroupID })
)
