package e2e

import (
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"testing"
	"time"

	"decort-console/internal/app"
	"decort-console/internal/sim"
)

func TestTheAuditLogSaysWhoDidWhatFromWhere(t *testing.T) {
	w := newWorld(t, console(func(c *app.Config) { c.TrustedProxies = []netip.Prefix{netip.MustParsePrefix("127.0.0.0/8")} }))
	anna, olga := w.signedIn(sim.Tenant).with("X-Forwarded-For", "192.0.2.99, 198.51.100.7"), w.as(sim.Admin)
	anna.run(userAPI+w.vmPath("архив-2023")+"/delete", "{}")
	anna.get("/user" + w.vmPath("web-01") + "/password").expect(http.StatusOK)
	olga.get(diagnosisPath(olga)).expect(http.StatusOK)

	log := func(query string) (lines []string) {
		type entry struct{ Person, Address, Event, Detail string }
		for _, e := range decode[listOf[entry]](olga.get(adminAPI + "/audit?" + query).expect(http.StatusOK)).Items {
			lines = append(lines, fmt.Sprint(e))
		}
		return lines
	}
	deleted, revealed := "{anna@decs3o 198.51.100.7 job delete}", "{anna@decs3o 198.51.100.7 reveal password}"
	equal(t, "by person", log("person=Anna"), []string{revealed, deleted, "{anna@decs3o 127.0.0.1 sign_in decs3o}"})
	equal(t, "by name", log("q="+url.QueryEscape("АРХИВ")), []string{deleted})
	equal(t, "by ID", log(fmt.Sprint("kind=vms&q=", w.vm("web-01").ID)), []string{revealed})
	equal(t, "by event", log("event=download"), []string{"{olga@decs3o 127.0.0.1 download diagnosis}"})
	day := func(offset int) string { return time.Now().UTC().AddDate(0, 0, offset).Format("02.01.2006") }
	equal(t, "by date", []int{len(log("from=" + day(-1) + "&to=" + day(0))), len(log("to=" + day(-2))), len(log("from=" + day(1)))}, []int{4, 0, 0})
	contains(t, "an ambiguous date", olga.get("/admin/audit?from=01/02/2026").expect(http.StatusUnprocessableEntity).text(), "From: Use a date")
	contains(t, "the page", olga.get("/admin/audit").expect(http.StatusOK).text(), "Revealed a secret", "архив-2023")
}
