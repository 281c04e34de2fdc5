package decort

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
)

// NodeHardware is the part of a node that describes the machine.
type NodeHardware struct {
	Model        string   `json:"model,omitempty"`
	CPURatio     float64  `json:"cpu_allocation_ratio,omitempty"`
	IsolatedCPUs CPUList  `json:"isolatedCpus,omitempty"`
	ReservedCPUs CPUList  `json:"reservedCpus,omitempty"`
	NetworkMode  string   `json:"networkmode,omitempty"`
	SRIOV        bool     `json:"sriovEnabled,omitempty"`
	DPDK         NodeDPDK `json:"dpdk,omitzero"`

	// The contract gives these no form, so they are kept as they came. The methods below read them by unconfirmed
	// names, and return nothing for a form that they do not know.
	CPUInfo      json.RawMessage `json:"cpuInfo,omitempty"`
	NUMATopology json.RawMessage `json:"numaTopology,omitempty"`
	NICInfo      json.RawMessage `json:"nicInfo,omitempty"`
}

// NodeDPDK is a node's set-up for DPDK networks.
type NodeDPDK struct {
	Bridges map[string]DPDKBridge `json:"bridges"`
	// HugePages is by NUMA node. Its unit is not documented.
	HugePages map[string]int `json:"hpMemory"`
	PollCPUs  CPUList        `json:"pmdCpu"`
}

// A DPDKBridge joins some of a node's NICs.
type DPDKBridge struct {
	Interfaces []string `json:"interfaces"`
	NUMANode   int      `json:"numaNode"`
}

// A CPUList has numbers of CPUs, or ranges of them.
type CPUList []string

// UnmarshalJSON takes numbers and strings alike, as the platform mixes them.
func (l *CPUList) UnmarshalJSON(data []byte) error {
	var cpus []json.RawMessage
	err := json.Unmarshal(data, &cpus)
	for _, cpu := range cpus {
		*l = append(*l, unquote(cpu))
	}
	return err
}

// String joins neighbours into ranges, as in "0-3, 8".
func (l CPUList) String() string {
	var runs []string
	for first := 0; first < len(l); {
		last := first
		for n, err := strconv.Atoi(l[first]); err == nil && last+1 < len(l) && l[last+1] == strconv.Itoa(n+1); n++ {
			last++
		}
		runs = append(runs, l[first])
		if last > first {
			runs[len(runs)-1] += "-" + l[last]
		}
		first = last + 1
	}
	return strings.Join(runs, ", ")
}

// Processors are a node's CPUs, taken together.
type Processors struct {
	Sockets int     `json:"physCount"`
	Cores   int     `json:"coreCount"`
	MHz     float64 `json:"clockSpeed"`
}

// Processors is zero if the platform does not tell.
func (h NodeHardware) Processors() Processors { return readAs[Processors](h.CPUInfo) }

// A NUMACell is a set of CPUs with the memory that is near them.
type NUMACell struct {
	CPUs   CPUList `json:"cpulist"`
	Memory struct {
		Total float64 `json:"total"`
	} `json:"memory"`
}

// NUMACells are keyed by their numbers.
func (h NodeHardware) NUMACells() map[string]NUMACell {
	return readAs[struct{ Nodes map[string]NUMACell }](h.NUMATopology).Nodes
}

// A NodeNIC is a physical network port. VFs are its SR-IOV functions.
type NodeNIC struct {
	Name     string `json:"osName"`
	Driver   string `json:"driver"`
	PCISlot  string `json:"pciSlot"`
	NUMANode int    `json:"numaNode"`
	VFs      int    `json:"numvfs"`
	MaxVFs   int    `json:"maxvfs"`
}

// NICs lists the node's ports.
func (h NodeHardware) NICs() []NodeNIC {
	return slices.DeleteFunc(readAs[[]NodeNIC](h.NICInfo), func(nic NodeNIC) bool { return nic.Name == "" })
}

// readAs gives the zero value for a document of another form.
func readAs[T any](document json.RawMessage) T {
	var value, none T
	if json.Unmarshal(document, &value) != nil {
		return none
	}
	return value
}
