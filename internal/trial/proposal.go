package trial

import (
	"fmt"
	"strings"

	"decort-console/internal/decort"
)

// Proposal tells a person what the trial will make, for them to agree to.
func (t *Trial) Proposal() string {
	var text strings.Builder
	line := func(format string, args ...any) { fmt.Fprintf(&text, format+"\n", args...) }
	item := func(o *object, detail string, args ...any) {
		line("  %-15s %-20s %s", o.noun, o.name, fmt.Sprintf(detail, args...))
	}
	if t.ownsGroup() {
		line("In the account %q, at the location %q, the trial will make:", t.account.Name, t.location.Name)
		item(t.group, "to hold the rest; its quotas will be changed")
	} else {
		line("In the group %q of the account %q, the trial will make:", t.host.Name, t.account.Name)
	}
	item(t.network, "with one public address")
	item(t.vm, "from %q: up to %d vCPUs, %d MB and a boot disk of %d GB", t.image.Name, largeCPU, largeRAM,
		t.image.SizeGB)
	item(t.disk, "%d GB", dataDiskGB)
	if t.config.Balancer {
		item(t.balancer, "in that network, with no public address")
	}
	if t.config.Cluster {
		item(t.cluster, "from %q: %d vCPUs and %d MB in two nodes, with a network, a balancer and their public addresses",
			t.template.Name, clusterCPU, clusterRAM)
	}
	if t.policy.ID != 0 {
		line("Disks will have the storage policy %q.", t.policy.Name)
	}
	line("It will resize, snapshot, delete and restore the VM, and forward the public port %d to its unused port %d.",
		publicPort, localPort)
	line("It changes nothing else, and destroys all of these at the end or after Ctrl+C. They may be billed meanwhile.")
	if t.ownsGroup() && t.client.Version() >= decort.V46 {
		line("The VM is likely to be refused: %s.", policyAdvice)
	}
	for _, name := range t.others {
		line("The group %q may be another trial's, running or left over. It will not be touched.", name)
	}
	return text.String()
}
