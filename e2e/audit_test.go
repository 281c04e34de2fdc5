package e2e

import (
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"testing"
	"time"

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
	"decort-console/internal/app"
	"decort-console/internal/sim"
)

func TestTheAuditLogSaysWhoDidWhatFromWhere(t *testing.T) {
	w := harness.NewWorld(t, harness.WithConfig(func(c *app.Config) {
		c.TrustedProxies = []netip.Prefix{netip.MustParsePrefix("127.0.0.0/8")}
	}))
	anna, olga := w.SignedIn(sim.Tenant).With("X-Forwarded-For", "192.0.2.99, 198.51.100.7"), w.As(sim.Admin)
	anna.Run(userAPI+w.VMPath("архив-2023")+"/delete", "{}")
	anna.Get("/user" + w.VMPath("web-01") + "/password").Expect(http.StatusOK)
	olga.Get(diagnosisPath(olga)).Expect(http.StatusOK)

	log := func(query string) (lines []string) {
		type entry struct{ Person, Address, Event, Detail string }
		for _, e := range harness.Decode[harness.List[entry]](olga.Get(adminAPI + "/audit?" + query).
			Expect(http.StatusOK)).Items {
			lines = append(lines, fmt.Sprint(e))
		}
		return lines
	}
	deleted, revealed := "{anna@decs3o 198.51.100.7 job delete}", "{anna@decs3o 198.51.100.7 reveal password}"
	expect.Equal(t, "by person", log("person=Anna"),
		[]string{revealed, deleted, "{anna@decs3o 127.0.0.1 sign_in decs3o}"})
	expect.Equal(t, "by name", log("q="+url.QueryEscape("АРХИВ")), []string{deleted})
	expect.Equal(t, "by ID", log(fmt.Sprint("kind=vms&q=", w.VM("web-01").ID)), []string{revealed})
	expect.Equal(t, "by event", log("event=download"), []string{"{olga@decs3o 127.0.0.1 download diagnosis}"})
	day := func(offset int) string { return time.Now().UTC().AddDate(0, 0, offset).Format("02.01.2006") }
	expect.Equal(t, "by date", []int{len(log("from=" + day(-1) + "&to=" + day(0))), len(log("to=" + day(-2))),
		len(log("from=" + day(1)))}, []int{4, 0, 0})
	expect.Contains(t, "an ambiguous date", olga.Get("/admin/audit?from=01/02/2026").
		Expect(http.StatusUnprocessableEntity).Text(), "From: Either the day or the month")
	expect.Contains(t, "the page", olga.Get("/admin/audit").Expect(http.StatusOK).Text(),
		"Used “Reveal OS password” on web-01", "Asked for “Delete” on архив-2023")
}
