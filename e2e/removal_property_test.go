package e2e

import (
	"fmt"
	"maps"
	"net/http"
	"net/netip"
	"net/url"
	"path"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"decort-console/e2e/harness"
	"decort-console/internal/sim"
)

// The cloud here is judged by the simulator's own objects, and by nothing that the console knows of relations.

// A census has a line for each resource, which changes if the resource does, or if a part of it comes to dangle.
type census map[string]string

func takeCensus(c *sim.Cloud) census {
	all, answering := census{}, map[netip.Addr]bool{}
	note := func(kind string, r sim.Record, state ...any) {
		all[fmt.Sprint(kind, "/", r.ID)] = fmt.Sprintln(r.Name, r.Status, state)
	}
	gone := func(r sim.Record) bool { return r.Status == "DELETED" || r.Status == "DESTROYED" }
	for _, vm := range c.VMs.All() {
		var addresses []netip.Addr
		for _, nic := range vm.NICs {
			addresses, answering[nic.IP] = append(addresses, nic.IP), answering[nic.IP] || !gone(vm.Record)
		}
		note("vms", vm.Record, vm.TechStatus, addresses, len(vm.Disks))
	}
	for _, f := range c.FloatingIPs.All() {
		answering[f.Address.IP] = answering[f.Address.IP] || !gone(f.Record)
		live := slices.DeleteFunc(f.Members(), func(vm *sim.VM) bool { return gone(vm.Record) })
		note("floating-ips", f.Record, len(live))
	}
	for _, lb := range c.Balancers.All() {
		if back := lb.Primary.Back; back != nil {
			answering[back.IP] = answering[back.IP] || !gone(lb.Record)
		}
	}
	for _, lb := range c.Balancers.All() {
		var servers []bool
		for _, backend := range lb.Backends {
			for _, server := range backend.Servers {
				servers = append(servers, answering[netip.MustParseAddr(server.Address)])
			}
		}
		note("load-balancers", lb.Record, lb.TechStatus, servers)
	}
	for _, v := range c.Vins.All() {
		var targets []bool
		for _, rule := range v.NATRules {
			targets = append(targets, answering[rule.LocalIP])
		}
		for _, route := range v.Routes {
			targets = append(targets, answering[route.Gateway])
		}
		note("vins", v.Record, targets)
	}
	for _, d := range c.Disks.All() {
		note("disks", d.Record, len(d.VMs))
	}
	for _, k := range c.Clusters.All() {
		note("clusters", k.Record, k.TechStatus)
	}
	for _, s := range c.Services.All() {
		note("services", s.Record)
	}
	for _, g := range c.Groups.All() {
		note("resource-groups", g.Record, g.DefaultNet != nil)
	}
	for _, image := range c.Images.All() {
		note("images", image.Record)
	}
	return all
}

// tangle ties the tenant's resources together at random, past the console. The simulator refuses what cannot be.
func tangle(t *rapid.T, w *harness.World) {
	type host struct {
		vm, vins int
		ip       string
	}
	var hosts, vms []host
	var shop, floating, disk, shared string
	w.Sim.With(func(c *sim.Cloud) {
		for _, vm := range c.VMs.Where(func(vm *sim.VM) bool { return vm.Group.Account.Name == "northwind-retail" }) {
			vms = append(vms, host{vm.ID, vm.NICs[0].Network.ID, vm.NICs[0].IP.String()})
		}
		lb, vip := c.Balancer("shop-web"), c.FloatingIP("shop-vip")
		hosts = append(slices.Clone(vms), host{0, lb.Vins.ID, lb.Primary.Back.IP.String()},
			host{0, lb.Vins.ID, vip.Address.IP.String()})
		shop, floating = fmt.Sprint(lb.ID), fmt.Sprint(vip.ID)
		disk, shared = fmt.Sprint(c.Disk("spare-data").ID), fmt.Sprint(c.Disk("ledger-exchange").ID)
	})
	for i := range rapid.IntRange(5, 40).Draw(t, "ties") {
		to := rapid.SampledFrom(hosts).Draw(t, "host")
		vm, vins, n := fmt.Sprint(to.vm), fmt.Sprint(to.vins), fmt.Sprint(100+i)
		calls := map[string]url.Values{
			"vins/natRuleAdd": {"vinsId": {vins}, "intIp": {to.ip}, "intPort": {"22"}, "extPortStart": {n}},
			"vins/staticRouteAdd": {"vinsId": {vins}, "destination": {"172.30." + n + ".0"},
				"netmask": {"255.255.255.0"}, "gateway": {to.ip}},
			"flipgroup/computeAdd": {"flipgroupId": {floating}, "computeId": {vm}},
			"compute/diskAttach":   {"computeId": {vm}, "diskId": {[]string{disk, shared}[i%2]}},
			"compute/diskAdd":      {"computeId": {vm}, "diskName": {"data-" + n}, "size": {"1"}, "diskType": {"D"}},
			"compute/netAttach":    {"computeId": {vm}, "netType": {"VINS"}, "netId": {fmt.Sprint(vms[0].vins)}},
		}
		if to.vins == vms[0].vins {
			calls["lb/backendServerAdd"] = url.Values{"lbId": {shop}, "backendName": {"web"}, "serverName": {"s" + n},
				"address": {to.ip}, "port": {n}}
		}
		method := keyOf(t, "tie", calls)
		w.Directly(method, calls[method])
	}
}

// removals lists, for each action that removes or disables something, the requests for it in the tenant's account.
func removals(c *sim.Cloud) map[string][][2]string {
	all, account := map[string][][2]string{}, c.Account("northwind-retail")
	add := func(kind string, r sim.Record, action, input string, args ...any) {
		all[kind+" "+action] = append(all[kind+" "+action],
			[2]string{fmt.Sprintf("%s/%d/%s", kind, r.ID, action), fmt.Sprintf(input, args...)})
	}
	deletes := func(kind string, r sim.Record, more string) {
		add(kind, r, "delete", `{"confirm": %q%s}`, r.Name, more)
		add(kind, r, "delete", `{"confirm": %q, "permanently": true%s}`, r.Name, more)
	}
	both := func(kind string, r sim.Record, more string) {
		deletes(kind, r, more)
		add(kind, r, "disable", `{}`)
	}
	for _, vm := range c.VMs.Where(func(vm *sim.VM) bool { return vm.Group.Account == account }) {
		both("vms", vm.Record, "")
		deletes("vms", vm.Record, `, "delete_disks": true, "tidy": true`)
		add("vms", vm.Record, "detach-nic", `{"nic": %q}`, vm.NICs[len(vm.NICs)-1].MAC)
		add("vms", vm.Record, "detach-all-nics", `{}`)
		add("vms", vm.Record, "change-ip", `{"nic": %q, "ip": "%s"}`, vm.NICs[0].MAC,
			strings.TrimSuffix(vm.NICs[0].Network.Prefix.Addr().String(), "0")+"222")
	}
	for _, d := range c.Disks.Where(func(d *sim.Disk) bool { return d.Account == account && d.Type == "D" }) {
		deletes("disks", d.Record, "")
	}
	for _, v := range c.Vins.Where(func(v *sim.Vins) bool { return v.Account == account }) {
		both("vins", v.Record, `, "detach": true`)
		add("vins", v.Record, "disconnect", `{}`)
	}
	for _, g := range c.Groups.Where(func(g *sim.Group) bool { return g.Account == account }) {
		both("resource-groups", g.Record, `, "with_contents": true`)
	}
	cluster, service, vip := c.Cluster("shop-prod"), c.Service("docflow"), c.FloatingIP("shop-vip")
	both("accounts", account.Record, `, "with_contents": true`)
	both("load-balancers", c.Balancer("shop-web").Record, "")
	both("clusters", cluster.Record, "")
	both("services", service.Record, "")
	add("floating-ips", vip.Record, "delete", `{"confirm": %q}`, vip.Name)
	add("clusters", cluster.Record, "delete-group", `{"confirm": %q, "group": %d}`, cluster.Name, cluster.Workers[0].ID)
	add("clusters", cluster.Record, "shrink-masters", `{"confirm": %q}`, cluster.Name)
	for _, group := range service.NodeGroups {
		add("services", service.Record, "remove-group", `{"confirm": "docflow", "group": %d}`, group.ID)
		add("services", service.Record, "remove-vm", `{"confirm": "docflow", "vm": %d}`, group.VMs[0].ID)
		add("services", service.Record, "scale-group", `{"confirm": "docflow", "group": %d, "count": 1}`, group.ID)
	}
	return all
}

func TestWhateverARemovalChangesOrLeavesDanglingWasInItsPreview(t *testing.T) {
	w, newCloud := harness.NewWorldOfClouds(t)
	for _, action := range slices.Sorted(maps.Keys(harness.Peek(w, removals))) {
		t.Run(action, func(t *testing.T) { checkRemoval(t, w, newCloud, action) })
	}
}

func checkRemoval(t *testing.T, w *harness.World, newCloud func(), action string) {
	rapid.Check(t, func(t *rapid.T) {
		newCloud()
		tangle(t, w)
		request := rapid.SampledFrom(harness.Peek(w, removals)[action]).Draw(t, "request")
		anna, address, input := w.As(sim.Tenant), "/api/v1/user/"+request[0], request[1]
		preview := anna.Post(address+"?dry_run=true", input)
		if preview.Status != http.StatusOK {
			t.Skip("it is refused")
		}
		previewed := map[string]bool{path.Dir(request[0]): true}
		for _, a := range harness.Decode[harness.Preview](preview).Affected {
			previewed[a.Kind+"/"+a.ID] = true
		}
		before := harness.Peek(w, takeCensus)
		if j := anna.Settled(anna.Submit(address, input).ID); j.State != "succeeded" {
			t.Fatalf("%s %s: the job is %s: %v", address, input, j.State, j.Error)
		}
		for resource, after := range harness.Peek(w, takeCensus) {
			wasGone := strings.Contains(before[resource], "DELETED") && strings.Contains(after, "DELETED")
			if after != before[resource] && !previewed[resource] && !wasGone {
				t.Errorf("%s %s left out %s, which was\n%sand is\n%s", address, input, resource, before[resource],
					after)
			}
		}
	})
}
