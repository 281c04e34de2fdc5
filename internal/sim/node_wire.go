package sim

import (
	"fmt"
	"strconv"
)

type nodeWire struct {
	identityWire
	Consumption nodeConsumptionWire `json:"consumption"`
	GID         int                 `json:"gid"`
	IPs         []string            `json:"ipaddr"`
	Roles       []string            `json:"roles"`
	StackID     int                 `json:"stackId"`
	Version     string              `json:"version"`
}

type nodeRAMWire struct {
	RAM int `json:"RAM"`
}

type nodeConsumptionWire struct {
	Consumed struct {
		nodeRAMWire
		Computes int `json:"computes"`
		Routers  int `json:"routers"`
		VCPU     int `json:"vCPU"`
	} `json:"consumed"`
	Free     nodeRAMWire `json:"free"`
	Hostname string      `json:"hostname"`
	Reserved nodeRAMWire `json:"reserved"`
	Total    nodeRAMWire `json:"total"`
}

func (n *Node) address() string { return fmt.Sprintf("10.250.%d.%d", n.Grid.ID%100, n.ID%100+10) }

func (c *call) nodeWire(n *Node) nodeWire {
	load, vms := c.loadOf(n)
	use := nodeConsumptionWire{Free: nodeRAMWire{n.freeRAM(load)}, Hostname: n.Name,
		Reserved: nodeRAMWire{n.ReservedRAM}, Total: nodeRAMWire{n.RAM}}
	use.Consumed.RAM, use.Consumed.VCPU, use.Consumed.Computes, use.Consumed.Routers = load.RAM, load.CPU,
		vms, c.routersOn(n)
	w := nodeWire{identityWire: n.identity(), Consumption: use, GID: n.Grid.ID, IPs: []string{n.address()},
		Roles: []string{"node", "cpunode"}, StackID: idOf(c.StackOf(n)), Version: string(c.version)}
	if w.StackID == 0 {
		w.Roles = []string{"node", "controllernode"}
	}
	return w
}

// nodeHardwareWire is what 3.8.8 lacks.
// The contract gives no form for cpuInfo, nicInfo, numaTopology and netaddr, so
// theirs are guesses.
type nodeHardwareWire struct {
	CPUInfo      nodeCPUWire   `json:"cpuInfo"`
	CPURatio     float64       `json:"cpu_allocation_ratio"`
	Description  string        `json:"description"`
	IsolatedCPUs []any         `json:"isolatedCpus"` // numbers and strings
	ReservedCPUs []any         `json:"reservedCpus"`
	LastCheck    int64         `json:"lastcheck"`
	Memory       int           `json:"memory"`
	Model        string        `json:"model"`
	NeedReboot   bool          `json:"needReboot"`
	NetworkMode  string        `json:"networkmode"`
	NICs         []nodeNICWire `json:"nicInfo"`
	NUMA         nodeNUMAWire  `json:"numaTopology"`
	PGPUs        emptyList     `json:"pgpus"`
	Release      string        `json:"release"`
	SEPs         []int         `json:"seps"`
	SRIOV        bool          `json:"sriovEnabled"`
	Tags         emptyList     `json:"tags"`
	Type         string        `json:"type"`
	UEFIFirmware string        `json:"uefiFirmwareFile"`
}

type nodeCPUWire struct {
	ClockSpeed int `json:"clockSpeed"`
	CoreCount  int `json:"coreCount"`
	PhysCount  int `json:"physCount"`
}

type nodeNICWire struct {
	Driver   string `json:"driver"`
	MaxVFs   int    `json:"maxvfs"`
	NUMANode int    `json:"numaNode"`
	NumVFs   int    `json:"numvfs"`
	OSName   string `json:"osName"`
	PCISlot  string `json:"pciSlot"`
}

type nodeNUMAWire struct {
	Count int                     `json:"nodenum"`
	Nodes map[string]numaCellWire `json:"nodes"`
}

type numaCellWire struct {
	CPUs   []int `json:"cpulist"`
	Memory struct {
		Total int `json:"total"`
	} `json:"memory"`
}

func (c *call) nodeHardware(n *Node) nodeHardwareWire {
	const sockets = 2
	w := nodeHardwareWire{
		CPUInfo: nodeCPUWire{2600, n.Cores, sockets}, CPURatio: 4, Description: n.Description, IsolatedCPUs: []any{},
		ReservedCPUs: []any{0, "1"},
		LastCheck:    unix(c.now), Memory: n.RAM, Model: "Rack server 2U", NeedReboot: n.NeedsReboot,
		NetworkMode: "default",
		NUMA:        nodeNUMAWire{sockets, map[string]numaCellWire{}}, Release: "Debian 12", SRIOV: n.DPDK,
		Type:         "physical",
		SEPs:         ids(c.SEPs.Where(func(s *SEP) bool { return s.Grid == n.Grid && s.live() })),
		UEFIFirmware: "/usr/share/OVMF/OVMF_CODE.fd",
	}
	for socket := range sockets {
		var cell numaCellWire
		for core := range n.Cores / sockets {
			cell.CPUs = append(cell.CPUs, socket*n.Cores/sockets+core)
		}
		cell.Memory.Total = n.RAM / sockets
		w.NUMA.Nodes[strconv.Itoa(socket)] = cell
		w.NICs = append(w.NICs, nodeNICWire{Driver: "mlx5_core", MaxVFs: 16, NUMANode: socket,
			OSName: fmt.Sprintf("ens%df0", socket+1), PCISlot: fmt.Sprintf("0000:%x:00.0", 0x18+0x80*socket)})
	}
	if n.DPDK {
		w.IsolatedCPUs, w.NICs[1].NumVFs = []any{2, 3, "4-7"}, 8
	}
	return w
}

type nodeAddressWire struct {
	IPs  []string `json:"ip"`
	Name string   `json:"name"`
}

func (n *Node) netaddr() nodeAddressWire { return nodeAddressWire{[]string{n.address()}, "mgmt"} }

// The network address is a list in list, and one object in get.
type listedNodeWire struct {
	nodeHardwareWire
	Addresses []nodeAddressWire `json:"netaddr"`
}

type nodeItemWire struct {
	nodeWire
	*listedNodeWire
}

func (c *call) nodeItem(n *Node) nodeItemWire {
	return nodeItemWire{c.nodeWire(n), since42(c, listedNodeWire{c.nodeHardware(n), []nodeAddressWire{n.netaddr()}})}
}

type nodeDetailWire struct {
	nodeHardwareWire
	Address       nodeAddressWire `json:"netaddr"`
	DPDK          dpdkWire        `json:"dpdk"`
	ToActive      nodeMoveWire    `json:"to_active"`
	ToInstalling  nodeMoveWire    `json:"to_installing"`
	ToMaintenance nodeMoveWire    `json:"to_maintenance"`
	ToRestricted  nodeMoveWire    `json:"to_restricted"`
}

type dpdkWire struct {
	Bridges   map[string]dpdkBridgeWire `json:"bridges"`
	HugePages map[string]int            `json:"hpMemory"`
	PMDCPUs   []int                     `json:"pmdCpu"`
}

type dpdkBridgeWire struct {
	Interfaces []string `json:"interfaces"`
	NUMANode   int      `json:"numaNode"`
}

func (n *Node) dpdk() dpdkWire {
	if !n.DPDK {
		return dpdkWire{map[string]dpdkBridgeWire{}, map[string]int{}, []int{}}
	}
	return dpdkWire{map[string]dpdkBridgeWire{"backplane1": {[]string{"ens2f0"}, 1}},
		map[string]int{"node0": 2048, "node1": 4096}, []int{2, 3}}
}

type nodeMoveWire struct {
	Actor  string `json:"actor"`
	Reason string `json:"reason"`
	Time   int64  `json:"time"`
}

func (m NodeMove) wire() nodeMoveWire { return nodeMoveWire{m.By, m.Reason, unix(m.At)} }

type wholeNodeWire struct {
	nodeWire
	*nodeDetailWire
}

func (c *call) wholeNode(n *Node) wholeNodeWire {
	return wholeNodeWire{c.nodeWire(n), since42(c, nodeDetailWire{
		nodeHardwareWire: c.nodeHardware(n), Address: n.netaddr(), DPDK: n.dpdk(),
		ToActive: n.Moves[statusEnabled].wire(), ToInstalling: n.Moves[statusInstalling].wire(),
		ToMaintenance: n.Moves[statusMaintenance].wire(), ToRestricted: n.Moves[statusRestricted].wire(),
	})}
}
