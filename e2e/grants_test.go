package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/PuerkitoBio/goquery"

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
	"decort-console/internal/sim"
)

const (
	neighbourAccount = "tailspin-logistics"
	baseImage        = "images/northwind-base"
	irinasPage       = "users/irina@decs3o"
)

// fallout is a preview's warnings, and a line such as "vms/web-01: uses it" for each thing that it affects.
func fallout(s harness.Session, do, input string) string {
	s.World.T.Helper()
	preview := harness.Decode[struct {
		Warnings []string
		Affected []struct{ Kind, Name, Effect string }
	}](s.Post("/api/v1"+s.Path(do)+"?dry_run=true", input).Expect(http.StatusOK))
	lines := preview.Warnings
	for _, a := range preview.Affected {
		lines = append(lines, a.Kind+"/"+a.Name+": "+a.Effect)
	}
	return strings.Join(lines, "\n")
}

func panelTitled(page harness.Reply, title string) *goquery.Selection {
	return page.Expect(http.StatusOK).Find(".block:has(h2:contains('" + title + "'))")
}

func linksTo(panel *goquery.Selection, kind string) string {
	return strings.Join(panel.Find("a[href*='/"+kind+"/']:not([href*='?'])").
		Map(func(_ int, a *goquery.Selection) string { return a.Text() }), "; ")
}

func grantsAdmin(t *testing.T, options ...harness.Option) harness.Session {
	w := harness.NewWorld(t, options...)
	return w.Session(w.As(sim.Admin), "admin")
}

func accountInput(s harness.Session, input, name string) string {
	return fmt.Sprintf(input, harness.Peek(s.World, func(c *sim.Cloud) int { return c.Account(name).ID }))
}

func poolOfSEP(c *sim.Cloud, sep, pool string) string {
	return fmt.Sprintf("sep%d_%s", c.SEP(sep).ID, pool)
}

func TestGrantOfAPoolShowsOnBothSides(t *testing.T) {
	s := grantsAdmin(t)
	s.Sim.With(func(c *sim.Cloud) {
		c.Account(neighbourAccount).Pools = []string{poolOfSEP(c, mainSEP, "hdd")}
		c.Group("staging").Pools = []string{poolOfSEP(c, mainSEP, "ssd")}
	})
	held := panelTitled(s.Get(s.Path("seps/"+mainSEP)+"?tab=access"), "Allowances")
	expect.Equal(t, "accounts on the SEP", linksTo(held, "accounts"), neighbourAccount)
	expect.Contains(t, "groups on the SEP", linksTo(held, "resource-groups"), "staging")

	mayUse := func(path string) *goquery.Selection { return panelTitled(s.Get(s.Path(path)), "What it may use") }
	expect.Equal(t, "an allowance", linksTo(mayUse("accounts/"+neighbourAccount), "seps"), "dc1-storage / hdd")
	expect.Contains(t, "a group", linksTo(mayUse("resource-groups/production"), "seps"), "dc1-archive / vault")
	expect.Lacks(t, "another group", mayUse(staging).Text(), "vault")
	expect.Contains(t, "the group's account", mayUse(theAccount).Text(), "dc1-archive / vault", "production")

	s.Sim.Inject(sim.Fault{Path: "sep/getPool", Status: http.StatusInternalServerError})
	expect.Contains(t, "with pools that cannot be read", mayUse(staging).Text(), "could not be", "dc1-storage / ssd")
}

func TestGrantsOfStorageNameThoseWhoLoseIt(t *testing.T) {
	s := grantsAdmin(t)
	const sep = "seps/" + mainSEP
	first := fallout(s, sep+"/grant", `{"account": "northwind-retail"}`)
	expect.Contains(t, "a SEP's first grant", first, "accounts/"+neighbourAccount+": has", "resource-groups/fleet: has")
	expect.Lacks(t, "a SEP's first grant", first, retail, "production", "helios")

	toGroup := fallout(s, sep+"/grant-pool", `{"pool": "ssd", "group": "production"}`)
	expect.Contains(t, "a pool's first grant", toGroup, "accounts/"+neighbourAccount, "resource-groups/staging")
	expect.Lacks(t, "a pool's first grant", toGroup, "accounts/"+retail, "production")

	s.Sim.With(func(c *sim.Cloud) {
		both := []*sim.Account{c.Account(retail), c.Account(neighbourAccount)}
		c.SEP(mainSEP).Sharing = both
		c.SEP(mainSEP).PoolAccess = map[string]sim.PoolAccess{
			"ssd": {Accounts: both, Groups: []*sim.Group{c.Group("production")}}}
		c.Group("fleet").Pools = []string{poolOfSEP(c, mainSEP, "hdd"), poolOfSEP(c, archiveSEP, "cold")}
	})
	revoke := fallout(s, sep+"/revoke", accountInput(s, `{"account": %d}`, neighbourAccount))
	expect.Contains(t, "a revoke", revoke, "accounts/"+neighbourAccount, "resource-groups/fleet", "allowance")
	expect.Lacks(t, "a revoke", revoke, retail, "monitoring")
	ofPool := fallout(s, sep+"/revoke-pool", accountInput(s, `{"pool": "ssd", "account": %d}`, retail))
	expect.Contains(t, "a pool's revoke", ofPool, "accounts/"+retail+": loses", "resource-groups/staging: has",
		"resource-groups/production: keeps")
	expect.Lacks(t, "a pool's revoke", ofPool, "production: has", "fleet")
	production := harness.Peek(s.World, func(c *sim.Cloud) int { return c.Group("production").ID })
	ofGroup := fmt.Sprintf(`{"pool": "ssd", "group": %d}`, production)
	expect.Equal(t, "a group whose account has the pool", fallout(s, sep+"/revoke-pool", ofGroup),
		"production keeps the pool, as its account has access to it.")
	expect.Contains(t, "a SEP's delete", fallout(s, "seps/"+archiveSEP+"/delete", "{}"),
		"accounts/"+retail, "resource-groups/fleet")

	only := harness.Peek(s.World, func(c *sim.Cloud) string {
		return fmt.Sprintf(`{"pools": [%q]}`, poolOfSEP(c, archiveSEP, "cold"))
	})
	narrowed := fallout(s, theAccount+"/allowance", only)
	expect.Contains(t, "an account's allowance", narrowed, "resource-groups/production", "vms/web-01",
		"disks/spare-data")
	expect.Lacks(t, "an account's allowance", narrowed, "fleet")
	narrowed = fallout(s, "resource-groups/production/allowance", only)
	expect.Contains(t, "a group's allowance", narrowed, "vms/web-01")
	expect.Lacks(t, "a group's allowance", narrowed, "spare-data", "ledger")
	expect.Equal(t, "another change", fallout(s, theAccount+"/allowance", `{"cpu_ratio": 3}`), "")

	s.Sim.Inject(sim.Fault{Path: "disks/list", Status: http.StatusForbidden})
	for do, input := range map[string]string{theAccount + "/allowance": only, sep + "/disable": "{}",
		sep + "/revoke": accountInput(s, `{"account": %d}`, retail)} {
		expect.Contains(t, do, fallout(s, do, input), "Disks could not be listed")
	}
}

func TestGrantsOfStorageNameOneThatKeepsNothingThere(t *testing.T) {
	s := grantsAdmin(t)
	const sep = "seps/" + archiveSEP
	fleet := harness.Peek(s.World, func(c *sim.Cloud) int {
		both := []*sim.Account{c.Account(retail), c.Account(neighbourAccount)}
		c.SEP(archiveSEP).Sharing = both
		c.SEP(archiveSEP).PoolAccess = map[string]sim.PoolAccess{
			"cold": {Accounts: both[:1], Groups: []*sim.Group{c.Group("fleet")}}}
		return c.Group("fleet").ID
	})
	expect.Contains(t, "a SEP", fallout(s, sep+"/revoke", accountInput(s, `{"account": %d}`, neighbourAccount)),
		"accounts/"+neighbourAccount+": loses")
	expect.Contains(t, "a pool", fallout(s, sep+"/revoke-pool", fmt.Sprintf(`{"pool": "cold", "group": %d}`, fleet)),
		"resource-groups/fleet: loses")
}

func TestGrantOfAnImageShowsToItsReceiver(t *testing.T) {
	s := grantsAdmin(t)
	s.Sim.With(func(c *sim.Cloud) {
		account := c.Account(neighbourAccount)
		c.Image("northwind-base").SharedWith = []*sim.Account{account, c.Account("helios-media")}
		c.SEP(archiveSEP).Sharing, c.ClusterTemplates.All()[0].Sharing = sim.Sharing{account}, sim.Sharing{account}
		c.Extnets.All()[0].Sharing = sim.Sharing{account}
	})
	marat := s.Session(s.As(sim.Neighbour), "user")
	for _, viewer := range []harness.Session{s, marat} {
		granted := panelTitled(viewer.Get(viewer.Path("accounts/"+neighbourAccount)), "Granted to it")
		expect.Equal(t, "images", linksTo(granted, "images"), "northwind-base")
		expect.Equal(t, "a network and a template",
			linksTo(granted, "extnets") != "" && linksTo(granted, "cluster-templates") != "", true)
		expect.Equal(t, "the SEP", linksTo(granted, "seps") == archiveSEP, viewer.Mode == "admin")
	}
	expect.Lacks(t, "another account", panelTitled(s.Get(s.Path(theAccount)), "Granted to it").Text(), "northwind-base")

	for _, path := range []string{marat.Path(baseImage), "/user/images?q=northwind-base",
		"/user/images?q=northwind-base&sort=size"} {
		page := marat.Get(path)
		expect.Contains(t, path, page.Text(), "Shared with you")
		expect.Lacks(t, path, page.Body, accountInput(s, "#%d", retail), accountInput(s, "accounts/%d", retail))
	}
	anna := s.Session(s.As(sim.Tenant), "user")
	expect.Contains(t, "to its owner", anna.Get(anna.Path(baseImage)).Text(), retail, "2 other accounts")
	expect.Contains(t, "to an admin", s.Get(s.Path(baseImage)).Text(), retail, neighbourAccount)
}

func TestGrantToAnAccountInTheBinKeepsItsName(t *testing.T) {
	s := grantsAdmin(t)
	const gone, sep = "helios-media", "seps/" + archiveSEP
	s.Sim.With(func(c *sim.Cloud) {
		both := []*sim.Account{c.Account(gone), c.Account(neighbourAccount)}
		c.Image("northwind-base").SharedWith, c.SEP(archiveSEP).Sharing = both, both
	})
	input := accountInput(s, `{"account": %d}`, gone)
	s.Sim.With(func(c *sim.Cloud) { c.Account(gone).Status = "DELETED" })
	for _, page := range []string{s.Path(baseImage), s.Path(baseImage) + "?tab=availability",
		s.Path(sep) + "?tab=access"} {
		expect.Contains(t, page, s.Get(page).Text(), gone)
	}
	for _, do := range []string{baseImage + "/unshare", sep + "/revoke"} {
		expect.Contains(t, do, fallout(s, do, input), "accounts/"+gone)
	}
}

func TestWithdrawalOfASEPSaysThatItsOwnCountIsUnknown(t *testing.T) {
	s := grantsAdmin(t)
	s.Sim.Inject(sim.Fault{Path: "sep/diskList", Status: http.StatusForbidden})
	for _, do := range []string{"seps/" + archiveSEP + "/delete", "seps/" + mainSEP + "/decommission"} {
		expect.Contains(t, do, fallout(s, do, "{}"), "Disks in the recycle bin could not be listed")
	}
}

func TestWithdrawalsNameWhatTheyBreak(t *testing.T) {
	s := grantsAdmin(t)
	var template, cluster string
	s.Sim.With(func(c *sim.Cloud) {
		image, k := c.Image("northwind-base"), c.Clusters.All()[0]
		image.SharedWith = []*sim.Account{c.Account(neighbourAccount)}
		c.VM("route-planner").Image, c.VM("web-01").Image, k.Template.WorkerImage = image, image, image
		k.Template.Sharing = sim.Sharing{c.Account("helios-media")}
		template, cluster = "cluster-templates/"+k.Template.Name, "clusters/"+k.Name
	})
	unshare := fallout(s, baseImage+"/unshare", accountInput(s, `{"account": %d}`, neighbourAccount))
	expect.Contains(t, "unshare", unshare, "vms/route-planner", "accounts/"+neighbourAccount)
	expect.Lacks(t, "unshare", unshare, "web-01")
	moved := fallout(s, baseImage+"/edit", `{"account": "helios-media"}`)
	expect.Contains(t, "a new owner", moved, "vms/web-01", "accounts/"+retail)
	expect.Lacks(t, "a new owner", moved, "route-planner", neighbourAccount)
	expect.Lacks(t, "no owner", fallout(s, baseImage+"/edit", `{"account": ""}`), "vms/")

	for _, action := range []string{"/disable", "/delete"} {
		expect.Contains(t, "an image's "+action, fallout(s, baseImage+action, "{}"),
			"vms/web-01", "accounts/"+neighbourAccount, template)
		expect.Contains(t, "a template's "+action, fallout(s, template+action, "{}"), cluster, "accounts/helios-media")
	}
	expect.Contains(t, "a SEP's disable", fallout(s, "seps/"+mainSEP+"/disable", "{}"),
		"vms/web-01", "disks/spare-data", "images/Debian 12")

	s.Sim.With(func(c *sim.Cloud) { c.User(sim.Admin).Denied = []string{"compute/list", "k8s/list"} })
	for _, do := range []string{baseImage + "/disable", baseImage + "/delete", template + "/delete"} {
		expect.Contains(t, do, fallout(s, do, "{}"), "could not be listed")
	}
}

func TestWithdrawalOfADeviceNamesItsVM(t *testing.T) {
	s := grantsAdmin(t)
	all := []string{"pci-devices/accelerator-1/disable", "pci-devices/accelerator-1/delete", heldVGPU + "/deallocate",
		heldVGPU + "/delete"}
	for _, do := range all {
		expect.Contains(t, do, fallout(s, do, "{}"), "vms/gpu-01: loses the device")
	}
	s.Sim.Inject(sim.Fault{Path: "compute/get", Status: http.StatusForbidden})
	for _, do := range all {
		expect.Contains(t, do, fallout(s, do, `{"force": true}`), "could not be read", "loses the device")
	}
}

func TestRevokeOfAccessNamesTheRightsBelow(t *testing.T) {
	t.Parallel()
	harness.InModes(t, "", func(t *testing.T, s harness.Session) {
		s.Sim.With(irinaReadsAll)
		s.Sim.With(func(c *sim.Cloud) {
			c.VM("route-planner").ACL = sim.ACL{{User: c.User("irina"), Right: sim.RightAdmin}}
			c.Group("production").ACL = append(c.Group("production").ACL,
				sim.Grant{User: c.User("irina"), Right: sim.RightAdmin})
		})
		s.Sim.Inject(sim.Fault{Path: "compute/list", Ignore: []string{"rgId", "accountId"}})
		const irina, revoke = `{"user": "irina@decs3o"}`, theAccount + "/revoke-access"
		everywhere := fallout(s, revoke, irina)
		expect.Contains(t, "everywhere", everywhere, "resource-groups/staging: loses", "vms/web-01: loses")
		expect.Lacks(t, "everywhere", everywhere, "route-planner", "streaming")
		expect.Contains(t, "the account alone", fallout(s, revoke, `{"user": "irina@decs3o", "everywhere": false}`),
			"resource-groups/staging: irina@decs3o keeps", "vms/web-01: irina@decs3o keeps")
		expect.Contains(t, "a group", fallout(s, "resource-groups/production/revoke-access", irina),
			"vms/web-01: irina@decs3o keeps")
		expect.Lacks(t, "another group", fallout(s, staging+"/revoke-access", irina), "web-01")

		doomed := s.Submit("/api/v1"+s.Path(revoke), runAt(time.Hour, `, "user": "irina@decs3o"`))
		s.Run("/api/v1"+s.Path("vms/web-02/grant-access"), `{"users": [{"user": "irina"}]}`)
		s.Skip(time.Hour)
		expect.Contains(t, "a right that came later", s.AwaitPast(doomed.ID, "failed").Error.Message, "web-02")
	})
}

// rightsOfIrina names all that she has a right on.
func rightsOfIrina(c *sim.Cloud) (names []string) {
	add := func(name string, acl sim.ACL) {
		if rightIn(acl, "irina") != "" {
			names = append(names, name)
		}
	}
	for _, a := range c.Accounts.All() {
		add(a.Name, a.ACL)
	}
	for _, g := range c.Groups.All() {
		add(g.Name, g.ACL)
	}
	for _, vm := range c.VMs.All() {
		add(vm.Name, vm.ACL)
	}
	return names
}

// irinaIsEverywhere gives her rights in three accounts, and in none is she the only administrator.
func irinaIsEverywhere(c *sim.Cloud) {
	irinaReadsAll(c)
	admin := sim.Grant{User: c.User("irina"), Right: sim.RightAdmin}
	c.VM("route-planner").ACL, c.Group("fleet").ACL = sim.ACL{admin}, append(c.Group("fleet").ACL, admin)
	helios := c.Account("helios-media")
	helios.ACL = append(helios.ACL, sim.Grant{User: c.User("marat"), Right: sim.RightAdmin})
}

func TestUsersRightsAreRevoked(t *testing.T) {
	on := func(name string) func(*sim.Cloud) string {
		return func(c *sim.Cloud) string {
			if vm := c.VM(name); vm != nil {
				return fmt.Sprintf(`{"on": "vms/%d"}`, vm.ID)
			}
			return fmt.Sprintf(`{"on": "accounts/%d"}`, c.Account(name).ID)
		}
	}
	const one, all = irinasPage + "/revoke-right", irinasPage + "/revoke-all-rights"
	harness.RunActions(t, asAdmin(
		harness.ActionCase{Name: "on a VM", Do: one, Arrange: irinaReadsAll, InputFrom: on("web-01"),
			Then: irinaHas("R", "R", "")},
		harness.ActionCase{Name: "on an account", Do: one, Arrange: irinaReadsAll, InputFrom: on(retail),
			Then: irinaHas("", "R", "R")},
		harness.ActionCase{Name: "one of the last administrator", Do: one, InputFrom: on("helios-media"),
			Refused: "only administrator of helios-media"},
		harness.ActionCase{Name: "all", Do: all, Arrange: irinaIsEverywhere,
			Writes: []string{"account/deleteUser", "account/deleteUser", "rg/accessRevoke", "compute/userRevoke"},
			Then:   func(t testing.TB, c *sim.Cloud) { expect.Equal(t, "rights", rightsOfIrina(c), nil) }},
		harness.ActionCase{Name: "all of the last administrator", Do: all,
			Arrange: func(c *sim.Cloud) { c.Account(neighbourAccount).ACL[0].User = c.User("irina") },
			Refused: "only administrator of tailspin-logistics, helios-media"},
		harness.ActionCase{Name: "none", Do: "users/contractor@decs3o/revoke-all-rights", Refused: "nothing to change"},
	))
}

func TestUsersRightsAreComplete(t *testing.T) {
	s := grantsAdmin(t)
	s.Sim.With(irinaIsEverywhere)
	held := harness.Peek(s.World, rightsOfIrina)
	page := s.Get(s.Path(irinasPage) + "?tab=rights")
	expect.Contains(t, "the tab", page.Text(), held...)
	expect.Equal(t, "rows that revoke", page.Find("table a[href*='revoke-right']").Length(), len(held))
	for _, action := range []string{"/revoke-all-rights", "/delete"} {
		expect.Contains(t, action, fallout(s, irinasPage+action, "{}"), slices.Concat(held, []string{"vms/web-01"})...)
	}

	s.Run("/api/v1"+s.Path("vms/route-planner/delete"), "{}")
	expect.Contains(t, "a VM in the recycle bin", fallout(s, irinasPage+"/revoke-all-rights", "{}"),
		"vms/route-planner: is in the recycle bin")

	s.Sim.Inject(sim.Fault{Path: "compute/list", Status: http.StatusForbidden})
	for _, action := range []string{"/revoke-all-rights", "/delete"} {
		expect.Contains(t, action, fallout(s, irinasPage+action, "{}"), "Virtual machines could not be listed")
	}
}

func TestUsersRightsInAnUnknownFormAreNotTakenForNone(t *testing.T) {
	s := grantsAdmin(t, func(s *harness.Setup) {
		s.Proxy = func(next http.Handler) http.Handler {
			return harness.Rewriting(next, "compute/list", `"acl":[{`, `"acl":[7,{`)
		}
	})
	s.Sim.With(irinaIsEverywhere)
	const said = "rights on 2 VMs could not be read"
	expect.Contains(t, "the tab", s.Get(s.Path(irinasPage)+"?tab=rights").Text(), "web-01", said)
	expect.Contains(t, "the preview", fallout(s, irinasPage+"/revoke-all-rights", "{}"), said)
}
