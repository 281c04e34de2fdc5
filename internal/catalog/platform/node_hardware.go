package platform

import (
	"bytes"
	"context"
	"encoding/json"
	"maps"
	"slices"

	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/i18n"
	"decort-console/internal/resource"
)

var nodeHardwarePanels = []resource.Panel[decort.Node]{
	{Title: "Processors", Load: nodeProcessors},
	{Title: "NUMA", Load: nodeNUMA},
	{Title: "Network cards", Load: nodeNICs},
	{Title: "DPDK", Load: nodeDPDK},
}

func unreported(c *decort.Client) display.Content {
	if c.Version() < decort.V42 {
		return display.Content{Note: i18n.M("This needs platform API %s or later.", decort.V42)}
	}
	return display.Content{Note: i18n.M("The platform reports nothing here.")}
}

// asReported shows a part of a node whose form the console does not know, rather than hide it.
func asReported(c *decort.Client, document json.RawMessage) display.Content {
	var text bytes.Buffer
	if json.Indent(&text, document, "", "  ") != nil || slices.Contains([]string{"null", "{}", "[]"}, text.String()) {
		return unreported(c)
	}
	return display.Content{Note: i18n.M("The console does not know this form, and shows it as the platform sent it."),
		Text: text.String()}
}

func nodeProcessors(_ context.Context, c *decort.Client, n decort.Node) (content display.Content, _ error) {
	if cpus := n.Processors(); cpus.Cores > 0 {
		content.Facts = []display.Fact{display.Is("Sockets", display.Count(cpus.Sockets)),
			display.Is("Cores", display.Count(cpus.Cores)),
			display.Is("Clock speed", display.Say("%s MHz", i18n.Number(cpus.MHz)))}
	} else {
		content = asReported(c, n.CPUInfo)
	}
	content.Facts = append(content.Facts,
		display.Is("CPU overcommit", overcommit(n.CPURatio)),
		display.Is("Reserved CPUs", display.Text(n.ReservedCPUs.String())),
		display.Is("Isolated CPUs", display.Text(n.IsolatedCPUs.String())))
	return content, nil
}

func nodeNUMA(_ context.Context, c *decort.Client, n decort.Node) (display.Content, error) {
	cells := n.NUMACells()
	if len(cells) == 0 {
		return asReported(c, n.NUMATopology), nil
	}
	table := display.NewTable("Nothing here yet.", "NUMA node", "Processors", "Memory")
	for _, name := range i18n.Sorted(maps.Keys(cells)) {
		table.Add(display.Text(name), display.Text(cells[name].CPUs.String()), display.MB(cells[name].Memory.Total))
	}
	return display.Content{Table: table}, nil
}

func nodeNICs(_ context.Context, c *decort.Client, n decort.Node) (display.Content, error) {
	nics := n.NICs()
	if len(nics) == 0 {
		return asReported(c, n.NICInfo), nil
	}
	table := display.NewTable("Nothing here yet.", "Name", "Driver", "PCI address", "NUMA node", "Virtual functions")
	for _, nic := range nics {
		table.Add(display.Text(nic.Name), display.Text(nic.Driver), display.Mono(nic.PCISlot),
			display.Count(nic.NUMANode), display.Say("%s of %s", nic.VFs, nic.MaxVFs))
	}
	return display.Content{Table: table, Facts: []display.Fact{
		display.Is("Network mode", display.Text(n.NetworkMode)), display.Is("SR-IOV", display.Flag(n.SRIOV))}}, nil
}

func nodeDPDK(_ context.Context, c *decort.Client, n decort.Node) (display.Content, error) {
	dpdk := n.DPDK
	if len(dpdk.Bridges)+len(dpdk.HugePages)+len(dpdk.PollCPUs) == 0 {
		return unreported(c), nil
	}
	table := display.NewTable("Nothing here yet.", "Bridge", "Network cards", "NUMA node")
	for _, name := range i18n.Sorted(maps.Keys(dpdk.Bridges)) {
		table.Add(display.Text(name), display.Each(dpdk.Bridges[name].Interfaces, display.Text),
			display.Count(dpdk.Bridges[name].NUMANode))
	}
	return display.Content{Table: table, Facts: []display.Fact{
		display.Is("Polling CPUs", display.Text(dpdk.PollCPUs.String())),
		display.Is("Huge page memory",
			display.Each(i18n.Sorted(maps.Keys(dpdk.HugePages)), func(cell string) display.Value {
				return display.Say("%s: %s", cell, i18n.Number(float64(dpdk.HugePages[cell])))
			}))}}, nil
}
