package e2e

import (
	"net/http"
	"os"
	"strings"
	"testing"

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
	"decort-console/internal/sim"
)

func TestEachErrorHasItsCodeInAnyLanguage(t *testing.T) {
	w := harness.NewWorld(t)
	manual, err := os.ReadFile("../docs/api.md")
	expect.NoError(t, err)
	web, db := userAPI+w.VMPath("web-01"), userAPI+w.VMPath("db-01")
	w.As(sim.Tenant).Run(db+"/protect", forOrders)
	w.As(sim.Tenant).With("Idempotency-Key", "used").Run(web+"/tag", `{"tags": "a=b"}`)

	for _, language := range []string{"en", "ru"} {
		anna := w.As(sim.Tenant).With("Accept-Language", language)
		whenGetAnswers := func(status int) harness.Reply {
			w.Sim.Inject(sim.Fault{Path: "compute/get", Times: 1, Status: status, Body: `"no"`})
			return anna.Get(web)
		}
		for _, c := range []struct {
			code   string
			status int
			reply  harness.Reply
		}{
			{"bad_request", 400, anna.Post(web+"/resize", "[")},
			{"unauthenticated", 401, harness.Stranger(t, w.URL).Get(web)},
			{"forbidden", 403, anna.Get("/api/v1/admin/vms")},
			{"forbidden", 403, w.As(sim.Reader).Post(web+"/stop", "{}")},
			{"cross_site", 403, anna.With("Sec-Fetch-Site", "cross-site").Post(web+"/stop", "{}")},
			{"not_found", 404, anna.Get("/api/v1/no/such/route/at/all/here")},
			{"not_found", 404, anna.Get(userAPI + "/vms/999999")},
			{"not_found", 404, anna.Get("/api/v1/jobs/none?wait=1m")},
			{"method_not_allowed", 405, anna.Do(http.MethodDelete, web, "", "")},
			{"nothing_to_change", 409, anna.Post(web+"/tag", `{"tags": "a=b"}`)},
			{"nothing_to_change", 409, anna.Post(userAPI+"/vms/bulk/start", `{"match": "q=web-01"}`)},
			{"not_possible", 409, anna.Post(userAPI+"/vms/bulk/start", `{"ids": [999999]}`)},
			{"protected", 409, anna.Post(db+"/delete", "{}")},
			{"controller_refused", 409, whenGetAnswers(http.StatusConflict)},
			{"not_possible", 409, anna.Post(web+"/resume", "{}")},
			{"too_large", 413, anna.Post(web+"/resize", strings.Repeat(" ", 1<<20+1))},
			{"key_reused", 422, anna.With("Idempotency-Key", "used").Post(web+"/reboot", "{}")},
			{"invalid", 422, anna.Post(web+"/resize", `{"cpu": "many"}`)},
			{"upstream_failed", 502, whenGetAnswers(http.StatusInternalServerError)},
		} {
			expect.Equal(t, "the code of "+c.reply.Body, harness.Decode[harness.Problem](c.reply.Expect(c.status)).Code, c.code)
			expect.Contains(t, "the manual", string(manual), "`"+c.code+"`")
		}
	}
}

func TestIgnoredParametersAreNamed(t *testing.T) {
	w := harness.NewWorld(t)
	anna, vm := w.As(sim.Tenant), userAPI+w.VMPath("web-01")
	made := anna.Run(vm+"/tag", `{"tags": "a=b"}`)
	for _, c := range []struct {
		reply harness.Reply
		want  []string
	}{
		{anna.Get(userAPI + "/vms?q=web&state=started&tag=a&sort=-ram&page=1&size=5&refresh=true"), nil},
		{anna.Get(userAPI + "/vms?status=started&limit=5&" + "%D1%8F%2C+x=1"), []string{"limit", "status", "я, x"}},
		{anna.Get(userAPI + "/vms?node=1"), []string{"node"}}, // which only admin mode has
		{anna.Get(userAPI + "/disks?tag=a"), []string{"tag"}},
		{anna.Get(vm + "?tab=audit"), []string{"tab"}},
		{anna.Get(vm + "/resize?cpu=1&cpus=1"), []string{"cpus"}},
		{anna.Get("/api/v1/jobs?state=failed&sort=name"), []string{"sort"}},
		{anna.Get("/api/v1/jobs/" + made.ID + "?wait=1&timeout=1"), []string{"timeout"}},
		{anna.Post(vm+"/resize?dry_run=true", `{"cpu": 1}`), nil},
		{anna.Post(vm+"/resize?dry_run=true&ram=4096", `{"cpu": 1, "boot_disk": null, "confirm": "db-01"}`),
			[]string{"boot_disk", "confirm", "ram"}},
		{anna.Post(vm+"/tag?wait=1m", `{"tags": "c=d"}`), []string{"wait"}},
	} {
		what := c.reply.At.RequestURI()
		expect.Equal(t, what+" succeeds", c.reply.Status < http.StatusMultipleChoices, true)
		expect.Equal(t, what, harness.Decode[struct{ Ignored []string }](c.reply).Ignored, c.want)
	}
	expect.Equal(t, "a file's header",
		anna.Get(userAPI+"/vms?format=csv&page=2&colour=red").Header.Get("X-Ignored-Parameters"), "colour, page")
}
