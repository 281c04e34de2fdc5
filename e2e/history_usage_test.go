package e2e

import (
	"cmp"
	"fmt"
	"math"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
	"decort-console/internal/app"
	"decort-console/internal/decort"
	"decort-console/internal/history"
	"decort-console/internal/sim"
	"decort-console/internal/store"
)

type usageJSON struct {
	Hours        float64
	HoursSampled float64 `json:"hours_sampled"`
	Items        []struct {
		Name     string
		CPU      float64 `json:"cpu_hours"`
		Reserved float64 `json:"cpu_reserved_hours"`
		Amount   string
	}
}

func report(p *harness.Person, path string) usageJSON {
	return harness.Decode[usageJSON](p.Get(path).Expect(http.StatusOK))
}

func TestUsageCountsWhatRanAndLeavesGaps(t *testing.T) {
	const every = 10 * time.Hour // beside which the test's own time is nothing
	m := newRemembering(t, passingEvery(every))
	staging := func() []float64 {
		r := report(m.Person, userAPI+"/usage?group=Staging&from=2020-01-01")
		tens := func(n float64) float64 { return math.Round(n / 10) }
		return []float64{tens(r.HoursSampled), tens(r.Items[0].CPU), tens(r.Items[0].Reserved)}
	}
	m.passAfter(every)
	first, own := staging(), float64(m.VM("stage-app").CPU)
	running, reserved := first[1], first[2]
	expect.Equal(t, "stage-app is counted", running >= own && first[0] == 1, true)

	m.Act("vms/stage-app/stop", "{}")
	m.passAfter(every)
	expect.Equal(t, "once it is stopped", staging(), []float64{2, 2*running - own, 2 * reserved})
	m.passAfter(3 * every)
	expect.Equal(t, "after passes were missed", staging(), []float64{2, 2*running - own, 2 * reserved})

	m.Act("vms/stage-app/delete", `{"permanently": true, "confirm": "stage-app"}`)
	remove := m.Sim.Inject(sim.Fault{Path: "account/listResourceConsumption", Status: http.StatusOK, Body: "[]"})
	m.passAfter(every)
	remove()
	m.passAfter(every)
	m.passAfter(every)
	expect.Equal(t, "once it is destroyed", staging(), []float64{3, 3*running - 2*own, 3*reserved - own})
	expect.Contains(t, "the page", m.Get("/user/usage?from=2020-01-01").Text(), "northwind-retail", "not sampled")
}

func TestOnPostgreSQLReplicasSampleEachHourOnce(t *testing.T) {
	m := newRemembering(t, passingEvery(time.Hour))
	replica(m.World)
	m.outside("resize", "web-01", "cpu=8")
	m.pass()
	for range 3 {
		m.passAfter(time.Hour)
	}
	expect.Equal(t, "hours", math.Round(report(m.Person, userAPI+"/usage?from=2020-01-01").HoursSampled), 3)
	expect.Equal(t, "changes", len(changesFor(m.Person, userAPI+"/changes")), 1)
}

func importHistory(w *harness.World, add func(*store.Pass) error) {
	expect.NoError(w.T, w.App.Load().Store.ImportHistory(w.T.Context(), add))
}

// October 2025 has 745 hours in Berlin, whose clocks go back on the 26th. The 10th and 11th were not sampled, and
// prices rise on the 20th. So 408 hours have the first prices, and 289 the second.
func TestAMonthWorkedByHand(t *testing.T) {
	berlin, err := time.LoadLocation("Europe/Berlin")
	expect.NoError(t, err)
	w := harness.NewWorld(t, harness.WithConfig(func(c *app.Config) { c.History.Zone = berlin }))
	anna, olga := w.As(sim.Tenant), w.As(sim.Admin)
	october := func(day int) time.Time { return time.Date(2025, time.October, day, 0, 0, 0, 0, berlin) }
	account := decort.ID(w.VM("web-01").Group.Account.ID)
	hourly := history.Usage{account: {Amounts: history.InOneHour(decort.Consumption{
		Consumed: decort.Usage{CPU: 4}, Reserved: decort.Usage{CPU: 6, DiskMax: 100}})}}
	holders := []history.Holder{{AccountID: account, Name: "=retail"}}
	importHistory(w, func(p *store.Pass) error {
		return cmp.Or(p.AddUsage(t.Context(), history.Period{From: october(0), To: october(10)}, hourly, holders),
			p.AddUsage(t.Context(), history.Period{From: october(12), To: october(33)}, hourly, nil))
	})
	use := report(anna, userAPI+"/usage?month=2025-10")
	expect.Equal(t, "the month", []float64{use.Hours, use.HoursSampled, use.Items[0].CPU, use.Items[0].Reserved},
		[]float64{745, 697, 2788, 4182})
	expect.Equal(t, "the long day", report(anna, userAPI+"/usage?from=26.10.2025&to=2025-10-26").Items[0].CPU, 100)
	expect.Equal(t, "six hours", report(anna,
		userAPI+"/usage?from=2025-10-09T18:00:00+02:00&to=2025-10-10T12:00:00Z").Items[0].CPU, 24)

	w.Skip(october(15).Sub(w.Config.Now()))
	const prices = adminAPI + "/prices"
	olga.Post(prices, `{"from": "2025-10-01", "currency": "eur", "cpu_hours": 0.1, "disk_gb_hours": "0,001"}`).
		Expect(http.StatusOK)
	olga.Post(prices, `{"from": "2025-10-20", "cpu_hours": "1,500"}`).Expect(http.StatusUnprocessableEntity)
	olga.Post(prices, `{"from": "2025-10-20", "currency": "USD"}`).Expect(http.StatusConflict)
	olga.Post(prices, `{"from": "2025-10-20", "cpu_hours": 0.15}`).Expect(http.StatusOK)
	anna.Post(prices, `{"cpu_hours": 0}`).Expect(http.StatusForbidden)

	w.Skip(20 * 24 * time.Hour)
	olga.Post(prices, `{"from": "2025-10-31", "cpu_hours": 9}`).Expect(http.StatusConflict)
	olga.Post(prices+"/delete", `{"from": "2025-10-20"}`).Expect(http.StatusConflict)
	olga.Post(prices, `{"from": "2025-11-01", "cpu_hours": 2}`).Expect(http.StatusOK)
	expect.Equal(t, "the statement", report(anna, userAPI+"/bills?month=2025-10").Items[0].Amount, "406.30")
	expect.Contains(t, "its CSV", anna.Get("/user/bills?month=2025-10&format=csv").Body,
		`'=retail,2025-10-01,2025-10-19,"vCPU-hours, running",1632,0.1,163.20,EUR,745,697`,
		`2025-10-20,2025-10-31,"vCPU-hours, running",1156,0.15,173.40`, ",40800,0.001,40.80,", ",28900,0.001,28.90,")

	book, err := excelize.OpenReader(strings.NewReader(anna.Get("/user/bills?month=2025-10&format=xlsx").Body))
	expect.NoError(t, err)
	rows, err := book.GetRows(book.GetSheetName(0), excelize.Options{RawCellValue: true})
	expect.NoError(t, err)
	expect.Equal(t, "its first line, with days as Excel counts them", rows[1][1:8],
		[]string{"=retail", "45931", "45949", "vCPU-hours, running", "1632", "0.1", "163.2"})

	resize := userAPI + w.VMPath("web-01") + "/resize?dry_run=true"
	expect.Contains(t, "two more vCPUs", anna.Post(resize, `{"cpu": 4}`).Body, `"monthly":"2920.00","currency":"EUR"`)
	expect.Contains(t, "one fewer", anna.Get("/user"+w.VMPath("web-01")+"/resize?cpu=1").Text(), "1460.00 EUR less")
}

func TestOldUseIsRolledUpAndThenDropped(t *testing.T) {
	m := newRemembering(t, harness.WithConfig(func(c *app.Config) {
		c.History.Every, c.History.Keep = 12*time.Hour, 40*24*time.Hour
	}))
	count := func(query string) (n int) {
		expect.NoError(t, m.Database().QueryRowContext(t.Context(), query).Scan(&n))
		return n
	}
	hours := func() float64 { return math.Round(report(m.Person, userAPI+"/usage?from=2020-01-01").HoursSampled) }
	m.passAfter(12 * time.Hour)
	m.passAfter(3 * 24 * time.Hour)
	expect.Eventually(t, "the samples to go", func() bool {
		return count(`SELECT count(*) FROM usage_amounts WHERE level = 0`) == 0
	})
	expect.Equal(t, "hours after that", hours(), 12)
	m.passAfter(80 * 24 * time.Hour)
	expect.Eventually(t, "the month to go", func() bool { return count(`SELECT count(*) FROM usage_amounts`) == 0 })
}

func TestCapacityIsForecastAndThresholdsNotifyOnce(t *testing.T) {
	m := newRemembering(t, passingEvery(24*time.Hour))
	type place struct {
		Name, Pool, Outlook string
		Used                float64 `json:"used_gb"`
		Days                int     `json:"days_until_full"`
		Survives            *bool   `json:"survives_largest_node"`
	}
	disk := harness.Peek(m.World, func(c *sim.Cloud) *sim.Disk { return c.Disk("spare-data") })
	find := func(name, pool string) place {
		all := harness.Decode[harness.List[place]](m.olga.Get(adminAPI + "/capacity")).Items
		return all[slices.IndexFunc(all, func(p place) bool { return p.Name == name && p.Pool == pool })]
	}
	pool := func() place { return find(disk.Pool.SEP.Name, disk.Pool.Name) }
	used := pool().Used
	m.Sim.With(func(*sim.Cloud) {
		disk.Pool.SEP.Config["pools"] = fmt.Appendf(nil,
			`[{"name": %q, "usage_limit": %v}]`, disk.Pool.Name, used+260)
	})
	for range 6 {
		expect.Equal(t, "with too few days", pool().Outlook, "too_little_data")
		m.Sim.With(func(*sim.Cloud) { disk.Size += 10 })
		m.passAfter(24 * time.Hour)
	}
	expect.Equal(t, "days until 200 GB are taken at 10 a day", pool().Days, 20)

	expect.Equal(t, "the grid survives", *find("Central", "").Survives, true)
	m.Sim.With(func(c *sim.Cloud) {
		c.VM("web-01").RAM = c.VM("web-01").Stack.Node.RAM * 8
	})
	m.passAfter(24 * time.Hour)
	m.passAfter(24 * time.Hour)
	expect.Equal(t, "with a VM that fits nowhere else", *find("Central", "").Survives, false)
	notices := m.olga.Get(noticesAPI + "?size=100").Body
	for _, text := range []string{"hdd will be full in", "Central lacks the memory",
		"near a quota (1): northwind-retail"} {
		expect.Equal(t, text, strings.Count(notices, text), 1)
	}
	expect.Contains(t, "the overview", m.olga.Get("/admin").Find("#customers .bad, #customers .caution").Text(), "northwind-retail")
	expect.Contains(t, "the fullest account",
		m.olga.Get("/admin/accounts?sort=-fullest").Find("tbody tr").First().Text(), "northwind-retail", "%")
}
