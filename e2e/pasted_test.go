package e2e

import (
	"fmt"
	"strings"
	"testing"

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
	"decort-console/internal/sim"
)

// The spellings of each type of field are tested beside it. These cases show that forms use those types.
func TestFormsTakeWhatIsPasted(t *testing.T) {
	const vins = "vins/new/create"
	algorithm, rest, _ := strings.Cut(harness.PublicKey, " ")
	blob, _, _ := strings.Cut(rest, " ")
	cases := []harness.ActionCase{
		{Name: "a mask, and an ID as pages show it", Do: vins, Then: vinsIs("dmz", "ENABLED 10.9.0.0/24 none"),
			InputFrom: func(c *sim.Cloud) string {
				return fmt.Sprintf(`{"name": "dmz", "group": "#%d", "network": "10.9.0.0/255.255.255.0"}`,
					c.Group("production").ID)
			}},
		{Name: "loopback", Do: vins, Refused: "network: 127.0.0.0/8 is reserved for loopback",
			Input: `{"name": "dmz", "group": "production", "network": "127.0.0.0/24"}`},
		{Name: "loopback for a group", Do: "resource-groups/new/create", Refused: "cidr: 127.0.0.0/8 is reserved",
			Input: `{"name": "qa", "account": "northwind-retail", "location": "Central", "cidr": "127.0.0.0/24"}`},
		{Name: "a key from PuTTYgen", Do: "vms/new/create",
			Input: newVM(textField("ssh_keys", "---- BEGIN SSH2 PUBLIC KEY ----\r\nComment: \"anna\"\r\n"+blob[:64]+
				"\r\n"+blob[64:]+"\r\n---- END SSH2 PUBLIC KEY ----\r\n")),
			Then: func(t testing.TB, c *sim.Cloud) {
				expect.Equal(t, "the keys", cloudConfigOf(t, c.VM("app-01")).Users[0].Keys,
					[]string{algorithm + " " + blob + " anna"})
			}},
		{Name: "megabits", Do: "disks/spare-data/limit", Input: `{"total_speed": "100 Mb/s"}`, Refused: "bits a second"},
		{Name: "a line of lspci", Do: "pci-devices/new/create", Refused: "accelerator-1 has this address",
			InputFrom: newDeviceAt("3b:00.0 3D controller: NVIDIA Corporation TU104GL (rev a1)")},
		{Name: "a ratio", Do: centralGrid + "ratios", Input: `{"cpu_ratio": "7 : 1"}`,
			Then: func(t testing.TB, c *sim.Cloud) {
				expect.Equal(t, "the ratio", c.GridNamed("Central").Setting("cpu_allocation_ratio"), "7")
			}},
		{Name: "a range with a mask", Do: "extnets/internet/exclude", Input: `{"ips": "203.0.113.9/255.255.255.248"}`,
			Refused: "The network is 203.0.113.8/29"},
		{Name: "the default route", Do: "vins/prod-net/add-route",
			Input: `{"destination": "default", "gateway": "10.10.0.200"}`,
			Then: func(t testing.TB, c *sim.Cloud) {
				routes := c.VinsNamed("prod-net").Routes
				expect.Equal(t, "the route", routes[len(routes)-1].Destination.String(), "0.0.0.0/0")
			}},
	}
	for i := range cases {
		cases[i].Only, cases[i].Version = "admin", sim.V42
	}
	harness.RunActions(t, cases)
}
