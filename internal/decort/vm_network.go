package decort

// VMNetwork is the part of a VM that is about its networks.
type VMNetwork struct {
	NICs []NIC `json:"interfaces"`
}

// NetType is the kind of network that a NIC is on.
type NetType string

// The kinds of network.
const (
	NetVins   NetType = "VINS"
	NetExtnet NetType = "EXTNET"
)

// A NIC is a VM's network interface.
type NIC struct {
	NetType NetType `json:"netType"`
	NetID   ID      `json:"netId"`
	IP      string  `json:"ipAddress"`
	MAC     string  `json:"mac"`
}

// A NewNIC asks for an interface. With no IP, the platform picks one.
type NewNIC struct {
	NetType NetType `json:"netType"`
	NetID   ID      `json:"netId"`
	IP      string  `json:"ipAddr,omitempty"`
}
