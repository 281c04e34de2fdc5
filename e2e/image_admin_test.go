package e2e

import (
	"fmt"
	"net/http"
	"testing"

	"decort-console/internal/sim"
)

// imageIs compares an image's owner and settings.
func imageIs(name, want string) func(testing.TB, *sim.Cloud) {
	return func(t testing.TB, c *sim.Cloud) {
		i, owner := c.Image(name), "everyone"
		if i.Account != nil {
			owner = i.Account.Name
		}
		equal(t, name, fmt.Sprintf("%s %s %s bootable:%t hot:%t %s:%s", i.Status, owner, i.Type, !i.Unbootable, i.HotResize, i.Username, i.Password), want)
	}
}

func TestImageSources(t *testing.T) {
	const fromVM, fromDisk = "images/new/from-vm", "images/new/from-disk"
	blank := func(name string) func(*sim.Cloud) { return func(c *sim.Cloud) { c.VM(name).Image = nil } }
	runActions(t, asAdmin(
		actionCase{name: "a CD in a chosen pool", do: "images/new/create-cd", writes: []string{"image/createCDROMImage"},
			inputFrom: func(c *sim.Cloud) string {
				return fmt.Sprintf(`{"name": "netinst", "grid": "201", "url": "https://files.example.com/a.iso?s=s3cr3t", "sep": %d, "pool": "hdd"}`, c.SEP(mainSEP).ID)
			},
			then: func(t testing.TB, c *sim.Cloud) {
				imageIs("netinst", "CREATED everyone cdrom bootable:true hot:false :")(t, c)
				equal(t, "pool", c.Image("netinst").Pool.Name, "hdd")
			}},
		actionCase{name: "a running VM is stopped and started", do: fromVM, arrange: blank("web-01"),
			input:  `{"vm": "web-01", "name": "golden", "type": "other", "username": "root", "password": "s3cr3t-guest"}`,
			writes: []string{"compute/stop", "compute/createTemplateFromBlank", "compute/start"},
			then:   imageIs("golden", "CREATED northwind-retail other bootable:true hot:false root:s3cr3t-guest")},
		actionCase{name: "it starts again after a refusal", do: fromVM, arrange: blank("web-01"), input: `{"vm": "web-01", "name": "golden"}`,
			faults: []sim.Fault{refusal("compute/createTemplateFromBlank")}, fails: "not today", then: powerIs("web-01", "STARTED")},
		actionCase{name: "a VM that has an image", do: fromVM, input: `{"vm": "web-01", "name": "golden"}`, refused: "vm: "},
		actionCase{name: "a disk, for everyone", do: fromDisk, input: `{"disk": "spare-data", "name": "golden", "public": true, "hot_resize": true}`,
			writes: []string{"disks/fromPlatformDisk"}, then: imageIs("golden", "CREATED everyone linux bootable:true hot:true :")},
		actionCase{name: "an owner that is ignored fails the job", do: fromDisk, input: `{"disk": "spare-data", "name": "golden"}`,
			faults: []sim.Fault{{Path: "disks/fromPlatformDisk", Ignore: []string{"accountId"}}}, fails: "did not make the change", then: imageStatusIs("golden", "CREATED")},
		actionCase{name: "a disk in use", do: fromDisk, input: `{"disk": "ledger-exchange", "name": "golden"}`, refused: "Stop the VM first"},
		actionCase{name: "not on 3.8.8", do: fromDisk, version: sim.V388, input: `{"disk": "spare-data", "name": "golden"}`, refused: "needs platform API 4.2"},
	))
}

func TestImageAdministration(t *testing.T) {
	const base = "images/northwind-base"
	share := func(account string) actionCase {
		return actionCase{do: base + "/share", input: fmt.Sprintf(`{"account": %q}`, account)}
	}
	sharedWith := func(n int) func(testing.TB, *sim.Cloud) {
		return func(t testing.TB, c *sim.Cloud) { equal(t, "accounts", len(c.Image("northwind-base").SharedWith), n) }
	}
	withheldFrom := func(left int) func(testing.TB, *sim.Cloud) {
		return func(t testing.TB, c *sim.Cloud) {
			image := c.Image("northwind-base")
			inGrid := c.Stacks.Where(func(s *sim.Stack) bool { return s.Node.Grid == image.Pool.SEP.Grid })
			equal(t, "stacks that have it", len(inGrid)-len(image.WithheldFrom), left)
		}
	}
	computeCI := func(want int) func(testing.TB, *sim.Cloud) {
		return func(t testing.TB, c *sim.Cloud) { equal(t, "compute CI", c.Image("northwind-base").ComputeCI, want) }
	}
	setCI := actionCase{do: base + "/compute-ci", input: `{"compute_ci": 7}`, then: computeCI(7)}
	runActions(t, asAdmin(
		actionCase{name: "one change keeps the rest", do: base + "/edit", input: `{"username": "ops"}`,
			arrange: func(c *sim.Cloud) {
				c.Image("northwind-base").Password, c.Image("northwind-base").Unbootable = "s3cr3t-old", true
			},
			then: imageIs("northwind-base", "CREATED northwind-retail linux bootable:false hot:true ops:s3cr3t-old")},
		actionCase{name: "false and nobody are sent", do: base + "/edit", input: `{"name": "common", "account": "", "bootable": false, "hot_resize": false, "password": "s3cr3t-new"}`,
			then: imageIs("common", "CREATED everyone linux bootable:false hot:false deploy:s3cr3t-new")},
		actionCase{name: "no change", do: base + "/edit", refused: "nothing to change"},
		actionCase{name: "a user name cannot be cleared", do: base + "/edit", input: `{"username": ""}`, refused: "username: The platform cannot clear"},

		actionCase{do: base + "/disable", then: imageStatusIs("northwind-base", "DISABLED")},
		actionCase{do: base + "/enable", first: []actionCase{{do: base + "/disable"}}, then: imageStatusIs("northwind-base", "CREATED")},

		actionCase{name: "sharing keeps earlier accounts", do: base + "/share", first: []actionCase{share("platform-ops")}, input: share("tailspin-logistics").input, then: sharedWith(2)},
		actionCase{name: "the last account goes too", do: base + "/unshare", first: []actionCase{share("platform-ops")}, then: sharedWith(0),
			inputFrom: func(c *sim.Cloud) string { return fmt.Sprintf(`{"account": %d}`, c.Account("platform-ops").ID) }},
		actionCase{name: "a public one needs no sharing", do: "images/Debian 12/share", input: share("platform-ops").input, refused: "Every account may use it"},

		actionCase{name: "one stack", do: base + "/stacks", then: withheldFrom(1),
			inputFrom: func(c *sim.Cloud) string { return fmt.Sprintf(`{"stacks": [%d]}`, c.VM("web-01").Stack.ID) }},
		actionCase{name: "no stack", do: base + "/stacks", input: `{"stacks": []}`, then: withheldFrom(0)},

		setCI,
		actionCase{name: "0 unsets the compute CI", do: setCI.do, first: []actionCase{setCI}, input: `{"compute_ci": 0}`, writes: []string{"image/computeciUnset"}, then: computeCI(0)},
	))
}

func TestImageSharedWithANeighbour(t *testing.T) {
	w := newWorld(t)
	olga, marat := session{w, w.as(sim.Admin), "admin"}, w.as(sim.Neighbour)
	path := olga.path("images/northwind-base")
	equal(t, "before", marat.names("/api/v1/user/images?q=northwind-base"), nil)
	olga.run("/api/v1"+path+"/share", `{"account": "tailspin-logistics"}`)
	equal(t, "after", marat.names("/api/v1/user/images?q=northwind-base"), []string{"northwind-base"})

	page := olga.get(path + "?tab=availability").expect(http.StatusOK)
	contains(t, "the page", page.text(), "tailspin-logistics", "dc1-cpu-01", mainSEP)
	lacks(t, "the page", page.body, secretMark, "dc2-cpu-01")
}
