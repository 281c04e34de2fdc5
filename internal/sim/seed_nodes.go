package sim

import "time"

// seedNodes gives the nodes their hardware and history, and adds two that take no VMs.
func (s *seeder) seedNodes() {
	move := func(daysAgo time.Duration, reason string) NodeMove {
		return NodeMove{Stamp{s.User(Admin).Name, s.born.Add(-daysAgo * day)}, reason}
	}
	grid := latest(&s.Grids, mainGrid)
	repaired := insert(&s.call, &s.Nodes,
		&Node{Record: s.newRecord("dc1-cpu-05", statusMaintenance), Grid: grid, NeedsReboot: true})
	insert(&s.call, &s.Stacks, &Stack{Record: s.newRecord(repaired.Name, statusDisabled), Node: repaired})
	control := insert(&s.call, &s.Nodes,
		&Node{Record: s.described("dc1-ctrl-01", statusEnabled, "Runs the controller"), Grid: grid})
	for _, node := range s.Nodes.All() {
		node.RAM, node.ReservedRAM, node.Cores = 256<<10, 16<<10, 48
		node.Moves = map[string]NodeMove{statusInstalling: move(880, "New hardware"),
			statusEnabled: move(879, "Installed")}
	}
	control.RAM, control.ReservedRAM, control.Cores = 64<<10, 64<<10, 16
	repaired.Moves[statusMaintenance] = move(2, "Replace a memory module")

	first := s.Node("dc1-cpu-01")
	first.DPDK = true
	first.Moves[statusRestricted], first.Moves[statusMaintenance] = move(42, "Before the firmware update"),
		move(41, "Firmware update")
	first.Moves[statusEnabled] = move(40, "Firmware updated")
}
