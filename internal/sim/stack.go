package sim

import (
	"net/http"
	"strconv"
)

const stackType = "KVM"

func init() {
	read(both, "stack/list", "by_id:int name status type page:int size:int", listStacks)
	read(both, "stack/get", "stackId!:int", getStack)
}

// A Stack is a node as a host of VMs. It has an ID of its own.
type Stack struct {
	Record
	Node *Node
}

func (*Stack) rightOf(*User) Right { return RightRead }

func (s *Stack) serves(grid *Grid) bool { return s.Node.Grid == grid && s.Status == statusEnabled }

// pickStack returns the stack with that ID or, given 0, takes those of the grid in turn.
func (cloud *Cloud) pickStack(grid *Grid, id, turn int) (*Stack, error) {
	if id == 0 {
		stacks := cloud.Stacks.Where(func(s *Stack) bool { return s.serves(grid) })
		if len(stacks) == 0 {
			return nil, refuse(http.StatusServiceUnavailable, "Not enough resources available in grid %s", grid.Name)
		}
		return stacks[turn%len(stacks)], nil
	}
	stack := cloud.Stacks.Get(id)
	if stack == nil {
		return nil, missing("stack", id)
	}
	if !stack.serves(grid) {
		return nil, conflict("Stack %s is not an enabled stack of grid %s", stack.Name, grid.Name)
	}
	return stack, nil
}

func (c *call) wantsStack(s *Stack) bool {
	return c.wantsID("by_id", s.ID) && c.wantsPart("name", s.Name) && c.wantsStatus(s.Status, "") &&
		c.wantsExactly("type", stackType)
}

func listStacks(c *call) (any, error) {
	return pagedShaped(c, c.Stacks.Where(c.wantsStack), (*Stack).userItem, c.adminStack), nil
}

func getStack(c *call) (any, error) {
	stack, err := lookup(c, &c.Stacks, "stack", c.int("stackId"), RightRead)
	if err != nil {
		return nil, err
	}
	return shaped(c, stack, (*Stack).wire, c.adminStack), nil
}

type stackItemWire struct {
	identityWire
	Type string `json:"type"`
}

func (s *Stack) userItem() stackItemWire { return stackItemWire{s.identity(), stackType} }

type stackWire struct {
	stackItemWire
	CPURatio float64  `json:"cpu_allocation_ratio"`
	RAMRatio float64  `json:"mem_allocation_ratio"`
	Descr    string   `json:"descr"`
	Drivers  []string `json:"drivers"`
}

func (s *Stack) wire() stackWire {
	return stackWire{stackItemWire: s.userItem(), CPURatio: 4, RAMRatio: 1.25, Descr: s.Description,
		Drivers: []string{driverX86, driverStateless, driverPPC}}
}

type adminStackWire struct {
	stackWire
	modelWire
	APIURL      string                 `json:"apiUrl"`
	APIKey      string                 `json:"apikey"`
	AppID       string                 `json:"appId"`
	Desc        string                 `json:"desc"`
	Eco         *emptyObject           `json:"eco"`
	Error       int                    `json:"error"`
	GID         int                    `json:"gid"`
	GUID        int                    `json:"guid"`
	Images      []int                  `json:"images"`
	Login       string                 `json:"login"`
	Packages    map[string]packageWire `json:"packages"`
	Passwd      string                 `json:"passwd"`
	ReferenceID string                 `json:"referenceId"`
}

type packageWire struct {
	InstalledSize string `json:"installed_size"`
	Version       string `json:"ver"`
}

var stackPackages = map[string]packageWire{
	"libvirt-bin": {}, "libvirt-daemon": {"2116", "9.0.0-4"}, "lvm2-lockd": {"412", "2.03.16-2"},
	"openvswitch-common": {"8364", "3.1.0-2"}, "openvswitch-switch": {"5290", "3.1.0-2"},
	"qemu-system-x86": {"45872", "1:7.2+dfsg-7"}, "sanlock": {"388", "3.8.5-1"},
}

func (c *call) adminStack(s *Stack) adminStackWire {
	images := c.Images.Where(func(i *Image) bool { return i.isOn(s) })
	return adminStackWire{
		stackWire: s.wire(), modelWire: model("stack"), APIURL: "qemu+ssh://" + s.Name + "/system",
		APIKey: secretOf("stack key", s.ID),
		Desc:   s.Description, GID: s.Node.Grid.ID, GUID: s.ID, Images: ids(images), Login: "root",
		Packages: stackPackages,
		Passwd:   secretOf("stack", s.ID), ReferenceID: strconv.Itoa(s.Node.ID),
	}
}
