package sim

import (
	"cmp"
	"encoding/json"
	"maps"
)

// vmTargets is how the calls for tags and affinity name their VMs: one for a user, a list for an admin.
const vmTargets = "u.computeId!:int a.computeIds!:[]int "

func init() {
	write(both, "compute/tagAdd", vmTargets+"key! value!", onEachVM(nil, addTag))
	write(both, "compute/tagRemove", vmTargets+"key!", onEachVM(checkTagged, removeTag))
	write(both, "compute/setCustomFields", "computeId!:int customFields!", setCustomFields)
	write(cloudapi, "compute/deleteCustomFields", "computeId!:int", setCustomFields)
}

// onEachVM makes the handler of a call with vmTargets. It changes none of them unless all pass check, which may be nil.
func onEachVM(check func(*call, *VM) error, change func(*call, *VM)) handler {
	return func(c *call) (any, error) {
		var vms []*VM
		for _, id := range append(c.ints("computeId"), c.ints("computeIds")...) {
			vm, err := lookup(c, &c.VMs, "compute", id, RightWrite)
			if err != nil {
				return nil, err
			}
			if err = vm.checkStatus(); err == nil && check != nil {
				err = check(c, vm)
			}
			if err != nil {
				return nil, err
			}
			vms = append(vms, vm)
		}
		for _, vm := range vms {
			change(c, vm)
		}
		return true, nil
	}
}

func addTag(c *call, vm *VM) {
	tags := map[string]string{} // a map of its own, as a copy of the VM may share the old one
	maps.Copy(tags, vm.Tags)
	tags[c.str("key")], vm.Tags = c.str("value"), tags
}

func checkTagged(c *call, vm *VM) error {
	if _, ok := vm.Tags[c.str("key")]; !ok {
		return notFound("Compute %s has no tag %s", vm.Name, c.str("key"))
	}
	return nil
}

func removeTag(c *call, vm *VM) {
	vm.Tags = maps.Clone(vm.Tags)
	delete(vm.Tags, c.str("key"))
}

// setCustomFields replaces them all. deleteCustomFields is the same with none.
func setCustomFields(c *call) (any, error) {
	vm, err := c.vmToChange()
	if err != nil {
		return nil, err
	}
	if err := checkCustomFields(c.str("customFields")); err != nil {
		return nil, err
	}
	vm.CustomFields = c.str("customFields")
	return true, nil
}

func checkCustomFields(text string) error {
	var fields map[string]json.RawMessage
	if json.Unmarshal([]byte(cmp.Or(text, "{}")), &fields) != nil || fields == nil {
		return badRequest("customFields should be a JSON object")
	}
	return nil
}
