package e2e

import (
	"net/http"
	"testing"

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
	"decort-console/internal/sim"
)

func rightIn(acl sim.ACL, login string) string {
	for _, grant := range acl {
		if grant.User.Name == login+"@decs3o" {
			return grant.Right.String()
		}
	}
	return ""
}

// aclsOf are those of the account, its group staging and its VM web-01.
func aclsOf(c *sim.Cloud) []*sim.ACL {
	return []*sim.ACL{&c.Account(retail).ACL, &c.Group("staging").ACL, &c.VM("web-01").ACL}
}

func irinaReadsAll(c *sim.Cloud) {
	for _, acl := range aclsOf(c) {
		*acl = append(*acl, sim.Grant{User: c.User("irina"), Right: sim.RightRead})
	}
}

func irinaHas(want ...string) func(testing.TB, *sim.Cloud) {
	return func(t testing.TB, c *sim.Cloud) {
		var got []string
		for _, acl := range aclsOf(c) {
			got = append(got, rightIn(*acl, "irina"))
		}
		expect.Equal(t, "rights on the account, the group and the VM", got, want)
	}
}

func TestAccess(t *testing.T) {
	const (
		vm      = "vms/web-01"
		grant   = `{"users": [{"user": " irina ", "right": "Write"}]}`
		promote = `{"user": "Irina@decs3o", "right": "admin"}`
		revoke  = `{"user": "irina@decs3o"}`
	)
	harness.RunActions(t, []harness.ActionCase{
		{Name: "present users are skipped", Do: theAccount + "/grant-access",
			Input:  `{"users": [{"user": "viktor@decs3o", "right": "admin"}, {"user": "irina@decs3o"}]}`,
			Writes: []string{"account/addUser"}, Then: irinaHas("R", "", "")},
		{Do: staging + "/grant-access", Input: grant, Then: irinaHas("", "RCX", "")},
		{Do: vm + "/grant-access", Input: grant, Version: sim.V388, Then: irinaHas("", "", "RCX")},
		{Name: "present already", Do: vm + "/grant-access", Arrange: irinaReadsAll, Input: grant,
			Refused: "users: irina@decs3o has access already"},
		{Name: "twice", Do: vm + "/grant-access", Input: `{"users": [{"user": "irina"}, {"user": "IRINA@decs3o"}]}`,
			Refused: "is given twice"},
		{Name: "an admin's slip is caught", Only: "admin", Do: vm + "/grant-access",
			Input: `{"users": [{"user": "ir.na"}]}`, Refused: "users.0.user: ir.na was not found"},
		{Name: "an admin who may list users but not read one", Only: "admin", Do: vm + "/grant-access",
			Input:   `{"users": [{"user": "irina@decs3o"}]}`,
			Arrange: func(c *sim.Cloud) { c.User(sim.Admin).Denied = []string{"user/get"} },
			Then:    irinaHas("", "", "R")},
		{Name: "a user's slip is the controller's to catch", Only: "user", Do: vm + "/grant-access",
			Input: `{"users": [{"user": "irena"}]}`,
			Fails: "Could not find user irena@decs3o", Then: irinaHas("", "", "")},

		{Do: theAccount + "/change-access", Arrange: irinaReadsAll, Input: promote,
			Writes: []string{"account/updateUser"}, Then: irinaHas("ARCXDU", "R", "R")},
		{Do: staging + "/change-access", Arrange: irinaReadsAll, Input: promote,
			Writes: []string{"rg/accessRevoke", "rg/accessGrant"}, Then: irinaHas("R", "ARCXDU", "R")},
		{Do: vm + "/change-access", Arrange: irinaReadsAll, Input: promote, Writes: []string{"compute/userUpdate"},
			Then: irinaHas("R", "R", "ARCXDU")},
		{Name: "a refused change gives the old right back", Do: staging + "/change-access",
			Arrange: irinaReadsAll, Input: promote,
			Faults: []sim.Fault{harness.Refusal("rg/accessGrant")}, Fails: "not today", Then: irinaHas("R", "R", "R")},
		{Name: "the last administrator stays one", Do: theAccount + "/change-access",
			Input: `{"user": "anna@decs3o", "right": "read"}`, Refused: "user: anna@decs3o is the only administrator"},

		{Name: "from everything in the account", Do: theAccount + "/revoke-access", Arrange: irinaReadsAll,
			Input: revoke, Then: irinaHas("", "", "")},
		{Name: "from the account alone", Do: theAccount + "/revoke-access", Arrange: irinaReadsAll,
			Input: `{"user": "irina@decs3o", "everywhere": false}`, Then: irinaHas("", "R", "R")},
		{Do: staging + "/revoke-access", Arrange: irinaReadsAll, Input: revoke, Then: irinaHas("R", "", "R")},
		{Do: vm + "/revoke-access", Arrange: irinaReadsAll, Input: revoke, Then: irinaHas("R", "R", "")},
		{Name: "the last administrator stays", Do: theAccount + "/revoke-access", Input: `{"user": "anna@decs3o"}`,
			Refused: "only administrator"},
		{Name: "leaving an account", Only: "user", Do: theAccount + "/revoke-access", Input: `{"user": "anna@decs3o"}`,
			Arrange: func(c *sim.Cloud) { c.Account(retail).ACL[1].Right = sim.RightAdmin },
			Then: func(t testing.TB, c *sim.Cloud) {
				expect.Equal(t, "anna's right", rightIn(c.Account(retail).ACL, "anna"), "")
			}},
	})
}

func TestAccessPages(t *testing.T) {
	t.Parallel()
	harness.InModes(t, "", func(t *testing.T, s harness.Session) {
		s.Sim.With(irinaReadsAll)
		vm := s.Path("vms/web-01")
		page := s.Get(vm + "?tab=access")
		expect.Contains(t, "the VM's access", page.Text(), "irina@decs3o", "dmitry@decs3o", "Read and change",
			"resource group production", "account "+retail)
		expect.Equal(t, "rows that can be revoked here", page.Find("table a[href*='revoke-access']").Length(), 1)
		expect.Contains(t, "the preview",
			s.Post("/api/v1"+vm+"/revoke-access?dry_run=true", `{"user": "irina@decs3o"}`).Body, "keeps a right")
	})
}

func TestAccessRespectsAProtectedUser(t *testing.T) {
	w := harness.NewWorld(t, func(s *harness.Setup) {
		s.Proxy = func(next http.Handler) http.Handler {
			return harness.Rewriting(next, "account/get", `"canBeDeleted":true`, `"canBeDeleted":false`)
		}
	})
	s := w.Session(w.As(sim.Tenant), "user")
	expect.Contains(t, "the refusal", s.Post("/api/v1"+s.Path(theAccount+"/revoke-access"),
		`{"user": "viktor@decs3o"}`).Body, "does not allow viktor@decs3o")
	expect.Equal(t, "writes", w.Writes(), nil)
}

func TestAccessOfThoseWithFewRights(t *testing.T) {
	w := harness.NewWorld(t)
	viktor := w.Session(w.As(sim.Reader), "user")
	viktor.Forbidden("/api/v1"+viktor.Path(theAccount+"/change-access"),
		`{"user": "viktor@decs3o", "right": "admin"}`)
	expect.Equal(t, "viktor's right",
		harness.Peek(w, func(c *sim.Cloud) string { return rightIn(c.Account(retail).ACL, sim.Reader) }), "R")

	w.As(sim.Tenant).Run("/api/v1"+viktor.Path(staging+"/grant-access"), `{"users": [{"user": "marat"}]}`)
	page := w.As(sim.Neighbour).Get(viktor.Path(staging) + "?tab=access").Expect(http.StatusOK).Text()
	expect.Contains(t, "the group, for one with no right on its account", page, "marat@decs3o")
	expect.Lacks(t, "the group, for one with no right on its account", page, "viktor@decs3o")
}
