package e2e

import (
	"fmt"
	"net/http"
	"testing"

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
	"decort-console/internal/sim"
)

// imageIs compares an image's owner and settings.
func imageIs(name, want string) func(testing.TB, *sim.Cloud) {
	return func(t testing.TB, c *sim.Cloud) {
		i, owner := c.Image(name), "everyone"
		if i.Account != nil {
			owner = i.Account.Name
		}
		expect.Equal(t, name, fmt.Sprintf("%s %s %s bootable:%t hot:%t %s:%s", i.Status, owner, i.Type, !i.Unbootable,
			i.HotResize, i.Username, i.Password), want)
	}
}

func TestImageSources(t *testing.T) {
	const fromVM, fromDisk = "images/new/from-vm", "images/new/from-disk"
	blank := func(name string) func(*sim.Cloud) { return func(c *sim.Cloud) { c.VM(name).Image = nil } }
	harness.RunActions(t, asAdmin(
		harness.ActionCase{Name: "a CD in a chosen pool", Do: "images/new/create-cd",
			Writes: []string{"image/createCDROMImage"},
			InputFrom: func(c *sim.Cloud) string {
				return fmt.Sprintf(
					`{"name": "netinst", "grid": "201", "url": "https://files.example.com/a.iso?s=s3cr3t", "sep": %d, "pool": "hdd"}`, c.SEP(mainSEP).ID)
			},
			Then: func(t testing.TB, c *sim.Cloud) {
				imageIs("netinst", "CREATED everyone cdrom bootable:true hot:false :")(t, c)
				expect.Equal(t, "pool", c.Image("netinst").Pool.Name, "hdd")
			}},
		harness.ActionCase{Name: "a running VM is stopped and started", Do: fromVM, Arrange: blank("web-01"),
			Input:  `{"vm": "web-01", "name": "golden", "type": "other", "username": "root", "password": "s3cr3t-guest"}`,
			Writes: []string{"compute/stop", "compute/createTemplateFromBlank", "compute/start"},
			Then:   imageIs("golden", "CREATED northwind-retail other bootable:true hot:false root:s3cr3t-guest")},
		harness.ActionCase{Name: "it starts again after a refusal", Do: fromVM, Arrange: blank("web-01"),
			Input:  `{"vm": "web-01", "name": "golden"}`,
			Faults: []sim.Fault{harness.Refusal("compute/createTemplateFromBlank")}, Fails: "not today",
			Then: powerIs("web-01", "STARTED")},
		harness.ActionCase{Name: "a VM that has an image", Do: fromVM, Input: `{"vm": "web-01", "name": "golden"}`,
			Refused: "vm: "},
		harness.ActionCase{Name: "a disk, for everyone", Do: fromDisk,
			Input:  `{"disk": "spare-data", "name": "golden", "public": true, "hot_resize": true}`,
			Writes: []string{"disks/fromPlatformDisk"},
			Then:   imageIs("golden", "CREATED everyone linux bootable:true hot:true :")},
		harness.ActionCase{Name: "an owner that is ignored fails the job", Do: fromDisk,
			Input:  `{"disk": "spare-data", "name": "golden"}`,
			Faults: []sim.Fault{{Path: "disks/fromPlatformDisk", Ignore: []string{"accountId"}}},
			Fails:  "did not make the change", Then: imageStatusIs("golden", "CREATED")},
		harness.ActionCase{Name: "a disk in use", Do: fromDisk, Input: `{"disk": "ledger-exchange", "name": "golden"}`,
			Refused: "Stop the VM first"},
		harness.ActionCase{Name: "not on 3.8.8", Do: fromDisk, Version: sim.V388,
			Input: `{"disk": "spare-data", "name": "golden"}`, Refused: "needs platform API 4.2"},
	))
}

func TestImageAdministration(t *testing.T) {
	const base = "images/northwind-base"
	share := func(account string) harness.ActionCase {
		return harness.ActionCase{Do: base + "/share", Input: fmt.Sprintf(`{"account": %q}`, account)}
	}
	sharedWith := func(n int) func(testing.TB, *sim.Cloud) {
		return func(t testing.TB, c *sim.Cloud) {
			expect.Equal(t, "accounts", len(c.Image("northwind-base").SharedWith), n)
		}
	}
	withheldFrom := func(left int) func(testing.TB, *sim.Cloud) {
		return func(t testing.TB, c *sim.Cloud) {
			image := c.Image("northwind-base")
			inGrid := c.Stacks.Where(func(s *sim.Stack) bool { return s.Node.Grid == image.Pool.SEP.Grid })
			expect.Equal(t, "stacks that have it", len(inGrid)-len(image.WithheldFrom), left)
		}
	}
	computeCI := func(want int) func(testing.TB, *sim.Cloud) {
		return func(t testing.TB, c *sim.Cloud) {
			expect.Equal(t, "compute CI", c.Image("northwind-base").ComputeCI, want)
		}
	}
	setCI := harness.ActionCase{Do: base + "/compute-ci", Input: `{"compute_ci": 7}`, Then: computeCI(7)}
	harness.RunActions(t, asAdmin(
		harness.ActionCase{Name: "one change keeps the rest", Do: base + "/edit", Input: `{"username": "ops"}`,
			Arrange: func(c *sim.Cloud) {
				c.Image("northwind-base").Password, c.Image("northwind-base").Unbootable = "s3cr3t-old", true
			},
			Then: imageIs("northwind-base", "CREATED northwind-retail linux bootable:false hot:true ops:s3cr3t-old")},
		harness.ActionCase{Name: "false and nobody are sent", Do: base + "/edit",
			Input: `{"name": "common", "account": "", "bootable": false, "hot_resize": false, "password": "s3cr3t-new"}`,
			Then:  imageIs("common", "CREATED everyone linux bootable:false hot:false deploy:s3cr3t-new")},
		harness.ActionCase{Name: "no change", Do: base + "/edit", Refused: "nothing to change"},
		harness.ActionCase{Name: "a user name cannot be cleared", Do: base + "/edit", Input: `{"username": ""}`,
			Refused: "username: The platform cannot clear"},

		harness.ActionCase{Do: base + "/disable", Then: imageStatusIs("northwind-base", "DISABLED")},
		harness.ActionCase{Do: base + "/enable", First: []harness.ActionCase{{Do: base + "/disable"}},
			Then: imageStatusIs("northwind-base", "CREATED")},

		harness.ActionCase{Name: "sharing keeps earlier accounts", Do: base + "/share",
			First: []harness.ActionCase{share("platform-ops")}, Input: share("tailspin-logistics").Input,
			Then: sharedWith(2)},
		harness.ActionCase{Name: "the last account goes too", Do: base + "/unshare",
			First: []harness.ActionCase{share("platform-ops")}, Then: sharedWith(0),
			InputFrom: func(c *sim.Cloud) string {
				return fmt.Sprintf(`{"account": %d}`, c.Account("platform-ops").ID)
			}},
		harness.ActionCase{Name: "a public one needs no sharing", Do: "images/Debian 12/share",
			Input: share("platform-ops").Input, Refused: "Every account may use it"},

		harness.ActionCase{Name: "one stack", Do: base + "/stacks", Then: withheldFrom(1),
			InputFrom: func(c *sim.Cloud) string { return fmt.Sprintf(`{"stacks": [%d]}`, c.VM("web-01").Stack.ID) }},
		harness.ActionCase{Name: "no stack", Do: base + "/stacks", Input: `{"stacks": []}`, Then: withheldFrom(0)},

		setCI,
		harness.ActionCase{Name: "0 unsets the compute CI", Do: setCI.Do, First: []harness.ActionCase{setCI},
			Input: `{"compute_ci": 0}`, Writes: []string{"image/computeciUnset"}, Then: computeCI(0)},
	))
}

func TestImageSharedWithANeighbour(t *testing.T) {
	w := harness.NewWorld(t)
	olga, marat := w.Session(w.As(sim.Admin), "admin"), w.As(sim.Neighbour)
	path := olga.Path("images/northwind-base")
	expect.Equal(t, "before", marat.Names("/api/v1/user/images?q=northwind-base"), nil)
	olga.Run("/api/v1"+path+"/share", `{"account": "tailspin-logistics"}`)
	expect.Equal(t, "after", marat.Names("/api/v1/user/images?q=northwind-base"), []string{"northwind-base"})

	page := olga.Get(path + "?tab=availability").Expect(http.StatusOK)
	expect.Contains(t, "the page", page.Text(), "tailspin-logistics", "dc1-cpu-01", mainSEP)
	expect.Lacks(t, "the page", page.Body, harness.SecretMark, "dc2-cpu-01")
}
