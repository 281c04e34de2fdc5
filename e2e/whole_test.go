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

	"decort-console/internal/app"
	"decort-console/internal/sim"
)

// listCalls counts the calls to compute/list that f causes.
func (w *world) listCalls(f func()) int {
	before := len(w.sim.Calls("compute/list"))
	f()
	return len(w.sim.Calls("compute/list")) - before
}

func TestASortedListIsReadOnceForItsUserAlone(t *testing.T) {
	w := newWorld(t, vms(2100))
	anna, marat, sorted := w.as(sim.Tenant), w.as(sim.Neighbour), userAPI+"/vms?sort=-ram&size=1"
	equal(t, "calls at first", w.listCalls(func() { anna.get(sorted) }), 2)
	w.sim.With(func(c *sim.Cloud) { c.VM("batch-01").RAM = 1 << 20 })
	equal(t, "calls for another page, order and format", w.listCalls(func() {
		contains(t, "the page", anna.get("/user/vms?sort=name&page=2").expect(http.StatusOK).text(), "As of", "Refresh")
		anna.get("/user/vms?format=csv").expect(http.StatusOK)
		lacks(t, "the kept list", fmt.Sprint(anna.names(sorted)), "batch-01")
	}), 0)
	lacks(t, "another user's list", fmt.Sprint(marat.names(userAPI+"/vms?sort=name&size=1000")), "batch-01")

	equal(t, "where Refresh leads", anna.get("/user/vms?sort=-ram&refresh=true").at.RawQuery, "sort=-ram")
	equal(t, "after Refresh", anna.names(sorted), []string{"batch-01"})
	anna.run(userAPI+w.vmPath("batch-01")+"/rename", `{"name": "largest"}`)
	equal(t, "after her own job", anna.names(sorted), []string{"largest"})
}

func TestKeptListsShareOneLimit(t *testing.T) {
	w := newWorld(t, vms(400), console(func(c *app.Config) { c.ListMemory = 1 << 20 }))
	olga := w.as(sim.Admin)
	read := func(text string) int {
		return w.listCalls(func() { olga.get(adminAPI + "/vms?sort=ram&q=" + text).expect(http.StatusOK) })
	}
	equal(t, "a list, twice", []int{read(""), read("")}, []int{1, 0})
	for _, letter := range "-aeiort" {
		read(string(letter))
	}
	equal(t, "the latest, and the oldest", []int{read("t"), read("")}, []int{0, 1})
}

// A pageGate keeps the second page of every list of VMs waiting, and so keeps long reads in flight.
type pageGate struct {
	arrived atomic.Int32
	pass    chan struct{}
	open    func()
}

// gatedWorld has lists of several pages, of which only one fits in memory if it is tight.
func gatedWorld(t *testing.T, tight bool) (*world, *pageGate) {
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
	w := newWorld(t, vms(2500), func(s *setup) { s.proxy = proxy }, console(func(c *app.Config) {
		c.Controller.ReadTimeout = 2 * patience
		if tight {
			c.ListMemory = 1 << 20
		}
	}))
	t.Cleanup(gate.open)
	return w, gate
}

func (g *pageGate) await(t *testing.T, reads int32) {
	t.Helper()
	eventually(t, fmt.Sprint(reads, " reads to reach their second page"), func() bool { return g.arrived.Load() >= reads })
}

// getLater sends a request now. Its status comes on the channel, or 0 if there is none.
func (p *person) getLater(ctx context.Context, path string) <-chan int {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, p.url+path, nil)
	must(p.t, err)
	req.Header = p.header.Clone()
	status := make(chan int, 1)
	go func() {
		defer close(status)
		if resp, err := p.client.Do(req); err == nil {
			defer resp.Body.Close()
			status <- resp.StatusCode
		}
	}()
	return status
}

func allSucceed(t *testing.T, statuses ...<-chan int) {
	t.Helper()
	for _, status := range statuses {
		equal(t, "the status", <-status, http.StatusOK)
	}
}

func TestRequestsForTheSameListShareOneRead(t *testing.T) {
	w, gate := gatedWorld(t, false)
	olga := w.as(sim.Admin)
	var tabs []<-chan int
	for _, params := range []string{"sort=ram", "sort=-ram", "sort=name&page=2", "format=csv"} {
		tabs = append(tabs, olga.getLater(t.Context(), adminAPI+"/vms?"+params))
	}
	gate.await(t, 1)
	olga.get(adminAPI + "/recycle-bin").expect(http.StatusOK)
	gate.open()
	allSucceed(t, tabs...)
	equal(t, "calls", len(w.sim.Calls("compute/list")), 3)
}

func TestAReadFromBeforeAJobOrARefreshIsNotShared(t *testing.T) {
	w, gate := gatedWorld(t, false)
	olga, sorted := w.as(sim.Admin), adminAPI+"/vms?sort=ram"
	first := olga.getLater(t.Context(), sorted)
	gate.await(t, 1)
	olga.run(adminAPI+w.vmPath("web-01")+"/reboot", "{}")
	afterJob := olga.getLater(t.Context(), sorted)
	gate.await(t, 2)
	refreshed := olga.getLater(t.Context(), sorted+"&refresh=true")
	gate.await(t, 3)
	gate.open()
	allSucceed(t, first, afterJob, refreshed)
}

func TestLongListsQueueWhileShortOnesPass(t *testing.T) {
	w, gate := gatedWorld(t, true)
	olga, marat := w.as(sim.Admin), w.as(sim.Neighbour)
	var sorts []<-chan int
	for _, text := range []string{"c", "ca", "cal", "calc"} {
		sorts = append(sorts, olga.getLater(t.Context(), adminAPI+"/vms?sort=ram&q="+text))
	}
	ctx, leave := context.WithCancel(t.Context())
	defer leave()
	gate.await(t, 1)
	olga.getLater(ctx, "/admin/vms?sort=ram")
	eventually(t, "each list's first page", func() bool { return len(w.sim.Calls("compute/list")) >= 5 })

	marat.get("/user/vms?sort=ram").expect(http.StatusOK)
	marat.get("/user/recycle-bin").expect(http.StatusOK)
	contains(t, "her own bin", olga.get("/admin/recycle-bin").text(), "old-web")
	equal(t, "long reads in flight", gate.arrived.Load(), 1)

	leave()
	eventually(t, "the request that was left to end", func() bool { return strings.Contains(w.logs.String(), "path=/admin/vms ") })
	gate.open()
	allSucceed(t, sorts...)
	equal(t, "long reads in all", gate.arrived.Load(), 4)
}

func TestAListPastTheLimitAsksForANarrowerFilter(t *testing.T) {
	w := newWorld(t)
	w.sim.Inject(sim.Fault{Path: "compute/list", Status: http.StatusOK, Body: `{"data": [{"id": 1}], "entryCount": 100001}`})
	contains(t, "the page", w.as(sim.Admin).get("/admin/vms?sort=ram").expect(http.StatusUnprocessableEntity).text(), "at most 100000, so narrow it")
}

func TestFiltersAndExport(t *testing.T) {
	inModes(t, "", func(t *testing.T, s session) {
		s.sim.With(func(c *sim.Cloud) {
			for i, name := range []string{"web-01", "web-02", "web-03", "db-01"} {
				vm := c.VM(name)
				vm.Name, vm.RAM, vm.Tags = []string{"=1+1", "+Сервер", "-x", "@y"}[i], []int{10240, 512, 2048, 1024}[i], map[string]string{"Patch": "Ночью"}
			}
			c.VM("batch-01").Tags = map[string]string{"patch": "never"}
		})
		list := "/" + s.mode + "/vms?account=Northwind-Retail&group=production&tag="
		equal(t, "by key", len(s.names("/api/v1"+list+"PATCH")), 5)
		rows, err := csv.NewReader(strings.NewReader(s.get(list + url.QueryEscape(" patch = ночью") + "&sort=ram&size=1&format=csv").body)).ReadAll()
		must(t, err)
		var got []string
		for _, row := range rows {
			got = append(got, row[0]+" "+row[slices.Index(rows[0], "Memory (MB)")])
		}
		equal(t, "the CSV", got, []string{"\ufeffName Memory (MB)", "'+Сервер 512", "'@y 1024", "'-x 2048", "'=1+1 10240"})
	})
}

func TestTheChoiceOfColumnsIsRemembered(t *testing.T) {
	w := newWorld(t)
	anna := w.signedIn(sim.Tenant)
	anna.get("/user/vms").submit("#columns", url.Values{"column": {"ram"}})
	headings := func(path string) []string {
		return anna.get(path).find("th a").Map(func(_ int, th *goquery.Selection) string { return th.Text() })
	}
	equal(t, "columns", headings("/user/vms?q=web"), []string{"Name", "Memory"})
	equal(t, "cells in a row, with its box and menu", anna.get("/user/vms").find("tbody tr").First().Children().Length(), 4)
	contains(t, "another kind's", fmt.Sprint(headings("/user/clusters")), "State")
}

func TestASortWithoutClusterNodesReadsEachPageOnce(t *testing.T) {
	w := newWorld(t, vms(2500))
	olga := w.as(sim.Admin)
	paged := decode[listOf[item]](olga.get(adminAPI + "/vms?nodes=hide&size=1000&page=3").expect(http.StatusOK))
	earlier := len(w.sim.Calls("compute/list"))
	sorted := decode[listOf[item]](olga.get(adminAPI + "/vms?nodes=hide&sort=name").expect(http.StatusOK))
	equal(t, "the total", sorted.Total, paged.Total)
	var sizes []string
	for _, call := range w.sim.Calls("compute/list")[earlier:] {
		sizes = append(sizes, call.Params.Get("size"))
	}
	equal(t, "rows asked for", sizes, []string{"1000", "1000", "1000"})
}
