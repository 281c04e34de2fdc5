package e2e

import (
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"testing"

	"github.com/PuerkitoBio/goquery"

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
	"decort-console/internal/sim"
)

const (
	elsewhere = " cannot be used here. It is in another location."
	notShared = " cannot be used here. It is not shared with this account."
)

var withNorthernDisk = []harness.ActionCase{{Do: "disks/new/create",
	Input: `{"name": "north-data", "account": "northwind-retail", "location": "North", "size": 5}`}}

func withNorthernSEP(fields string) func(*sim.Cloud) string {
	return func(c *sim.Cloud) string { return fmt.Sprintf(`{%s, "sep": %d}`, fields, c.SEP("dc2-storage").ID) }
}

// withNorthernBackbone gives the account a network of its own in the location that "production" is not in.
var withNorthernBackbone = []harness.ActionCase{{Do: "vins/new/create",
	Input: `{"name": "north-backbone", "scope": "account", "account": "northwind-retail", "location": "North"}`}}

func TestPickersRefuseWithTheCause(t *testing.T) {
	const attach, north = "vms/web-01/attach-nic", "internet-north"
	balancer := `{"name": "lb", "group": "production", %s}`
	harness.RunActions(t, []harness.ActionCase{
		{Name: "a new VM's network", Do: "vms/new/create", Refused: north + elsewhere,
			Input: newVM(`, "network": "custom", "nics": [{"type": "extnet", "extnet": "internet-north"}]`)},
		{Name: "a new VM's disk", Do: "vms/new/create", Refused: "north-data" + elsewhere,
			First: withNorthernDisk,
			Input: newVM(`, "disks": [{"disk": "north-data"}]`)},
		{Name: "another account's image", Do: "vms/new/create", Only: "admin", Input: newVM(""),
			Arrange: func(c *sim.Cloud) { c.Image("Ubuntu 24.04").Account = c.Account("helios-media") },
			Refused: notShared},
		{Name: "a storage endpoint", Do: "vms/new/create", Only: "admin", Refused: "dc2-storage" + elsewhere,
			InputFrom: func(c *sim.Cloud) string { return newVM(fmt.Sprintf(`, "sep": %d`, c.SEP("dc2-storage").ID)) }},
		{Name: "a new disk's storage endpoint", Do: "vms/web-01/add-disk", Only: "admin",
			Refused: "dc2-storage" + elsewhere, InputFrom: withNorthernSEP(`"name": "more", "size": 5`)},
		{Name: "a worker group's storage endpoint", Do: shopCluster + "add-group", Only: "admin",
			Refused: "dc2-storage" + elsewhere, InputFrom: withNorthernSEP(`"worker_group": "batch"`)},
		{Name: "a storage endpoint of others", Do: "vms/web-01/add-disk", Only: "admin", Refused: notShared,
			Arrange: func(c *sim.Cloud) { c.SEPs.All()[0].Sharing = sim.Sharing{c.Account("helios-media")} },
			InputFrom: func(c *sim.Cloud) string {
				return fmt.Sprintf(`{"name": "more", "size": 5, "sep": %d}`, c.SEPs.All()[0].ID)
			}},
		{Name: "a disk to attach", Do: "vms/web-01/attach-disk", First: withNorthernDisk,
			Input: `{"disk": "north-data"}`, Refused: "north-data" + elsewhere},
		{Name: "a VM to attach it to", Do: "disks/north-data/attach", First: withNorthernDisk,
			Input: `{"vm": "web-01"}`, Refused: "web-01" + elsewhere},
		{Name: "a disk in use", Do: "vms/web-01/attach-disk", Input: `{"disk": "db-01-data"}`,
			Refused: "The disk is attached to another VM"},
		{Name: "another account's image to redeploy", Do: "vms/web-01/redeploy", Only: "admin",
			Arrange: func(c *sim.Cloud) { c.Image("Ubuntu 24.04").Account = c.Account("helios-media") },
			Input:   `{"image": "Ubuntu 24.04", "confirm": "web-01"}`, Refused: notShared},
		{Name: "a node", Do: "vms/web-01/migrate", Only: "admin", Input: `{"stack": "dc2-cpu-01"}`,
			Refused: "dc2-cpu-01" + elsewhere},
		{Name: "an interface outside", Do: attach, Input: `{"type": "extnet", "extnet": "internet-north"}`,
			Refused: north + elsewhere},
		{Name: "an interface inside", Do: attach, First: withNorthernBackbone, Input: `{"vins": "north-backbone"}`,
			Refused: "north-backbone" + elsewhere},
		{Name: "another group's network", Do: attach, Input: `{"vins": "stage-net"}`,
			Refused: "It belongs to another resource group."},
		{Name: "a balancer", Do: "load-balancers/new/create", Refused: north + elsewhere,
			Input: fmt.Sprintf(balancer, `"extnet": "internet-north"`)},
		{Name: "a cluster", Do: "clusters/new/create", Refused: north + elsewhere,
			Input: newCluster("edge", `, "extnet": "internet-north"`)},
		{Name: "an uplink", Do: "vins/stage-net/connect", Input: `{"extnet": "internet-north"}`,
			Refused: north + elsewhere},
		{Name: "a default network", Do: "resource-groups/production/default-network", First: withNorthernBackbone,
			Input: `{"vins": "north-backbone"}`, Refused: "north-backbone" + elsewhere},
		{Name: "a member of another floating IP", Do: "floating-ips/db-vip/add-member", Input: `{"vm": "web-02"}`,
			First: []harness.ActionCase{{Do: "floating-ips/new/create",
				Input: newFloatingIP(`, "vins": "prod-net"`)}},
			Refused: "is in another floating IP"},
	})
}

func TestAddressFieldsRefuseWhatIsNotFree(t *testing.T) {
	const attach = "vms/web-01/attach-nic"
	outside := func(ip string) string { return `{"type": "extnet", "extnet": "internet", "ip": "` + ip + `"}` }
	harness.RunActions(t, []harness.ActionCase{
		{Name: "excluded outside", Do: attach, Input: outside("203.0.113.253"),
			Refused: "ip: 203.0.113.253 is excluded"},
		{Name: "the gateway outside", Do: attach, Input: outside("203.0.113.1"), Refused: "is the network's gateway"},
		{Name: "kept for another", Do: attach, Input: outside("203.0.113.245"), Refused: "kept for another account"},
		{Name: "kept for its own account", Do: attach, Input: outside("203.0.113.241"),
			Then: nicsAre("web-01", "STARTED", "prod-net", "internet")},
		{Name: "the gateway inside", Do: attach, Input: `{"vins": "prod-net", "ip": "10.10.0.1"}`,
			Refused: "is the network's gateway"},
		{Name: "a change to an excluded one", Do: "vms/web-01/change-ip", Refused: "10.10.0.254 is excluded",
			InputFrom: onNIC("web-01", 0, `, "ip": "10.10.0.254"`)},
		{Name: "a floating IP on a reserved one", Do: "floating-ips/new/create", Refused: "10.10.0.245 is taken",
			Input: newFloatingIP(`, "vins": "prod-net", "ip": "10.10.0.245"`)},
		{Name: "a new group's uplink", Do: "resource-groups/new/create", Refused: "203.0.113.253 is excluded",
			Input: `{"name": "qa", "account": "northwind-retail", "location": "Central", "uplink": "internet",
				"uplink_ip": "203.0.113.253"}`},
		{Name: "a new network's gateway", Do: "vins/new/create", Refused: "10.77.0.1 is the network's gateway",
			Input: `{"name": "qa", "group": "production", "network": "10.77.0.0/24", "excluded": ["10.77.0.1"]}`},
	})
}

func TestPickersOfferOnlyWhatIsInTheLocation(t *testing.T) {
	t.Parallel()
	harness.InModes(t, "", func(t *testing.T, s harness.Session) {
		s.Run("/api/v1"+s.Path(withNorthernBackbone[0].Do), withNorthernBackbone[0].Input)
		offered := func(field string) string {
			return s.With("X-Fragment", "options").PostForm(s.Path("vms/web-01/attach-nic"),
				url.Values{"type": {field}, "_op": {"options:" + field}}).Expect(http.StatusOK).Body
		}
		expect.Contains(t, "private networks", offered("vins"), "prod-net", "backbone")
		expect.Lacks(t, "private networks", offered("vins"), "north-backbone")
		expect.Contains(t, "external networks", offered("extnet"), "internet")
		expect.Lacks(t, "external networks", offered("extnet"), "internet-north")

		if s.Mode == "admin" { // which has no services
			return
		}
		ticks := s.Get(s.Path("services/docflow/add-group")).Expect(http.StatusOK).Find("fieldset label").
			Map(func(_ int, label *goquery.Selection) string { return strings.TrimSpace(label.Text()) })
		expect.Equal(t, "a service's networks", ticks[:3], []string{"finance-net", "north-backbone", "internet-north"})
	})
}

func TestAnAddressFieldOffersWhatIsKeptForTheAccount(t *testing.T) {
	t.Parallel()
	harness.InModes(t, "", func(t *testing.T, s harness.Session) {
		s.Sim.With(func(c *sim.Cloud) {
			c.Extnet("internet").Kept[netip.MustParseAddr("203.0.113.243")] = c.Account("northwind-retail")
		})
		s.Run("/api/v1"+s.Path("vms/web-02/attach-nic"),
			`{"type": "extnet", "extnet": "internet", "ip": "203.0.113.242"}`)
		for _, form := range []string{
			s.Path("vms/web-01/attach-nic") + "?type=extnet&extnet=internet",
			s.Path("floating-ips/new/create") + "?account=northwind-retail&type=extnet&extnet=internet",
			s.Path("vins/stage-net/connect") + "?extnet=internet",
			s.Path("vins/new/create") + "?group=production&connect=true&extnet=internet",
			s.Path("resource-groups/new/create") + "?account=northwind-retail&location=Central&uplink=internet",
		} {
			page := s.Get(form).Expect(http.StatusOK)
			var listed []string
			for _, option := range page.Find("datalist option").EachIter() {
				listed = append(listed, option.AttrOr("value", ""))
			}
			expect.Equal(t, form, strings.Join(listed, " "), "203.0.113.241 203.0.113.243")
			expect.Contains(t, form, page.Text(), "kept for the account: 203.0.113.241, 203.0.113.243")
		}
	})
}
