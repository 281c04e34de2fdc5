package sim

import (
	"slices"
	"strings"
)

const (
	affinityRuleParams = vmTargets + "topology!:compute|node policy!:RECOMMENDED|REQUIRED mode!:EQ|NE|ANY key! value!"
	policyRequired     = "REQUIRED"
)

func init() {
	write(both, "compute/affinityLabelSet", vmTargets+"affinityLabel!", onEachVM(nil, setAffinityLabel))
	write(both, "compute/affinityLabelRemove", vmTargets, onEachVM(nil, setAffinityLabel))
	declareAffinityRules("compute/affinity", func(vm *VM) *[]AffinityRule { return &vm.AffinityRules })
	declareAffinityRules("compute/antiAffinity", func(vm *VM) *[]AffinityRule { return &vm.AntiAffinityRules })
	read(both, "compute/affinityRelations", "computeId!:int a.affinityLabel", getAffinityRelations)
	read(both, "compute/affinityGroupCheckStart", "rgId!:int affinityLabel!", checkAffinityGroup)
}

// Affinity says which VMs should share a stack. Its rules look at the tags of the VMs with the same group and label.
type Affinity struct {
	AffinityLabel                    string
	AffinityRules, AntiAffinityRules []AffinityRule
}

// An AffinityRule is identified by all five of its fields.
type AffinityRule struct {
	Topology string `json:"topology"`
	Policy   string `json:"policy"`
	Mode     string `json:"mode"`
	Key      string `json:"key"`
	Value    string `json:"value"`
}

func setAffinityLabel(c *call, vm *VM) { vm.AffinityLabel = c.str("affinityLabel") }

func (c *call) affinityRule() AffinityRule {
	return AffinityRule{c.str("topology"), c.str("policy"), c.str("mode"), c.str("key"), c.str("value")}
}

func declareAffinityRules(prefix string, rulesOf func(*VM) *[]AffinityRule) {
	present := func(want bool, otherwise error) func(*call, *VM) error {
		return func(c *call, vm *VM) error {
			if slices.Contains(*rulesOf(vm), c.affinityRule()) != want {
				return otherwise
			}
			return nil
		}
	}
	write(both, prefix+"RuleAdd", affinityRuleParams,
		onEachVM(present(false, conflict("The rule already exists")), func(c *call, vm *VM) {
			*rulesOf(vm) = append(listOf(*rulesOf(vm)), c.affinityRule())
		}))
	write(both, prefix+"RuleRemove", affinityRuleParams,
		onEachVM(present(true, notFound("Could not find the rule")), func(c *call, vm *VM) {
			*rulesOf(vm) = slices.DeleteFunc(listOf(*rulesOf(vm)), func(r AffinityRule) bool {
				return r == c.affinityRule()
			})
		}))
	write(both, prefix+"RulesClear", vmTargets, onEachVM(nil, func(_ *call, vm *VM) { *rulesOf(vm) = nil }))
}

// matches is never true of a rule about nodes, which have no tags here.
func (r AffinityRule) matches(other *VM) bool {
	value, tagged := other.Tags[r.Key]
	return r.Topology == "compute" && tagged && (r.Mode == "ANY" || (value == r.Value) == (r.Mode == "EQ"))
}

func anyMatches(rules []AffinityRule, required bool, other *VM) bool {
	return slices.ContainsFunc(rules, func(r AffinityRule) bool {
		return (r.Policy == policyRequired) == required && r.matches(other)
	})
}

func (cloud *Cloud) affinityGroup(group *Group, label string) []*VM {
	if label == "" {
		return nil
	}
	return cloud.VMs.Where(func(vm *VM) bool { return vm.Group == group && vm.AffinityLabel == label && vm.live() })
}

func (cloud *Cloud) affinityPeers(vm *VM) []*VM {
	return slices.DeleteFunc(cloud.affinityGroup(vm.Group, vm.AffinityLabel), func(other *VM) bool {
		return other == vm
	})
}

// suits reports whether the VM could run on the stack, given the required rules and where its peers run now.
func (cloud *Cloud) suits(vm *VM, stack *Stack) bool {
	return stack.serves(vm.Group.Grid) && (!vm.Pinned || stack == vm.Stack) &&
		!slices.ContainsFunc(cloud.affinityPeers(vm), func(peer *VM) bool {
			apart := anyMatches(vm.AntiAffinityRules, true, peer) || anyMatches(peer.AntiAffinityRules, true, vm)
			together := anyMatches(vm.AffinityRules, true, peer)
			return !peer.off() && (apart && peer.Stack == stack || together && peer.Stack != stack)
		})
}

// stackToStartOn prefers the stack that the VM last ran on. It is nil if none suits.
func (cloud *Cloud) stackToStartOn(vm *VM) *Stack {
	if cloud.suits(vm, vm.Stack) {
		return vm.Stack
	}
	return cloud.Stacks.Find(func(s *Stack) bool { return cloud.suits(vm, s) })
}

func getAffinityRelations(c *call) (any, error) {
	vm, err := c.vm(RightRead)
	if err != nil {
		return nil, err
	}
	relations := map[string][]int{}
	for suffix, required := range map[string]bool{"": true, "Soft": false} {
		same, other, indirect := []int{}, []int{}, []int{}
		for _, peer := range c.affinityPeers(vm) {
			if anyMatches(vm.AffinityRules, required, peer) {
				same = append(same, peer.ID)
			}
			if anyMatches(vm.AntiAffinityRules, required, peer) {
				other = append(other, peer.ID)
			}
			if anyMatches(peer.AntiAffinityRules, required, vm) {
				indirect = append(indirect, peer.ID)
			}
		}
		relations["sameNode"+suffix], relations["otherNode"+suffix], relations["otherNodeIndirect"+suffix] = same,
			other, indirect
	}
	return relations, nil
}

func checkAffinityGroup(c *call) (any, error) {
	group, err := c.group(RightRead)
	if err != nil {
		return nil, err
	}
	var stuck []string
	for _, vm := range c.affinityGroup(group, c.str("affinityLabel")) {
		if vm.off() && c.stackToStartOn(vm) == nil {
			stuck = append(stuck, vm.Name)
		}
	}
	if len(stuck) > 0 {
		return nil, conflict("No stack satisfies the rules of %s", strings.Join(stuck, ", "))
	}
	return true, nil
}

type affinityWire struct {
	AffinityLabel     string             `json:"affinityLabel"`
	AffinityRules     []affinityRuleWire `json:"affinityRules"`
	AffinityWeight    int                `json:"affinityWeight"`
	AntiAffinityRules []affinityRuleWire `json:"antiAffinityRules"`
}

type affinityRuleWire struct {
	AffinityRule
	GUID string `json:"guid"`
}

func (a Affinity) affinityWire() affinityWire {
	wire := func(r AffinityRule) affinityRuleWire { return affinityRuleWire{AffinityRule: r} }
	return affinityWire{AffinityLabel: a.AffinityLabel, AffinityRules: each(a.AffinityRules, wire),
		AntiAffinityRules: each(a.AntiAffinityRules, wire)}
}
