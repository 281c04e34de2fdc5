package collector

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"

	"decort-console/internal/catalog/kinds"
	"decort-console/internal/decort"
	"decort-console/internal/history"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
)

// This file says what is kept of each kind.

// changing stands for any power state that is on its way to another.
const changing = "changing"

var (
	accounts = watched[decort.Account]{kinds.Account, (*decort.Client).Accounts, objectOf((*decort.Client).Account),
		(*decort.Client).AccountAudit, describeAccount}
	groups = watched[decort.Group]{kinds.Group, (*decort.Client).Groups, objectOf((*decort.Client).Group),
		(*decort.Client).GroupAudit, describeGroup}
	clusters = watched[decort.Cluster]{kinds.Cluster, (*decort.Client).Clusters, objectOf((*decort.Client).Cluster),
		nil, describeCluster}
	vms = watched[decort.WatchedVM]{kinds.VM, (*decort.Client).WatchedVMs, objectOf((*decort.Client).VM),
		(*decort.Client).VMAudit, describeVM}
	disks = watched[decort.Disk]{kinds.Disk, (*decort.Client).Disks, objectOf((*decort.Client).Disk),
		nil, describeDisk}
	networks = watched[decort.WatchedVins]{kinds.Vins, (*decort.Client).WatchedVinsList,
		objectOf((*decort.Client).VinsDetail), (*decort.Client).VinsAudit, describeNetwork}
	balancers = watched[decort.Balancer]{kinds.Balancer, (*decort.Client).Balancers,
		objectOf((*decort.Client).Balancer), nil, describeBalancer}
)

// Kinds are those whose changes are kept.
var Kinds = []string{vms.kind, disks.kind, networks.kind, balancers.kind, clusters.kind, groups.kind, accounts.kind}

func ref(kind string, id decort.ID) string { return plan.Resource(kind, id.String()) }

// newRecord has a description, and what holds it. Of the parts, each that belongs to a cluster adds that cluster.
func (p *pass) newRecord(owner decort.Owner, description string, parts ...string) history.Record {
	r := history.Record{AccountID: owner.AccountID, GroupID: owner.GroupID, Names: map[string]string{},
		Through: map[string]decort.ID{},
		Values:  map[string]string{history.Description.Key: description},
		Within:  []string{ref(kinds.Account, owner.AccountID)}}
	if owner.GroupID != 0 {
		r.Within = append(r.Within, ref(kinds.Group, owner.GroupID))
	}
	for _, part := range parts {
		if cluster, ok := p.clusterOf[part]; ok {
			r.Within = append(r.Within, cluster)
		}
	}
	return r
}

func power(state decort.TechStatus) string {
	if state.Busy() {
		return changing
	}
	return strings.ToLower(string(state))
}

func addRights(r history.Record, grants []decort.Grant) {
	for _, g := range grants {
		r.Values[history.Right.Of(g.User)] = string(g.Right)
	}
}

func addQuotas(r history.Record, l *decort.Limits) {
	if l == nil {
		return
	}
	for key, limit := range map[string]float64{
		history.CPUQuota.Key: l.CPU, history.RAMQuota.Key: l.RAM, history.DiskQuota.Key: l.Disk(),
		history.AddressQuota.Key: l.PublicIPs, history.TrafficQuota.Key: l.Traffic, history.GPUQuota.Key: l.GPUs,
	} {
		r.Values[key] = i18n.Number(limit)
	}
}

// keep carries over the values of fields that were not read.
func keep(r, was history.Record, fields ...history.Field) {
	for key, value := range was.Values {
		if slices.ContainsFunc(fields, func(f history.Field) bool { return f.Has(key) }) {
			r.Values[key] = value
		}
	}
}

func describeAccount(_ context.Context, p *pass, a decort.Account, _ history.Record) (history.Record, error) {
	if !a.Status.Gone() {
		p.accounts[a.ID] = a
	}
	r := p.newRecord(decort.Owner{AccountID: a.ID}, "")
	addQuotas(r, a.Limits)
	addRights(r, a.ACL)
	return r, nil
}

func describeGroup(_ context.Context, p *pass, g decort.Group, _ history.Record) (history.Record, error) {
	if !g.Status.Gone() {
		p.groups[g.ID] = history.Holder{AccountID: g.AccountID, GroupID: g.ID, Name: g.Name}
	}
	r := p.newRecord(decort.Owner{AccountID: g.AccountID, GroupID: g.ID}, g.Description)
	addQuotas(r, g.Limits)
	addRights(r, g.ACL)
	return r, nil
}

func describeCluster(_ context.Context, p *pass, k decort.Cluster, _ history.Record) (history.Record, error) {
	for _, part := range []string{
		ref(kinds.Service, k.ServiceID), ref(kinds.Balancer, k.BalancerID), ref(kinds.Vins, k.VinsID),
	} {
		p.clusterOf[part] = ref(kinds.Cluster, k.ID)
	}
	r := p.newRecord(k.Owner, k.Description)
	r.Values[history.Power.Key] = power(k.TechStatus)
	for _, group := range k.ListedGroups {
		r.Values[history.Workers.Of(group.Name)] = strconv.Itoa(group.Count)
	}
	return r, nil
}

func describeVM(_ context.Context, p *pass, vm decort.WatchedVM, was history.Record) (history.Record, error) {
	r := p.newRecord(vm.Owner, vm.Description)
	if service := ref(kinds.Service, vm.ManagerID); vm.Managed() {
		r.Within = append(r.Within, cmp.Or(p.clusterOf[service], service), ref(kinds.Cluster, vm.ManagerID))
	}
	r.UpdatedAt, p.groupOfVM[vm.ID] = vm.UpdatedAt, vm.GroupID
	r.Values[history.Power.Key] = power(vm.TechStatus)
	r.Values[history.VCPUs.Key], r.Values[history.Memory.Key] = strconv.Itoa(vm.CPU), strconv.Itoa(vm.RAM)
	r.Values[history.Image.Key] = "#" + vm.ImageID.String()
	r.Values[history.Group.Key], r.Names[history.Group.Key] = vm.GroupID.String(), vm.GroupName
	for key, value := range vm.Tags {
		r.Values[history.Tag.Of(key)] = cmp.Or(value, `""`)
	}
	for _, snapshot := range vm.Snapshots {
		r.Values[history.Snapshot.Of(snapshot.Label)] = history.Taken
	}
	for _, nic := range vm.NICs {
		r.Values[history.Interface.Of(nic.MAC)] = cmp.Or(nic.IP, string(nic.NetType))
		if nic.NetType == decort.NetVins && vm.UpdatedAt != was.UpdatedAt { // a forward is a call on the VM
			p.staleRules[nic.NetID] = true
		}
	}
	if vm.ACL.Whole {
		addRights(r, vm.ACL.Grants)
	} else {
		keep(r, was, history.Right)
	}
	return r, nil
}

func describeDisk(_ context.Context, p *pass, d decort.Disk, was history.Record) (history.Record, error) {
	r := p.newRecord(d.Owner, d.Description)
	r.Part, r.GroupID = d.IsBoot(), was.GroupID
	var ids, names []string
	for _, vm := range slices.Sorted(maps.Keys(d.VMs)) {
		ids, names = append(ids, vm.String()), append(names, d.VMs[vm])
		r.Through[history.AttachedTo.Key], r.Through[history.Existence.Key] = vm, vm
		r.Within, r.GroupID = append(r.Within, ref(kinds.VM, vm)), cmp.Or(p.groupOfVM[vm], r.GroupID)
	}
	if r.GroupID != 0 {
		r.Within = append(r.Within, ref(kinds.Group, r.GroupID))
	}
	r.Values[history.Size.Key] = strconv.Itoa(d.SizeGB)
	r.Values[history.AttachedTo.Key], r.Names[history.AttachedTo.Key] = strings.Join(ids, ","), strings.Join(names, ", ")
	return r, nil
}

func describeBalancer(_ context.Context, p *pass, b decort.Balancer, was history.Record) (history.Record, error) {
	owner := decort.Owner{AccountID: cmp.Or(p.groups[b.GroupID].AccountID, was.AccountID), GroupID: b.GroupID}
	r := p.newRecord(owner, b.Description, ref(kinds.Balancer, b.ID))
	r.Values[history.Power.Key] = power(b.TechStatus)
	for _, frontend := range b.Frontends {
		r.Values[history.Frontend.Of(frontend.Name)] = frontend.Backend
		for _, binding := range frontend.Bindings {
			r.Values[history.Binding.Of(frontend.Name+"/"+binding.Name)] = binding.Socket()
		}
	}
	for _, backend := range b.Backends {
		r.Values[history.Backend.Of(backend.Name)] = string(backend.Algorithm)
		for _, server := range backend.Servers {
			r.Values[history.Server.Of(backend.Name+"/"+server.Name)] = server.Socket()
			r.Values[history.Weight.Of(backend.Name+"/"+server.Name)] = strconv.Itoa(server.Settings.Weight)
		}
	}
	return r, nil
}
