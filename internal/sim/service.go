package sim

import "fmt"

// A Service is a basic service: groups of like VMs that are managed together. Each cluster owns one.
type Service struct {
	Record
	Group *Group
}

// A NodeGroup is the VMs of a service that share a size and a role.
type NodeGroup struct {
	Record
	Size
	// BootDisk is the pattern of each VM's disk.
	BootDisk Disk
	Networks []*Network
	Userdata string
	VMs      []*VM

	Labels, Annotations, Taints []string
}

// addNode makes one more stopped VM in a group whose networks have room.
func (c *call) addNode(service *Service, nodes *NodeGroup, stack *Stack) {
	name := fmt.Sprintf("s%d-g%d-c%d", service.ID, nodes.ID, len(nodes.VMs)+1)
	boot := nodes.BootDisk
	boot.Name = name + "-boot"
	nodes.VMs = append(nodes.VMs, c.addVM(name, VM{
		Group: service.Group, Service: service, Stack: stack, Size: nodes.Size, Tuning: defaultTuning, Driver: driverX86,
		Userdata: nodes.Userdata, NICs: each(nodes.Networks, func(n *Network) *NIC { return &NIC{Network: n} }),
	}, &boot))
}

func (nodes *NodeGroup) boot() {
	for _, vm := range nodes.VMs {
		vm.Status = statusEnabled
		vm.boot()
	}
}
