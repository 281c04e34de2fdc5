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

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
	"decort-console/internal/sim"
)

const newPassword = " " + harness.SecretMark + " & more "

func apiGroupsOf(u *sim.User) (names []string) {
	for _, group := range u.APIGroups {
		names = append(names, group.Name)
	}
	return names
}

func isIn(login string, want ...string) func(testing.TB, *sim.Cloud) {
	return func(t testing.TB, c *sim.Cloud) {
		expect.Equal(t, "API access groups", apiGroupsOf(c.User(login)), want)
	}
}

func TestUsers(t *testing.T) {
	const create, viktor = "users/new/create", "users/viktor@decs3o"
	named := func(name string) string { return `{"name": "` + name + `", "emails": "a@example.com"}` }
	cases := []harness.ActionCase{
		{Name: "with everything", Do: create, Writes: []string{"user/create"}, Version: sim.V388,
			Input: `{"name": " pavel@decs3o ", "emails": "p@example.com;\r\nq@example.com", "password": "` +
				newPassword + `",
				"api_groups": [{"group": "Auditors"}, {"group": "tenants"}, {"group": "auditors"}], "portal_groups": "Finance"}`,
			Then: func(t testing.TB, c *sim.Cloud) {
				u := c.User("pavel")
				expect.Equal(t, "addresses, password and groups",
					slices.Concat(u.Emails, []string{u.Password}, u.Groups, apiGroupsOf(u)),
					[]string{"p@example.com", "q@example.com", newPassword, "finance", "auditors", "tenants"})
			}},
		{Name: "with a lost reply", Do: create, Input: named("pavel@decs3o"), Writes: []string{"user/create"},
			Then:   isIn("pavel", "tenants"),
			Faults: []sim.Fault{{Path: "user/create", Times: 1, Drop: true, AfterEffect: true}}},
		{Name: "with no right to list groups", Do: create, Input: named("pavel@decs3o"), Then: isIn("pavel", "tenants"),
			Arrange: func(c *sim.Cloud) { c.User(sim.Admin).Denied = []string{"cloudbroker/group/list"} }},
		{Name: "a name taken in another case", Do: create, Input: named("Anna@decs3o"),
			Refused: "name: This name is taken"},
		{Name: "a name with a space", Do: create, Input: named("pavel k"), Refused: "name: Use letters"},
		{Name: "a name of one of our pages", Do: create, Input: named("new"), Refused: "name: The console keeps"},
		{Name: "no address", Do: create, Input: `{"name": "pavel"}`, Refused: "emails: This is required"},
		{Name: "a bad address", Do: create, Input: `{"name": "pavel", "emails": "p@example.com, pavel"}`,
			Refused: "emails: pavel: Use an address"},
		{Name: "a short password", Do: create,
			Input:   `{"name": "pavel", "emails": "p@example.com", "password": "пароль"}`,
			Refused: "password: Use at least 8"},

		{Do: viktor + "/join-api-group", Input: `{"group": "auditors"}`, Then: isIn("viktor", "tenants", "auditors")},
		{Name: "a member already", Do: viktor + "/join-api-group", Input: `{"group": "tenants"}`,
			Refused: "nothing to change"},
		{Do: viktor + "/leave-api-group",
			First:     []harness.ActionCase{{Do: viktor + "/join-api-group", Input: `{"group": "auditors"}`}},
			InputFrom: func(c *sim.Cloud) string { return fmt.Sprintf(`{"group": %d}`, c.APIGroup("tenants").ID) },
			Then:      isIn("viktor", "auditors")},
		{Name: "not a member", Do: viktor + "/leave-api-group", Refused: "group: It is no longer there",
			InputFrom: func(c *sim.Cloud) string { return fmt.Sprintf(`{"group": %d}`, c.APIGroup("auditors").ID) }},

		{Do: viktor + "/delete", Input: `{"confirm": "viktor@decs3o"}`, Writes: []string{"user/delete"},
			Then: func(t testing.TB, c *sim.Cloud) {
				expect.Equal(t, "status and right", c.User("viktor").Status+rightIn(c.Account(retail).ACL, "viktor"),
					"DESTROYED")
			}},
		{Name: "an inactive user", Do: "users/contractor@decs3o/delete", Input: `{"confirm": "contractor@decs3o"}`,
			Then: func(t testing.TB, c *sim.Cloud) {
				expect.Equal(t, "status", c.User("contractor").Status, "DESTROYED")
			}},
		{Name: "the name must be typed", Do: viktor + "/delete", Refused: "Type the name"},
		{Name: "an account's last administrator", Do: "users/anna@decs3o/delete", Input: `{"confirm": "anna@decs3o"}`,
			Refused: "only administrator of " + retail},
		{Name: "a protected user", Do: "users/admin/delete", Input: `{"confirm": "admin"}`,
			Refused: "protects this user"},

		{Name: "a picker takes no inactive user", Do: staging + "/grant-access",
			Input: `{"users": [{"user": "contractor"}]}`, Refused: "cannot be used here"},
		{Name: "a picker does not guess the issuer", Do: staging + "/grant-access",
			Input: `{"users": [{"user": "irina"}]}`, Refused: "This may be irina@decs3o or irina@bvs",
			Arrange: func(c *sim.Cloud) { c.AddUser("irina@bvs") }},
	}
	for i := range cases {
		cases[i].Only = "admin"
	}
	harness.RunActions(t, cases)
}

func TestUsersGetWhatTheirGroupsAllow(t *testing.T) {
	w := harness.NewWorld(t)
	olga := w.As(sim.Admin)
	w.As(sim.Stranger).Get(userAPI + "/vms").Expect(http.StatusForbidden)
	made := olga.Run(adminAPI+"/users", `{"name": "newcomer@decs3o", "emails": "n@example.com"}`)
	expect.Equal(t, "the job's resource", made.ResourceID, "newcomer@decs3o")
	w.As(sim.Stranger).Get(userAPI + "/vms").Expect(http.StatusOK)

	olga.Run(adminAPI+"/users/bulk/join-api-group",
		`{"ids": ["newcomer@decs3o", "viktor@decs3o"], "group": "auditors"}`)
	auditor := w.As(sim.Reader)
	page := auditor.Get("/admin/users/newcomer@decs3o").Expect(http.StatusOK).Text()
	expect.Contains(t, "a page of which the panels are forbidden", page, "n@example.com", "do not have the right")
	expect.Contains(t, "the auditor's delete",
		auditor.Await(auditor.Submit(adminAPI+"/users/newcomer@decs3o/delete", `{"confirm": "newcomer@decs3o"}`).ID,
			"failed").Error.Message, "right")
	expect.Contains(t, "the user's page", olga.Get("/admin/users/newcomer@decs3o").Text(), "Lists and audits",
		"Every method", "cloudbroker/compute", "listDeleted")
}

func TestUsersPasswordStaysSecret(t *testing.T) {
	w := harness.NewWorld(t)
	olga := w.SignedIn(sim.Admin)
	confirmation := olga.Get("/admin/users/new").
		Submit("main form", url.Values{"name": {"pavel"}, "emails": {"p@example.com"}, "password": {newPassword}})
	expect.Contains(t, "the confirmation", confirmation.Text(), "Create the user pavel", "curl")
	expect.Lacks(t, "the confirmation", confirmation.Text(), harness.SecretMark)

	w.Sim.Inject(sim.Fault{Path: "user/create", Times: 1, Status: http.StatusBadRequest,
		Body: `"weak: ` + newPassword + `."`})
	id := filepath.Base(confirmation.Submit("main form", nil).At.Path)
	expect.Contains(t, "the error", olga.Await(id, "failed").Error.Controller, "weak: [hidden]")
	files, _ := filepath.Glob(w.Config.SQLiteFile() + "*") // with the jobs, their events and the audit log
	for _, file := range files {
		content, err := os.ReadFile(file)
		expect.NoError(t, err)
		expect.Lacks(t, file, string(content), harness.SecretMark)
	}
	olga.Decide(id, "retry")
	olga.Await(id, "succeeded")
	expect.Equal(t, "the password", w.LastSent("user/create", "password"), newPassword)
	for _, path := range []string{"/jobs/" + id, "/api/v1/jobs", "/admin/audit", "/admin/users?format=csv",
		adminAPI + "/users", adminAPI + "/users/pavel"} {
		expect.Lacks(t, path, olga.Get(path).Expect(http.StatusOK).Body, harness.SecretMark)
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
	w := harness.NewWorld(t, func(s *harness.Setup) { s.Proxy = capping })
	total := harness.Peek(w, func(c *sim.Cloud) int {
		for i := 1; i <= added; i++ {
			c.AddUser(fmt.Sprintf("user-%04d@bvs", i), fmt.Sprintf("box%04d@example.com", i))
		}
		return len(c.Users.All())
	})
	olga := w.SignedIn(sim.Admin)
	expect.Equal(t, "CSV rows", strings.Count(olga.Get("/admin/users?format=csv").Expect(http.StatusOK).Body, "\n")-1,
		total)
	expect.Equal(t, "sorted", olga.Names(adminAPI+"/users?sort=-name&size=2"),
		[]string{"viktor@decs3o", "user-1200@bvs"})
	page := olga.Names(adminAPI + "/users?size=150&page=2")
	seeded := total - added
	expect.Equal(t, "a page across the controller's", []string{page[0], page[len(page)-1]},
		[]string{fmt.Sprintf("user-%04d@bvs", 151-seeded), fmt.Sprintf("user-%04d@bvs", 300-seeded)})
	expect.Equal(t, "by e-mail", olga.Names(adminAPI+"/users?q=BOX1199"), []string{"user-1199@bvs"})
	expect.Equal(t, "by digits", olga.Names(adminAPI+"/users?q=1200"), []string{"user-1200@bvs"})
	expect.Equal(t, "by state", olga.Names(adminAPI+"/users?state=disabled"), []string{"contractor@decs3o"})
	expect.Contains(t, "the picker", olga.PostForm("/admin/accounts/new/create",
		url.Values{"_op": {"options:owner"}, "_q": {"user-1200"}}).Body, "user-1200@bvs")
	olga.Run(adminAPI+"/accounts/new/create", `{"name": "contoso", "owner": "USER-1200"}`)
	expect.Equal(t, "the owner", w.LastSent("account/create", "username"), "user-1200@bvs")
}

func TestUsersPages(t *testing.T) {
	w := harness.NewWorld(t, func(s *harness.Setup) {
		s.Proxy = func(next http.Handler) http.Handler {
			return harness.Rewriting(next, "user/getAudit", `:403,`, `:"403",`)
		}
	})
	viktor, olga := w.As(sim.Reader), w.SignedIn(sim.Admin)
	setRight := func(right sim.Right) {
		w.Sim.With(func(c *sim.Cloud) { c.VM("web-01").ACL = sim.ACL{{User: c.User(sim.Reader), Right: right}} })
	}
	setRight(sim.RightWrite)
	release := w.Hold("compute/reboot", false)
	reboot := viktor.Submit(userAPI+w.VMPath("web-01")+"/reboot", "{}")
	viktor.AwaitStep(reboot.ID, 0, "sent")
	setRight(sim.RightRead) // so that the controller itself refuses
	release()
	viktor.Await(reboot.ID, "failed")
	olga.Run(adminAPI+w.VMPath("web-02")+"/pause", "{}")

	const page = "/admin/users/viktor@decs3o"
	audit := olga.Get(page + "?tab=audit").Text()
	expect.Contains(t, "the platform's audit", audit, "Reboot a VM", "Failed (403)")
	expect.Lacks(t, "the platform's audit", audit, "Pause a VM")
	rights := olga.Get(page + "?tab=rights").Text()
	expect.Contains(t, "the rights", rights, retail+"Read")
	expect.Lacks(t, "the rights", rights, "tailspin")
	expect.Contains(t, "the delete's preview", olga.Post("/api/v1"+page+"/delete?dry_run=true", "{}").Body,
		retail, "loses a user")

	expect.Equal(t, "the filter of jobs", olga.Get("/jobs?mode=admin&owner=viktor@decs3o").Values("main form").
		Get("owner"), "viktor@decs3o")
	expect.Contains(t, "everyone's jobs", olga.Get("/jobs?mode=admin&owner=all").Text(), "web-01", "web-02")
	shown := olga.Get(page)
	for _, title := range []string{"Jobs", "Audit log"} {
		address, err := shown.At.Parse(shown.Find("main a:contains('"+title+"')").AttrOr("href", ""))
		expect.NoError(t, err)
		list := olga.Get(address.String()).Expect(http.StatusOK).Text()
		expect.Contains(t, title, list, "web-01")
		expect.Lacks(t, title, list, "web-02")
	}
}
