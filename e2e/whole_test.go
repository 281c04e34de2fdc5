package e2e

import (
	"encoding/csv"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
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
