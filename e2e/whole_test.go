package e2e

import (
	"bytes"
	"context"
	"encoding/csv"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/PuerkitoBio/goquery"

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
	"decort-console/internal/app"
	"decort-console/internal/sim"
)

// listCalls counts the calls to compute/list that f causes.
func listCalls(w *harness.World, f func()) int {
	before := len(w.Sim.Calls("compute/list"))
	f()
	return len(w.Sim.Calls("compute/list")) - before
}

func TestASortedListIsReadOnceForItsUserAlone(t *testing.T) {
	w := harness.NewWorld(t, harness.WithVMs(2100))
	anna, marat, sorted := w.As(sim.Tenant), w.As(sim.Neighbour), userAPI+"/vms?sort=-ram&size=1"
	expect.Equal(t, "calls at first", listCalls(w, func() { anna.Get(sorted) }), 2)
	w.Sim.With(func(c *sim.Cloud) { c.VM("batch-01").RAM = 1 << 20 })
	expect.Equal(t, "calls for another page, order and format", listCalls(w, func() {
		expect.Contains(t, "the page", anna.Get("/user/vms?sort=name&page=2").Expect(http.StatusOK).Text(),
			"As of", "Refresh")
		anna.Get("/user/vms?sort=ram&format=csv").Expect(http.StatusOK)
		expect.Lacks(t, "the kept list", fmt.Sprint(anna.Names(sorted)), "batch-01")
	}), 0)
	expect.Lacks(t, "another user's list", fmt.Sprint(marat.Names(userAPI+"/vms?sort=name&size=1000")), "batch-01")

	expect.Equal(t, "where Refresh leads", anna.Get("/user/vms?sort=-ram&refresh=true").At.RawQuery, "sort=-ram")
	expect.Equal(t, "after Refresh", anna.Names(sorted), []string{"batch-01"})
	anna.Run(userAPI+w.VMPath("batch-01")+"/rename", `{"name": "largest"}`)
	expect.Equal(t, "after her own job", anna.Names(sorted), []string{"largest"})
}

func TestKeptListsShareOneLimit(t *testing.T) {
	w := harness.NewWorld(t, harness.WithVMs(400), harness.WithConfig(func(c *app.Config) { c.ListMemory = 1 << 20 }))
	olga := w.As(sim.Admin)
	read := func(text string) int {
		return listCalls(w, func() { olga.Get(adminAPI + "/vms?sort=ram&q=" + text).Expect(http.StatusOK) })
	}
	expect.Equal(t, "a list, twice", []int{read(""), read("")}, []int{1, 0})
	for _, letter := range "-aeiort" {
		read(string(letter))
	}
	expect.Equal(t, "the latest, and the oldest", []int{read("t"), read("")}, []int{0, 1})
}

// A pageGate keeps the second page of every list of VMs waiting, and so keeps long reads in flight.
type pageGate struct {
	arrived atomic.Int32
	pass    chan struct{}
	open    func()
}

// gatedWorld has lists of several pages, of which only one fits in memory if it is tight.
func gatedWorld(t *testing.T, tight bool) (*harness.World, *pageGate) {
	gate := &pageGate{pass: make(chan struct{})}
	gate.open = sync.OnceFunc(func() { close(gate.pass) })
	proxy := func(controller http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body) // the simulator refuses a short one
			r.Body = io.NopCloser(bytes.NewReader(body))
			params, _ := url.ParseQuery(string(body))
			if strings.HasSuffix(r.URL.Path, "compute/list") && params.Get("page") == "2" {
				gate.arrived.Add(1)
				<-gate.pass
			}
			controller.ServeHTTP(w, r)
		})
	}
	w := harness.NewWorld(t, harness.WithVMs(2500), func(s *harness.Setup) { s.Proxy = proxy },
		harness.WithConfig(func(c *app.Config) {
			c.Controller.ReadTimeout = 2 * expect.Patience
			if tight {
				c.ListMemory = 1 << 20
			}
		}))
	t.Cleanup(gate.open)
	return w, gate
}

func (g *pageGate) await(t *testing.T, reads int32) {
	t.Helper()
	expect.Eventually(t, fmt.Sprint(reads, " reads to reach their second page"),
		func() bool { return g.arrived.Load() >= reads })
}

// getLater sends a request now. Its status comes on the channel, or 0 if there is none.
func getLater(p *harness.Person, ctx context.Context, path string) <-chan int {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, p.URL+path, nil)
	expect.NoError(p.T, err)
	req.Header = p.Header.Clone()
	status := make(chan int, 1)
	go func() {
		defer close(status)
		if resp, err := p.Client.Do(req); err == nil {
			defer resp.Body.Close()
			status <- resp.StatusCode
		}
	}()
	return status
}

func allSucceed(t *testing.T, statuses ...<-chan int) {
	t.Helper()
	for _, status := range statuses {
		expect.Equal(t, "the status", <-status, http.StatusOK)
	}
}

func TestRequestsForTheSameListShareOneRead(t *testing.T) {
	w, gate := gatedWorld(t, false)
	olga := w.As(sim.Admin)
	var tabs []<-chan int
	for _, params := range []string{"sort=ram", "sort=-ram", "sort=name&page=2", "sort=id&format=csv"} {
		tabs = append(tabs, getLater(olga, t.Context(), adminAPI+"/vms?"+params))
	}
	gate.await(t, 1)
	olga.Get(adminAPI + "/recycle-bin").Expect(http.StatusOK)
	gate.open()
	allSucceed(t, tabs...)
	expect.Equal(t, "calls", len(w.Sim.Calls("compute/list")), 3)
}

func TestAReadFromBeforeAJobOrARefreshIsNotShared(t *testing.T) {
	w, gate := gatedWorld(t, false)
	olga, sorted := w.As(sim.Admin), adminAPI+"/vms?sort=ram"
	first := getLater(olga, t.Context(), sorted)
	gate.await(t, 1)
	olga.Run(adminAPI+w.VMPath("web-01")+"/reboot", "{}")
	afterJob := getLater(olga, t.Context(), sorted)
	gate.await(t, 2)
	refreshed := getLater(olga, t.Context(), sorted+"&refresh=true")
	gate.await(t, 3)
	gate.open()
	allSucceed(t, first, afterJob, refreshed)
}

func TestLongListsQueueWhileShortOnesPass(t *testing.T) {
	w, gate := gatedWorld(t, true)
	olga, marat := w.As(sim.Admin), w.As(sim.Neighbour)
	var sorts []<-chan int
	for _, text := range []string{"c", "ca", "cal", "calc"} {
		sorts = append(sorts, getLater(olga, t.Context(), adminAPI+"/vms?sort=ram&q="+text))
	}
	ctx, leave := context.WithCancel(t.Context())
	defer leave()
	gate.await(t, 1)
	getLater(olga, ctx, "/admin/vms?sort=ram")
	expect.Eventually(t, "each list's first page", func() bool { return len(w.Sim.Calls("compute/list")) >= 5 })

	marat.Get("/user/vms?sort=ram").Expect(http.StatusOK)
	marat.Get("/user/recycle-bin").Expect(http.StatusOK)
	expect.Contains(t, "her own bin", olga.Get("/admin/recycle-bin").Text(), "old-web")
	expect.Equal(t, "long reads in flight", gate.arrived.Load(), 1)

	leave()
	expect.Eventually(t, "the request that was left to end",
		func() bool { return strings.Contains(w.Logs.String(), "path=/admin/vms ") })
	gate.open()
	allSucceed(t, sorts...)
	expect.Equal(t, "long reads in all", gate.arrived.Load(), 4)
}

func TestAListPastTheLimitAsksForANarrowerFilter(t *testing.T) {
	w := harness.NewWorld(t)
	w.Sim.Inject(sim.Fault{Path: "compute/list", Status: http.StatusOK,
		Body: `{"data": [{"id": 1}], "entryCount": 100001}`})
	expect.Contains(t, "the page", w.As(sim.Admin).Get("/admin/vms?sort=ram").Expect(http.StatusUnprocessableEntity).
		Text(), "at most 100000, so narrow it")
}

func TestFiltersAndExport(t *testing.T) {
	harness.InModes(t, "", func(t *testing.T, s harness.Session) {
		s.Sim.With(func(c *sim.Cloud) {
			for i, name := range []string{"web-01", "web-02", "web-03", "db-01"} {
				vm := c.VM(name)
				vm.Name, vm.RAM, vm.Tags = []string{"=1+1", "+Сервер", "-x", "@y"}[i], []int{10240, 512, 2048, 1024}[i],
					map[string]string{"Patch": "Ночью"}
			}
			c.VM("batch-01").Tags = map[string]string{"patch": "never"}
		})
		list := "/" + s.Mode + "/vms?account=Northwind-Retail&group=production&tag="
		expect.Equal(t, "by key", len(s.Names("/api/v1"+list+"PATCH")), 5)
		rows, err := csv.NewReader(strings.NewReader(
			s.Get(list + url.QueryEscape(" patch = ночью") + "&sort=ram&size=1&format=csv").Body)).ReadAll()
		expect.NoError(t, err)
		var got []string
		for _, row := range rows {
			got = append(got, row[0]+" "+row[slices.Index(rows[0], "Memory (MB)")])
		}
		expect.Equal(t, "the CSV", got,
			[]string{"\ufeffName Memory (MB)", "'+Сервер 512", "'@y 1024", "'-x 2048", "'=1+1 10240"})
	})
}

func TestTheChoiceOfColumnsIsRemembered(t *testing.T) {
	w := harness.NewWorld(t)
	anna := w.SignedIn(sim.Tenant)
	anna.Get("/user/vms").Submit("#columns", url.Values{"column": {"ram"}})
	headings := func(path string) []string {
		return anna.Get(path).Find("th a").Map(func(_ int, th *goquery.Selection) string { return th.Text() })
	}
	expect.Equal(t, "columns", headings("/user/vms?q=web"), []string{"Name", "Memory"})
	expect.Equal(t, "cells in a row, with its box and menu", anna.Get("/user/vms").Find("tbody tr").First().
		Children().Length(), 4)
	expect.Contains(t, "another kind's", fmt.Sprint(headings("/user/clusters")), "State")
}

func TestColumnsThatOnlyOneModeHasKeepTheirChoice(t *testing.T) {
	olga := harness.NewWorld(t).SignedIn(sim.Admin)
	olga.Get("/admin/vms").Submit("#columns", url.Values{"column": {"ram"}})
	olga.Get("/user/vms").Submit("#columns", url.Values{"column": {"ram", "cpu"}})
	expect.Equal(t, "an admin's columns", olga.Get("/admin/vms").Find("th a").Text(), "NamevCPUsMemory")
}

func TestASortWithoutClusterNodesReadsEachPageOnce(t *testing.T) {
	w := harness.NewWorld(t, harness.WithVMs(2500))
	olga := w.As(sim.Admin)
	paged := harness.Decode[harness.List[harness.Item]](olga.Get(adminAPI + "/vms?nodes=hide&size=1000&page=3").
		Expect(http.StatusOK))
	earlier := len(w.Sim.Calls("compute/list"))
	sorted := harness.Decode[harness.List[harness.Item]](olga.Get(adminAPI + "/vms?nodes=hide&sort=name").
		Expect(http.StatusOK))
	expect.Equal(t, "the total", sorted.Total, paged.Total)
	var sizes []string
	for _, call := range w.Sim.Calls("compute/list")[earlier:] {
		sizes = append(sizes, call.Params.Get("size"))
	}
	expect.Equal(t, "rows asked for", sizes, []string{"1000", "1000", "1000"})
}
