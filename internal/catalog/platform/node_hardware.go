package platform

import (
	"bytes"
	"context"
	"encoding/json"
	"maps"
	"slices"

	"decort-console/internal/decort"
	"decort-console/internal/i18n"
	"decort-console/internal/resource"
)

var nodeHardwarePanels = []resource.Panel[decort.Node]{
	{Title: "Processors", Load: nodeProcessors},
	{Title: "NUMA", Load: nodeNUMA},
	{Title: "Network cards", Load: nodeNICs},
	{Title: "DPDK", Load: nodeDPDK},
}

func unreported(c *decort.Client) resource.Content {
	if c.Version() < decort.V42 {
		return resource.Content{Note: i18n.M("This needs platform API %s or later.", decort.V42)}
	}
	return resource.Content{Note: i18n.M("The platform reports nothing here.")}
}

// asReported shows a part of a node whose form the console does not know, rather than hide it.
func asReported(c *decort.Client, document json.RawMessage) resource.Content {
	var text bytes.Buffer
	if json.Indent(&text, document, "", "  ") != nil || slices.Contains([]string{"null", "{}", "[]"}, text.String()) {
		return unreported(c)
	}
	return resource.Content{Note: i18n.M("The console does not know this form, and shows it as the platform sent it."), Text: text.String()}
}

func nodeProcessors(_ context.Context, c *decort.Client, n decort.Node) (content resource.Content, _ error) {
	if cpus := n.Processors(); cpus.Cores > 0 {
		content.Facts = []resource.Fact{resource.Is("Sockets", resource.Count(cpus.Sockets)), resource.Is("Cores", resource.Count(cpus.Cores)),
			resource.Is("Clock speed", resource.Say("%s MHz", i18n.Number(cpus.MHz)))}
	} else {
		content = asReported(c, n.CPUInfo)
	}
	content.Facts = append(content.Facts,
		resource.Is("CPU overcommit", overcommit(n.CPURatio)),
		resource.Is("Reserved CPUs", resource.Text(n.ReservedCPUs.String())),
		resource.Is("Isolated CPUs", resource.Text(n.IsolatedCPUs.String())))
	return content, nil
}

func nodeNUMA(_ context.Context, c *decort.Client, n decort.Node) (resource.Content, error) {
	cells := n.NUMACells()
	if len(cells) == 0 {
		return asReported(c, n.NUMATopology), nil
	}
	table := resource.NewTable("Nothing here yet.", "NUMA node", "Processors", "Memory")
	for _, name := range slices.Sorted(maps.Keys(cells)) {
		table.Add(resource.Text(name), resource.Text(cells[name].CPUs.String()), resource.MB(cells[name].Memory.Total))
	}
	return resource.Content{Table: table}, nil
}

func nodeNICs(_ context.Context, c *decort.Client, n decort.Node) (resource.Content, error) {
	nics := n.NICs()
	if len(nics) == 0 {
		return asReported(c, n.NICInfo), nil
	}
	table := resource.NewTable("Nothing here yet.", "Name", "Driver", "PCI address", "NUMA node", "Virtual functions")
	for _, nic := range nics {
		table.Add(resource.Text(nic.Name), resource.Text(nic.Driver), resource.Mono(nic.PCISlot), resource.Count(nic.NUMANode), resource.Say("%s of %s", nic.VFs, nic.MaxVFs))
	}
	return resource.Content{Table: table, Facts: []resource.Fact{
		resource.Is("Network mode", resource.Text(n.NetworkMode)), resource.Is("SR-IOV", resource.Flag(n.SRIOV))}}, nil
}

func nodeDPDK(_ context.Context, c *decort.Client, n decort.Node) (resource.Content, error) {
	dpdk := n.DPDK
	if len(dpdk.Bridges)+len(dpdk.HugePages)+len(dpdk.PollCPUs) == 0 {
		return unreported(c), nil
	}
	table := resource.NewTable("Nothing here yet.", "Bridge", "Network cards", "NUMA node")
	for _, name := range slices.Sorted(maps.Keys(dpdk.Bridges)) {
		table.Add(resource.Text(name), resource.Each(dpdk.Bridges[name].Interfaces, resource.Text), resource.Count(dpdk.Bridges[name].NUMANode))
	}
	return resource.Content{Table: table, Facts: []resource.Fact{
		resource.Is("Polling CPUs", resource.Text(dpdk.PollCPUs.String())),
		resource.Is("Huge page memory", resource.Each(slices.Sorted(maps.Keys(dpdk.HugePages)), func(cell string) resource.Value {
			return resource.Say("%s: %s", cell, i18n.Number(float64(dpdk.HugePages[cell])))
		}))}}, nil
}
