package terraform

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclwrite"

	"decort-console/internal/decort"
)

func (f *file) vm(vm VM) {
	switch {
	case f.ofClusters[part{vmKind, vm.ID}]:
	case vm.Managed():
		f.leaveOut("VM", vm.Object, "a cluster or a basic service manages it")
	case vm.ImageID == 0:
		f.leaveOut("VM", vm.Object, "it has no image, which the provider needs")
	case f.settled("VM", vm.Object):
		f.ownVM(vm)
	}
}

func (f *file) ownVM(vm VM) {
	r := f.addObject(vmKind, vm.Object)
	r.holdsData = true
	// An import reads cloud-init with the OS password. It reads every disk but one named "bootdisk" into disks,
	// and an apply would delete those.
	r.ignore("cloud_init", "disks", "extra_disks", "port_forwarding")
	r.text("name", vm.Name)
	r.textIfAny("description", vm.Description)
	r.SetAttributeRaw("rg_id", f.idOf(groupKind, vm.GroupID))
	if f.provider.storagePolicies {
		f.storagePolicy(r)
	} else {
		r.text("driver", vm.Driver)
	}
	r.number("cpu", vm.CPU)
	r.number("ram", vm.RAM)
	// The provider reads back the pointer through which the image was chosen, and redeploys if that differs.
	r.id("image_id", cmp.Or(vm.VirtualImageID, vm.ImageID))
	f.vmDisks(r, vm.VM)
	r.flag("started", vm.TechStatus == decort.Started)
	r.flag("permanently", false) // or else a destroy passes the recycle bin by
	if vm.AffinityLabel != "" {
		r.text("affinity_label", vm.AffinityLabel)
		r.ignore("affinity_label")
	}
	f.vmNetworks(r, vm)
	for _, key := range slices.Sorted(maps.Keys(vm.Tags)) {
		tag := r.block("tags")
		tag.text("key", key)
		tag.text("value", vm.Tags[key])
	}
	affinityRules(r, "affinity_rules", vm.AffinityRules)
	affinityRules(r, "anti_affinity_rules", vm.AntiAffinityRules)
	r.lifecycle()
	f.leaveOutOfVM(r, vm.VM)
}

func (f *file) vmDisks(r *resource, vm decort.VM) {
	if boot, ok := vm.BootDisk(); ok {
		r.number("boot_disk_size", boot.SizeGB)
		r.ignore("boot_disk_size") // an import reads a field that may hold the image's size
	}
	var disks []hclwrite.Tokens
	for _, disk := range vm.DataDisks() {
		disks = append(disks, f.idOf(diskKind, disk.ID))
	}
	if len(disks) > 0 {
		r.SetAttributeRaw("extra_disks", hclwrite.TokensForTuple(disks))
	}
}

func (f *file) vmNetworks(r *resource, vm VM) {
	for _, nic := range vm.NICs {
		network := r.block("network")
		network.text("net_type", string(nic.NetType))
		if nic.NetType == decort.NetVins {
			network.SetAttributeRaw("net_id", f.idOf(networkKind, nic.NetID))
		} else {
			network.id("net_id", nic.NetID)
		}
		network.textIfAny("ip_address", nic.IP)
	}
	for _, rule := range vm.Forwards {
		forward := r.block("port_forwarding")
		forward.text("proto", rule.Protocol)
		forward.number("public_port_start", rule.PublicStart)
		if rule.PublicEnd > rule.PublicStart {
			forward.number("public_port_end", rule.PublicEnd)
		}
		forward.number("local_port", rule.LocalPort)
	}
}

func affinityRules(r *resource, name string, rules []decort.RuleTerms) {
	for _, terms := range rules {
		rule := r.block(name)
		rule.text("topology", terms.Topology)
		rule.text("policy", terms.Policy)
		rule.text("mode", terms.Mode)
		rule.text("key", terms.Key)
		rule.text("value", terms.Value)
	}
	if len(rules) > 0 {
		r.ignore(name)
	}
}

func (f *file) leaveOutOfVM(r *resource, vm decort.VM) {
	var settings []string
	for name, set := range map[string]bool{"CPU pinning": vm.CPUPin, "huge pages": vm.HugePages,
		"pin to a node": vm.Pinned, "auto-start": vm.AutoStart, "vGPUs": len(vm.VGPUs) > 0,
		"custom fields": len(vm.CustomFields) > 0} {
		if set {
			settings = append(settings, name)
		}
	}
	if len(settings) > 0 {
		slices.Sort(settings)
		f.leaveOutOf(r, "its "+strings.Join(settings, ", "))
	}
}
