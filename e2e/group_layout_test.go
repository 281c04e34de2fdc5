package e2e

import (
	"fmt"
	"slices"
	"strings"

	"decort-console/e2e/harness"
	"decort-console/internal/sim"
)

// A layout describes a group of the simulated cloud with no ID or address. A reference is named by what has its
// address within the group, so one that leads anywhere else differs from the original's.
type layout struct {
	group   *sim.Group
	holders map[string]string
	lines   []string
}

func exists(r sim.Record) bool {
	return !slices.Contains([]string{"DELETED", "DESTROYED", "PURGED", "MODELED"}, r.Status)
}

// layoutOf has a line for each thing and each reference in the newest group of that name.
func layoutOf(w *harness.World, name string) []string {
	return harness.Peek(w, func(c *sim.Cloud) []string {
		l := layout{group: c.Group(name), holders: map[string]string{}}
		l.add("quota %v, default network %s", l.group.Quota, l.network(l.group.DefaultNet))
		l.addVMs(c)
		l.addFloatingIPs(c)
		l.addBalancers(c)
		l.addNetworks(c)
		l.addClusters(c)
		for i, line := range l.lines { // the names of disks and floating IPs end with the group's
			l.lines[i] = strings.ReplaceAll(line, "-"+name, "")
		}
		return slices.Sorted(slices.Values(l.lines))
	})
}

func (l *layout) add(format string, args ...any) {
	l.lines = append(l.lines, fmt.Sprintf(format, args...))
}

func (l *layout) network(n *sim.Network) string {
	if n == nil {
		return "none"
	}
	return n.Name + " " + n.Prefix.String()
}

// hold notes who has an address, and words its network.
func (l *layout) hold(nic *sim.NIC, holder string) string {
	if nic == nil {
		return "none"
	}
	l.holders[nic.IP.String()] = holder + " in " + nic.Network.Name
	return l.network(nic.Network)
}

func (l *layout) holder(address string) string {
	if holder, ok := l.holders[address]; ok {
		return holder
	}
	return "NOTHING OF THIS GROUP at " + address
}

func (l *layout) addVMs(c *sim.Cloud) {
	for _, vm := range c.VMs.Where(func(vm *sim.VM) bool {
		return vm.Group == l.group && exists(vm.Record) && vm.Service == nil
	}) {
		l.add("VM %s %q %v of %s, tags %v, %v, running %t", vm.Name, vm.Description, vm.Size, vm.Image.Name, vm.Tags,
			vm.Affinity, vm.TechStatus == "STARTED")
		for _, nic := range vm.NICs {
			foreign := c.Vins.Find(func(v *sim.Vins) bool {
				return &v.Network == nic.Network && v.Group != nil && v.Group != l.group
			})
			l.add("VM %s is in %s, of another group: %t", vm.Name, l.hold(nic, vm.Name), foreign != nil)
		}
		for _, disk := range vm.Disks {
			name := disk.Name
			if disk.Type == "B" {
				name = "boot"
			}
			l.add("VM %s has the disk %s of %d GB, with %d VMs", vm.Name, name, disk.Size, len(disk.VMs))
		}
	}
}

func (l *layout) addFloatingIPs(c *sim.Cloud) {
	for _, floating := range c.FloatingIPs.Where(func(f *sim.FloatingIP) bool { return exists(f.Record) }) {
		for _, vm := range floating.Members() {
			if vm.Group == l.group {
				l.add("floating IP %s in %s has %s", floating.Name, l.hold(floating.Address, floating.Name), vm.Name)
			}
		}
	}
}

func (l *layout) addBalancers(c *sim.Cloud) {
	for _, b := range c.Balancers.Where(func(b *sim.Balancer) bool {
		return b.Group == l.group && exists(b.Record) && !b.ForCluster
	}) {
		for role, node := range map[string]sim.BalancerNode{"first": b.Primary, "second": b.Secondary, "shared": b.Floating} {
			holder := b.Name + " " + role
			l.add("balancer %s is in %s and %s", holder, l.hold(node.Front, holder), l.hold(node.Back, holder))
		}
		l.add("balancer %s %s %s", b.Name, b.TechStatus, strings.Trim(b.Sysctl, "{}"))
		for _, backend := range b.Backends {
			for _, server := range backend.Servers {
				l.add("balancer %s %s %s serves %s:%d %v", b.Name, backend.Name, backend.Algorithm,
					l.holder(server.Address), server.Port, backend.OptionsOf(server.Name))
			}
		}
		for _, frontend := range b.Frontends {
			for _, binding := range frontend.Bindings {
				l.add("balancer %s leads %s:%d to %s", b.Name, l.holder(binding.Address), binding.Port, frontend.Backend)
			}
		}
	}
}

func (l *layout) addNetworks(c *sim.Cloud) {
	for _, v := range c.Vins.Where(func(v *sim.Vins) bool { return v.Group == l.group && exists(v.Record) }) {
		l.add("network %s, uplink %s", l.network(&v.Network), l.hold(v.Uplink, v.Name))
		for _, rule := range v.NATRules {
			l.add("network %s forwards %s %d-%d to %s:%d", v.Name, rule.Protocol, rule.PublicStart, rule.PublicEnd,
				l.holder(rule.LocalIP.String()), rule.LocalPort)
		}
		for _, route := range v.Routes {
			l.add("network %s routes %s by %s", v.Name, route.Destination, l.holder(route.Gateway.String()))
			for _, vm := range route.VMs {
				l.add("network %s grants %s to %s, of this group: %t", v.Name, route.Destination, vm.Name,
					vm.Group == l.group)
			}
		}
	}
}

func (l *layout) addClusters(c *sim.Cloud) {
	for _, k := range c.Clusters.Where(func(k *sim.Cluster) bool { return k.Group == l.group && exists(k.Record) }) {
		l.add("cluster %s of %s with %s in %s of this group: %t, balanced: %t", k.Name, k.Template.Name,
			k.NetworkPlugin, k.Vins.Name, k.Vins.Group == l.group, k.Balancer != nil)
		l.add("cluster %s has %d masters of %v", k.Name, len(k.Masters.VMs), k.Masters.Size)
		for _, group := range k.Workers {
			l.add("cluster %s has %d %s of %v %v %v", k.Name, len(group.VMs), group.Name, group.Size, group.Labels,
				group.Taints)
		}
	}
}
