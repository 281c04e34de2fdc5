package e2e

import (
	"net/http"
	"testing"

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
		equal(t, "rights on the account, the group and the VM", got, want)
	}
}

func TestAccess(t *testing.T) {
	const (
		vm      = "vms/web-01"
		grant   = `{"users": [{"user": " irina ", "right": "Write"}]}`
		promote = `{"user": "Irina@decs3o", "right": "admin"}`
		revoke  = `{"user": "irina@decs3o"}`
	)
	runActions(t, []actionCase{
		{name: "present users are skipped", do: theAccount + "/grant-access", input: `{"users": [{"user": "viktor@decs3o", "right": "admin"}, {"user": "irina@decs3o"}]}`,
			writes: []string{"account/addUser"}, then: irinaHas("R", "", "")},
		{do: staging + "/grant-access", input: grant, then: irinaHas("", "RCX", "")},
		{do: vm + "/grant-access", input: grant, version: sim.V388, then: irinaHas("", "", "RCX")},
		{name: "present already", do: vm + "/grant-access", arrange: irinaReadsAll, input: grant, refused: "users: irina@decs3o has access already"},
		{name: "twice", do: vm + "/grant-access", input: `{"users": [{"user": "irina"}, {"user": "IRINA@decs3o"}]}`, refused: "is given twice"},
		{name: "an admin's slip is caught", only: "admin", do: vm + "/grant-access", input: `{"users": [{"user": "ir.na"}]}`, refused: "users.0.user: ir.na was not found"},
		{name: "an admin who may list users but not read one", only: "admin", do: vm + "/grant-access", input: `{"users": [{"user": "irina@decs3o"}]}`,
			arrange: func(c *sim.Cloud) { c.User(sim.Admin).Denied = []string{"user/get"} }, then: irinaHas("", "", "R")},
		{name: "a user's slip is the controller's to catch", only: "user", do: vm + "/grant-access", input: `{"users": [{"user": "irena"}]}`,
			fails: "Could not find user irena@decs3o", then: irinaHas("", "", "")},

		{do: theAccount + "/change-access", arrange: irinaReadsAll, input: promote, writes: []string{"account/updateUser"}, then: irinaHas("ARCXDU", "R", "R")},
		{do: staging + "/change-access", arrange: irinaReadsAll, input: promote, writes: []string{"rg/accessRevoke", "rg/accessGrant"}, then: irinaHas("R", "ARCXDU", "R")},
		{do: vm + "/change-access", arrange: irinaReadsAll, input: promote, writes: []string{"compute/userUpdate"}, then: irinaHas("R", "R", "ARCXDU")},
		{name: "a refused change gives the old right back", do: staging + "/change-access", arrange: irinaReadsAll, input: promote,
			faults: []sim.Fault{refusal("rg/accessGrant")}, fails: "not today", then: irinaHas("R", "R", "R")},
		{name: "the last administrator stays one", do: theAccount + "/change-access", input: `{"user": "anna@decs3o", "right": "read"}`, refused: "user: anna@decs3o is the only administrator"},

		{name: "from everything in the account", do: theAccount + "/revoke-access", arrange: irinaReadsAll, input: revoke, then: irinaHas("", "", "")},
		{name: "from the account alone", do: theAccount + "/revoke-access", arrange: irinaReadsAll, input: `{"user": "irina@decs3o", "everywhere": false}`, then: irinaHas("", "R", "R")},
		{do: staging + "/revoke-access", arrange: irinaReadsAll, input: revoke, then: irinaHas("R", "", "R")},
		{do: vm + "/revoke-access", arrange: irinaReadsAll, input: revoke, then: irinaHas("R", "R", "")},
		{name: "the last administrator stays", do: theAccount + "/revoke-access", input: `{"user": "anna@decs3o"}`, refused: "only administrator"},
		{name: "leaving an account", only: "user", do: theAccount + "/revoke-access", input: `{"user": "anna@decs3o"}`,
			arrange: func(c *sim.Cloud) { c.Account(retail).ACL[1].Right = sim.RightAdmin },
			then:    func(t testing.TB, c *sim.Cloud) { equal(t, "anna's right", rightIn(c.Account(retail).ACL, "anna"), "") }},
	})
}

func TestAccessPages(t *testing.T) {
	t.Parallel()
	inModes(t, "", func(t *testing.T, s session) {
		s.sim.With(irinaReadsAll)
		vm := s.path("vms/web-01")
		page := s.get(vm + "?tab=access")
		contains(t, "the VM's access", page.text(), "irina@decs3o", "dmitry@decs3o", "Read and change", "resource group production", "account "+retail)
		equal(t, "rows that can be revoked here", page.find("table a[href*='revoke-access']").Length(), 1)
		contains(t, "the preview", s.post("/api/v1"+vm+"/revoke-access?dry_run=true", `{"user": "irina@decs3o"}`).body, "keeps a right")
	})
}

func TestAccessRespectsAProtectedUser(t *testing.T) {
	w := newWorld(t, func(s *setup) {
		s.proxy = func(next http.Handler) http.Handler {
			return rewriting(next, "account/get", `"canBeDeleted":true`, `"canBeDeleted":false`)
		}
	})
	s := session{w, w.as(sim.Tenant), "user"}
	contains(t, "the refusal", s.post("/api/v1"+s.path(theAccount+"/revoke-access"), `{"user": "viktor@decs3o"}`).body, "does not allow viktor@decs3o")
	equal(t, "writes", w.writes(), nil)
}

func TestAccessOfThoseWithFewRights(t *testing.T) {
	w := newWorld(t)
	viktor := session{w, w.as(sim.Reader), "user"}
	promotion := viktor.submit("/api/v1"+viktor.path(theAccount+"/change-access"), `{"user": "viktor@decs3o", "right": "admin"}`)
	contains(t, "the error", viktor.await(promotion.ID, "failed").Error.Message, "right")
	equal(t, "viktor's right", peek(w, func(c *sim.Cloud) string { return rightIn(c.Account(retail).ACL, sim.Reader) }), "R")

	w.as(sim.Tenant).run("/api/v1"+viktor.path(staging+"/grant-access"), `{"users": [{"user": "marat"}]}`)
	page := w.as(sim.Neighbour).get(viktor.path(staging) + "?tab=access").expect(http.StatusOK).text()
	contains(t, "the group, for one with no right on its account", page, "marat@decs3o")
	lacks(t, "the group, for one with no right on its account", page, "viktor@decs3o")
}
