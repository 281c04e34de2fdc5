package export

import (
	"cmp"
	"context"
	"slices"

	"decort-console/internal/catalog/kinds"
	"decort-console/internal/catalog/survey"
	"decort-console/internal/decort"
	"decort-console/internal/i18n"
	"decort-console/internal/terraform"
)

const (
	vmsTitle       i18n.Key = "Virtual machines"
	networksTitle  i18n.Key = "Private networks"
	balancersTitle i18n.Key = "Load balancers"
	clustersTitle  i18n.Key = "Kubernetes clusters"
)

// readGroup takes two rounds: the lists, and then each resource. What the caller may not read is named in the file,
// and any other failure fails the export.
func readGroup(c *decort.Client, ctx context.Context, g decort.Group) (terraform.Export, error) {
	e := terraform.Export{Groups: []decort.Group{g}}
	var (
		vms       []decort.VM
		networks  []decort.Vins
		balancers []decort.Balancer
		clusters  []decort.Cluster
	)
	s := survey.New(ctx, c)
	listIn(s, g, vmsTitle, &vms, (*decort.Client).VMs)
	listIn(s, g, networksTitle, &networks, (*decort.Client).VinsList)
	listIn(s, g, balancersTitle, &balancers, (*decort.Client).Balancers)
	listIn(s, g, clustersTitle, &clusters, (*decort.Client).Clusters)
	if c.Mode() == decort.User { // an admin's API has no services, but their VMs are named
		listIn(s, g, "Basic services", &e.Services, (*decort.Client).Services)
	}
	survey.List(s, "Floating IPs", &e.FloatingIPs, (*decort.Client).FloatingIPs, decort.Query{AccountID: g.AccountID},
		survey.Live)
	if _, err := s.Wait(); err != nil {
		return e, err
	}

	wholeVMs := readEach(s, vmsTitle, vms, func(listed decort.VM) (terraform.VM, error) {
		if listed.Managed() { // it is only named
			return terraform.VM{VM: listed}, nil
		}
		vm, err := c.VM(ctx, listed.ID)
		if err != nil {
			return terraform.VM{}, err
		}
		return withForwards(c, ctx, vm, networks)
	})
	wholeNetworks := readEach(s, networksTitle, networks, func(listed decort.Vins) (decort.RoutedVins, error) {
		v, err := c.VinsDetail(ctx, listed.ID)
		if err != nil {
			return decort.RoutedVins{}, err
		}
		return c.RoutedVins(ctx, v.ID, v)
	})
	wholeBalancers := readEach(s, balancersTitle, balancers, func(listed decort.Balancer) (decort.Balancer, error) {
		return c.Balancer(ctx, listed.ID)
	})
	wholeClusters := readEach(s, clustersTitle, clusters, func(listed decort.Cluster) (decort.Cluster, error) {
		k, err := c.Cluster(ctx, listed.ID)
		return withGroupsOf(listed, k), err
	})
	unread, err := s.Wait()
	for _, title := range unread {
		e.Unread = append(e.Unread, string(title))
	}
	e.VMs, e.Networks, e.Balancers, e.Clusters = wholeVMs(), wholeNetworks(), wholeBalancers(), wholeClusters()
	e.Disks = dataDisks(e.VMs)
	slices.SortFunc(e.Services, byID)
	// A list does not tell a floating IP's group, which is that of its network or of its members.
	e.FloatingIPs = slices.DeleteFunc(e.FloatingIPs, func(ip decort.FloatingIP) bool {
		inNetwork := ip.NetType == decort.NetVins && decort.HasID(networks, ip.NetID)
		hasMember := slices.ContainsFunc(ip.MemberIDs, func(vm decort.ID) bool { return decort.HasID(vms, vm) })
		return !inNetwork && !hasMember
	})
	return e, err
}

// listIn lists what is in a group.
func listIn[T interface {
	decort.Record
	kinds.Owned
}](s *survey.Survey, g decort.Group, title i18n.Key, into *[]T, list decort.Lister[T]) {
	survey.List(s, title, into, list, decort.Query{GroupID: g.ID}, func(r T) bool {
		return r.OwnedBy().GroupID == g.ID && survey.Live(r)
	})
}

// readEach reads more of each listed record. Once the survey has ended, its result gives those that could be read,
// by ID, so that the same cloud gives the same file.
func readEach[L, T decort.Record](s *survey.Survey, title i18n.Key, listed []L, read func(L) (T, error)) func() []T {
	whole := make([]T, len(listed))
	for i, item := range slices.SortedFunc(slices.Values(listed), byID) {
		s.Do(title, func() error {
			record, err := read(item)
			if err == nil {
				whole[i] = record
			}
			return err
		})
	}
	return func() []T { return slices.DeleteFunc(whole, func(r T) bool { return r.Identity().ID == 0 }) }
}

// dataDisks are those that the VMs hold, each once. A disk belongs to an account, so no other is a group's.
func dataDisks(vms []terraform.VM) (disks []decort.Disk) {
	for _, vm := range vms {
		if !vm.Managed() {
			disks = append(disks, vm.DataDisks()...)
		}
	}
	slices.SortFunc(disks, byID)
	return slices.CompactFunc(disks, func(a, b decort.Disk) bool { return a.ID == b.ID })
}

func byID[T decort.Record](a, b T) int { return cmp.Compare(a.Identity().ID, b.Identity().ID) }
