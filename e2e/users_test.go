package e2e

import (
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"decort-console/internal/sim"
)

const newPassword = " " + secretMark + " & more "

func apiGroupsOf(u *sim.User) (names []string) {
	for _, group := range u.APIGroups {
		names = append(names, group.Name)
	}
	return names
}

func isIn(login string, want ...string) func(testing.TB, *sim.Cloud) {
	return func(t testing.TB, c *sim.Cloud) { equal(t, "API access groups", apiGroupsOf(c.User(login)), want) }
}

func TestUsers(t *testing.T) {
	const create, viktor = "users/new/create", "users/viktor@decs3o"
	named := func(name string) string { return `{"name": "` + name + `", "emails": "a@example.com"}` }
	cases := []actionCase{
		{name: "with everything", do: create, writes: []string{"user/create"}, version: sim.V388,
			input: `{"name": " pavel@decs3o ", "emails": "p@example.com;\r\nq@example.com", "password": "` + newPassword + `",
				"api_groups": [{"group": "Auditors"}, {"group": "tenants"}, {"group": "auditors"}], "portal_groups": "Finance"}`,
			then: func(t testing.TB, c *sim.Cloud) {
				u := c.User("pavel")
				equal(t, "addresses, password and groups", slices.Concat(u.Emails, []string{u.Password}, u.Groups, apiGroupsOf(u)),
					[]string{"p@example.com", "q@example.com", newPassword, "finance", "auditors", "tenants"})
			}},
		{name: "with a lost reply", do: create, input: named("pavel@decs3o"), writes: []string{"user/create"}, then: isIn("pavel", "tenants"),
			faults: []sim.Fault{{Path: "user/create", Times: 1, Drop: true, AfterEffect: true}}},
		{name: "with no right to list groups", do: create, input: named("pavel@decs3o"), then: isIn("pavel", "tenants"),
			arrange: func(c *sim.Cloud) { c.User(sim.Admin).Denied = []string{"cloudbroker/group/list"} }},
		{name: "a name taken in another case", do: create, input: named("Anna@decs3o"), refused: "name: This name is taken"},
		{name: "a name with a space", do: create, input: named("pavel k"), refused: "name: Use letters"},
		{name: "a name of one of our pages", do: create, input: named("new"), refused: "name: The console keeps"},
		{name: "no address", do: create, input: `{"name": "pavel"}`, refused: "emails: This is required"},
		{name: "a bad address", do: create, input: `{"name": "pavel", "emails": "p@example.com, pavel"}`, refused: "emails: pavel: Use an address"},
		{name: "a short password", do: create, input: `{"name": "pavel", "emails": "p@example.com", "password": "пароль"}`, refused: "password: Use at least 8"},

		{do: viktor + "/join-api-group", input: `{"group": "auditors"}`, then: isIn("viktor", "tenants", "auditors")},
		{name: "a member already", do: viktor + "/join-api-group", input: `{"group": "tenants"}`, refused: "nothing to change"},
		{do: viktor + "/leave-api-group", first: []actionCase{{do: viktor + "/join-api-group", input: `{"group": "auditors"}`}},
			inputFrom: func(c *sim.Cloud) string { return fmt.Sprintf(`{"group": %d}`, c.APIGroup("tenants").ID) }, then: isIn("viktor", "auditors")},
		{name: "not a member", do: viktor + "/leave-api-group", refused: "group: Choose one of",
			inputFrom: func(c *sim.Cloud) string { return fmt.Sprintf(`{"group": %d}`, c.APIGroup("auditors").ID) }},

		{do: viktor + "/delete", input: `{"confirm": "viktor@decs3o"}`, writes: []string{"user/delete"}, then: func(t testing.TB, c *sim.Cloud) {
			equal(t, "status and right", c.User("viktor").Status+rightIn(c.Account(retail).ACL, "viktor"), "DESTROYED")
		}},
		{name: "an inactive user", do: "users/contractor@decs3o/delete", input: `{"confirm": "contractor@decs3o"}`,
			then: func(t testing.TB, c *sim.Cloud) { equal(t, "status", c.User("contractor").Status, "DESTROYED") }},
		{name: "the name must be typed", do: viktor + "/delete", refused: "Type the name"},
		{name: "an account's last administrator", do: "users/anna@decs3o/delete", input: `{"confirm": "anna@decs3o"}`, refused: "only administrator of " + retail},
		{name: "a protected user", do: "users/admin/delete", input: `{"confirm": "admin"}`, refused: "protects this user"},

		{name: "a picker takes no inactive user", do: staging + "/grant-access", input: `{"users": [{"user": "contractor"}]}`, refused: "cannot be used here"},
		{name: "a picker does not guess the issuer", do: staging + "/grant-access", input: `{"users": [{"user": "irina"}]}`, refused: "This may be irina@decs3o or irina@bvs",
			arrange: func(c *sim.Cloud) { c.AddUser("irina@bvs") }},
	}
	for i := range cases {
		cases[i].only = "admin"
	}
	runActions(t, cases)
}

func TestUsersGetWhatTheirGroupsAllow(t *testing.T) {
	w := newWorld(t)
	olga := w.as(sim.Admin)
	w.as(sim.Stranger).get(userAPI + "/vms").expect(http.StatusForbidden)
	made := olga.run(adminAPI+"/users", `{"name": "newcomer@decs3o", "emails": "n@example.com"}`)
	equal(t, "the job's resource", made.ResourceID, "newcomer@decs3o")
	w.as(sim.Stranger).get(userAPI + "/vms").expect(http.StatusOK)

	olga.run(adminAPI+"/users/bulk/join-api-group", `{"ids": ["newcomer@decs3o", "viktor@decs3o"], "group": "auditors"}`)
	auditor := w.as(sim.Reader)
	page := auditor.get("/admin/users/newcomer@decs3o").expect(http.StatusOK).text()
	contains(t, "a page of which the panels are forbidden", page, "n@example.com", "do not have the right")
	contains(t, "the auditor's delete", auditor.await(auditor.submit(adminAPI+"/users/newcomer@decs3o/delete", `{"confirm": "newcomer@decs3o"}`).ID, "failed").Error.Message, "right")
	contains(t, "the user's page", olga.get("/admin/users/newcomer@decs3o").text(), "Lists and audits", "Every method", "cloudbroker/compute", "listDeleted")
}

func TestUsersPasswordStaysSecret(t *testing.T) {
	w := newWorld(t)
	olga := w.signedIn(sim.Admin)
	confirmation := olga.get("/admin/users/new").submit("main form", url.Values{"name": {"pavel"}, "emails": {"p@example.com"}, "password": {newPassword}})
	contains(t, "the confirmation", confirmation.text(), "Create the user pavel", "curl")
	lacks(t, "the confirmation", confirmation.text(), secretMark)

	w.sim.Inject(sim.Fault{Path: "user/create", Times: 1, Status: http.StatusBadRequest, Body: `"weak: ` + newPassword + `."`})
	id := filepath.Base(confirmation.submit("main form", nil).at.Path)
	contains(t, "the error", olga.await(id, "failed").Error.Controller, "weak: [hidden]")
	files, _ := filepath.Glob(w.config.SQLiteFile() + "*") // with the jobs, their events and the audit log
	for _, file := range files {
		content, err := os.ReadFile(file)
		must(t, err)
		lacks(t, file, string(content), secretMark)
	}
	olga.decide(id, "retry")
	olga.await(id, "succeeded")
	equal(t, "the password", w.lastSent("user/create", "password"), newPassword)
	for _, path := range []string{"/jobs/" + id, "/api/v1/jobs", "/admin/audit", "/admin/users?format=csv", adminAPI + "/users", adminAPI + "/users/pavel"} {
		lacks(t, path, olga.get(path).expect(http.StatusOK).body, secretMark)
	}
}

func TestUsersAreListedWholeDespiteTheCap(t *testing.T) {
	const added = 1200
	// This controller gives just the first page to one who asks for no page.
	capping := func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if strings.HasSuffix(r.URL.Path, "user/list") && r.FormValue("size") == "" {
				r.PostForm = url.Values{"page": {"1"}, "size": {"100"}}
			}
			next.ServeHTTP(w, r)
		})
	}
	w := newWorld(t, func(s *setup) { s.proxy = capping })
	total := peek(w, func(c *sim.Cloud) int {
		for i := 1; i <= added; i++ {
			c.AddUser(fmt.Sprintf("user-%04d@bvs", i), fmt.Sprintf("box%04d@example.com", i))
		}
		return len(c.Users.All())
	})
	olga := w.signedIn(sim.Admin)
	equal(t, "CSV rows", strings.Count(olga.get("/admin/users?format=csv").expect(http.StatusOK).body, "\n")-1, total)
	equal(t, "sorted", olga.names(adminAPI+"/users?sort=-name&size=2"), []string{"viktor@decs3o", "user-1200@bvs"})
	page := olga.names(adminAPI + "/users?size=150&page=2")
	seeded := total - added
	equal(t, "a page across the controller's", []string{page[0], page[len(page)-1]}, []string{fmt.Sprintf("user-%04d@bvs", 151-seeded), fmt.Sprintf("user-%04d@bvs", 300-seeded)})
	equal(t, "by e-mail", olga.names(adminAPI+"/users?q=BOX1199"), []string{"user-1199@bvs"})
	equal(t, "by digits", olga.names(adminAPI+"/users?q=1200"), []string{"user-1200@bvs"})
	equal(t, "by state", olga.names(adminAPI+"/users?state=disabled"), []string{"contractor@decs3o"})
	contains(t, "the picker", olga.postForm("/admin/accounts/new/create", url.Values{"_op": {"options:owner"}, "_q": {"user-1200"}}).body, "user-1200@bvs")
	olga.run(adminAPI+"/accounts/new/create", `{"name": "contoso", "owner": "USER-1200"}`)
	equal(t, "the owner", w.lastSent("account/create", "username"), "user-1200@bvs")
}

func TestUsersPages(t *testing.T) {
	w := newWorld(t, func(s *setup) {
		s.proxy = func(next http.Handler) http.Handler { return rewriting(next, "user/getAudit", `:403,`, `:"403",`) }
	})
	viktor, olga := w.as(sim.Reader), w.signedIn(sim.Admin)
	viktor.await(viktor.submit(userAPI+w.vmPath("web-01")+"/reboot", "{}").ID, "failed")
	olga.run(adminAPI+w.vmPath("web-02")+"/pause", "{}")

	const page = "/admin/users/viktor@decs3o"
	audit := olga.get(page + "?tab=audit").text()
	contains(t, "the platform's audit", audit, "compute/reboot", "Failed (403)")
	lacks(t, "the platform's audit", audit, "compute/pause")
	rights := olga.get(page + "?tab=rights").text()
	contains(t, "the rights", rights, retail+"Read")
	lacks(t, "the rights", rights, "tailspin")
	contains(t, "the delete's preview", olga.post("/api/v1"+page+"/delete?dry_run=true", "{}").body, retail, "loses a user")

	equal(t, "the filter of jobs", olga.get("/jobs?mode=admin&owner=viktor@decs3o").values("main form").Get("owner"), "viktor@decs3o")
	contains(t, "everyone's jobs", olga.get("/jobs?mode=admin&owner=all").text(), "web-01", "web-02")
	shown := olga.get(page)
	for _, title := range []string{"Jobs", "Audit log"} {
		address, err := shown.at.Parse(shown.find("main a:contains('"+title+"')").AttrOr("href", ""))
		must(t, err)
		list := olga.get(address.String()).expect(http.StatusOK).text()
		contains(t, title, list, "web-01")
		lacks(t, title, list, "web-02")
	}
}
