package e2e

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"testing"

	"decort-console/internal/sim"
)

type found struct {
	Items  []struct{ Kind, Name, Account, Group string }
	Failed []string
}

func TestSearchFindsTheOwnerAcrossAccounts(t *testing.T) {
	w := newWorld(t)
	vm := w.vm("tracker-01")
	w.sim.Inject(sim.Fault{Path: "disks/list", Ignore: []string{"name"}})
	w.sim.Inject(sim.Fault{Path: "lb/list", Status: http.StatusForbidden})
	for _, text := range []string{fmt.Sprint(vm.NICs[0].IP), "Tracker-01"} {
		hits := decode[found](w.as(sim.Admin).get(adminAPI + "/search?q=" + text).expect(http.StatusOK))
		equal(t, "the first hit for "+text, fmt.Sprint(hits.Items[0], hits.Failed), fmt.Sprintf("{vms tracker-01 tailspin-logistics %s} []", vm.Group.Name))
		lacks(t, "the hits for "+text, fmt.Sprint(hits), "spare-data")
		lacks(t, "a neighbour's hits", w.as(sim.Tenant).get(userAPI+"/search?q="+text).body, "tracker")
	}
}

func TestASlowKindHoldsUpNoOther(t *testing.T) {
	w := newWorld(t)
	anna := w.as(sim.Tenant)
	release := w.hold("k8s/list", false)
	resp := anna.with("X-Fragment", "palette").open(http.MethodGet, "/user/search?q=prod", "", "")
	defer resp.Body.Close()
	lines := bufio.NewReader(resp.Body)
	line, err := lines.ReadString('\n')
	must(t, err)
	lacks(t, "the first hits", line, "/user/clusters/")
	release()
	rest, err := io.ReadAll(lines)
	must(t, err)
	contains(t, "the later hits", string(rest), "/user/clusters/")

	w.hold("k8s/list", false)
	hits := decode[found](anna.get(userAPI + "/search?q=production").expect(http.StatusOK))
	equal(t, "the hit", hits.Items[0].Kind, "resource-groups")
	contains(t, "what did not answer", fmt.Sprint(hits.Failed), "clusters")
}

func TestSearchSumsUpAccountsOnlyIfItFindsOne(t *testing.T) {
	w := newWorld(t)
	olga := w.as(sim.Admin)
	contains(t, "the hits", olga.get(adminAPI+"/search?q=tracker").body, "tracker-01")
	equal(t, "sums without an account", len(w.sim.Calls("account/listResourceConsumption")), 0)
	contains(t, "the hits", olga.get("/admin/search?q=tailspin").text(), "tailspin-logistics")
	equal(t, "sums with an account", len(w.sim.Calls("account/listResourceConsumption")), 1)
}
