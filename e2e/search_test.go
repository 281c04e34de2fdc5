package e2e

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"testing"

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
	"decort-console/internal/sim"
)

type found struct {
	Items  []struct{ Kind, Name, Account, Group string }
	Failed []string
}

func TestSearchFindsTheOwnerAcrossAccounts(t *testing.T) {
	w := harness.NewWorld(t)
	vm := w.VM("tracker-01")
	w.Sim.Inject(sim.Fault{Path: "disks/list", Ignore: []string{"name"}})
	w.Sim.Inject(sim.Fault{Path: "lb/list", Status: http.StatusForbidden})
	for _, text := range []string{fmt.Sprint(vm.NICs[0].IP), "Tracker-01"} {
		hits := harness.Decode[found](w.As(sim.Admin).Get(adminAPI + "/search?q=" + text).Expect(http.StatusOK))
		expect.Equal(t, "the first hit for "+text, fmt.Sprint(hits.Items[0], hits.Failed),
			fmt.Sprintf("{vms tracker-01 tailspin-logistics %s} []", vm.Group.Name))
		expect.Lacks(t, "the hits for "+text, fmt.Sprint(hits), "spare-data")
		expect.Lacks(t, "a neighbour's hits", w.As(sim.Tenant).Get(userAPI+"/search?q="+text).Body, "tracker")
	}
}

func TestASlowKindHoldsUpNoOther(t *testing.T) {
	w := harness.NewWorld(t)
	anna := w.As(sim.Tenant)
	release := w.Hold("k8s/list", false)
	resp := anna.With("X-Fragment", "palette").Open(http.MethodGet, "/user/search?q=prod", "", "")
	defer resp.Body.Close()
	lines := bufio.NewReader(resp.Body)
	line, err := lines.ReadString('\n')
	expect.NoError(t, err)
	expect.Lacks(t, "the first hits", line, "/user/clusters/")
	release()
	rest, err := io.ReadAll(lines)
	expect.NoError(t, err)
	expect.Contains(t, "the later hits", string(rest), "/user/clusters/")

	w.Hold("k8s/list", false)
	hits := harness.Decode[found](anna.Get(userAPI + "/search?q=production").Expect(http.StatusOK))
	expect.Equal(t, "the hit", hits.Items[0].Kind, "resource-groups")
	expect.Contains(t, "what did not answer", fmt.Sprint(hits.Failed), "clusters")
}

func TestSearchSumsUpAccountsOnlyIfItFindsOne(t *testing.T) {
	w := harness.NewWorld(t)
	olga := w.As(sim.Admin)
	expect.Contains(t, "the hits", olga.Get(adminAPI+"/search?q=tracker").Body, "tracker-01")
	expect.Equal(t, "sums without an account", len(w.Sim.Calls("account/listResourceConsumption")), 0)
	expect.Contains(t, "the hits", olga.Get("/admin/search?q=tailspin").Text(), "tailspin-logistics")
	expect.Equal(t, "sums with an account", len(w.Sim.Calls("account/listResourceConsumption")), 1)
}

func TestTheSearchBoxTellsOfAnOutageOnce(t *testing.T) {
	w := harness.NewWorld(t, harness.BehindGateway)
	b := w.InBrowser(sim.Tenant)
	const notes = `shown("#palette .note")`
	w.Gateway.Answer(harness.GatewayReply{Path: "k8s/list", Status: http.StatusBadGateway})
	b.Search("prod")
	b.Until(`control("production") && ` + notes + `.map((e) => e.parentElement.ariaLabel).join() === "Kubernetes clusters"`)

	w.Gateway.Down()
	b.Search("web")
	b.Until(notes + `.length === 1 && ` + notes + `[0].parentElement.id === "palette-options" && ` +
		notes + `[0].innerText.includes("controller")`)
}
