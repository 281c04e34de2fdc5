package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/PuerkitoBio/goquery"

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
	"decort-console/internal/sim"
)

const aMaster = "s1102-g1203-c1"

func firstLine(file harness.Reply) string {
	line, _, _ := strings.Cut(strings.TrimPrefix(file.Expect(http.StatusOK).Body, "\ufeff"), "\n")
	return strings.TrimSpace(line)
}

func TestManagedVMsFoldUnderWhatManagesThem(t *testing.T) {
	harness.InModes(t, "", func(t *testing.T, s harness.Session) {
		list, cluster := "/"+s.Mode+"/vms", s.Path("clusters/shop-prod")
		s.Sim.With(func(c *sim.Cloud) { c.VM(aMaster).TechStatus = "DOWN" })
		before := len(s.Sim.Calls("k8s/list"))
		release := s.Hold("compute/list", false)
		status := getLater(s.Person, t.Context(), list)
		expect.Eventually(t, "clusters to be read beside the VMs",
			func() bool { return len(s.Sim.Calls("k8s/list")) > before })
		release()
		allSucceed(t, status)

		page := s.Get(list)
		fold := page.Find(".fold:has(a[href='" + cluster + "'])")
		nodes := fold.Find("tr[id^=row-]")
		expect.Equal(t, "its rows", nodes.Length(), len(s.Names("/api/v1"+list+"?q=s1102-")))
		expect.Contains(t, "its first line", fold.Find("tr").First().Text(), "shop-prod", "Kubernetes cluster", "Down: 1",
			fmt.Sprint("Running: ", nodes.Length()-1), "production")
		expect.Contains(t, "a service's fold", page.Find(".fold tr:first-child").Text(),
			map[string]string{"user": "docflow", "admin": "Service #"}[s.Mode])
		for query, folds := range map[string]bool{"?sort=-name": true, "?sort=-ram&size=200": false, "?q=s1102": false} {
			row := s.Get(list + query).Find("#row-" + fmt.Sprint(s.VM(aMaster).ID))
			expect.Equal(t, "folded, and naming its cluster, in "+query,
				[]bool{row.Parent().Is(".fold"), row.Find("a[href='"+cluster+"']").Length() == 1}, []bool{folds, !folds})
		}
		expect.Equal(t, "reads of clusters", len(s.Sim.Calls("k8s/list"))-before+len(s.Sim.Calls("k8s/get")), 1)
		expect.Lacks(t, "the file and the JSON", s.Get(list+"?format=csv").Body+s.Get("/api/v1"+list).Body, "shop-prod")

		s.Run("/api/v1"+s.Path("vms/web-01/reboot"), "{}")
		s.Sim.Inject(sim.Fault{Path: "k8s/list", Status: http.StatusInternalServerError})
		s.Sim.Inject(sim.Fault{Path: "bservice/list", Status: http.StatusInternalServerError})
		expect.Contains(t, "with no names", s.Get(list).Expect(http.StatusOK).Find(".fold").Text(), "Service #1102",
			"Its name could not be read.", aMaster)
	})
}

func TestBrowserAFoldStaysOpenAndIsTickedAsOne(t *testing.T) {
	w := harness.NewWorld(t)
	b := w.InBrowser(sim.Tenant)
	b.Visit("/user/vms")
	master := fmt.Sprintf("row(%q)", aMaster)
	b.Until(`row("web-01") && !` + master)
	b.ClickOn(`document.querySelector("#fold-1102 [data-ticks]")`)
	seeTicked(b, fmt.Sprint(len(w.As(sim.Tenant).Names(userAPI+"/vms?q=s1102-"))))
	b.Click("Parts of shop-prod")
	b.Until(master + `?.querySelector(":checked")`)
	tick(b, aMaster)
	b.Until(`document.querySelector("#fold-1102 [data-ticks]").indeterminate`)

	w.Sim.With(func(c *sim.Cloud) { c.VM(aMaster).TechStatus, c.VM("web-01").Status = "DOWN", "DELETED" })
	b.Until(`refreshContent()`)
	b.Until(master + `?.innerText.includes("Down") && !row("web-01")`)
	b.Click(aMaster)
	b.Until(`!document.querySelector("#rows")`)
	goBack(b)
	b.Until(master)
	b.Click("Untick all")
	b.Until(`!shown("#bulk, :checked:not(option)").length`)
}

func TestAccountsAndGroupsShowHowFullTheyAre(t *testing.T) {
	harness.InModes(t, "", func(t *testing.T, s harness.Session) {
		for _, c := range []struct{ kind, name, file string }{
			{"accounts", "northwind-retail", map[string]string{
				"user": "Name,State,Administrators,vCPUs,Memory (MB),Disks (MB),ID",
				"admin": "Name,State,Administrators,vCPUs,vCPU quota,Memory (MB),Memory quota (MB)," +
					"Disks (MB),Disk quota (MB),Fullest,ID"}[s.Mode]},
			{"resource-groups", "staging",
				"Name,State,VMs,vCPU quota,Memory quota,Disk quota,Account,Created,ID"},
		} {
			list := "/" + s.Mode + "/" + c.kind
			gauges := func(page harness.Reply) *goquery.Selection {
				return page.Find("tr:has(a:matchesOwn(^" + c.name + "$)) .gauged")
			}
			used := strings.Fields(gauges(s.Get(list)).First().Text())[0]
			s.As(sim.Admin).Run(adminAPI+strings.TrimPrefix(s.Path(c.kind+"/"+c.name), "/"+s.Mode)+"/quota",
				`{"cpu": "`+used+`"}`)
			sorted := s.Get(s.Get(list).Find("th a:contains(Fullest)").AttrOr("href", ""))
			expect.Contains(t, "the fullest of "+c.kind, sorted.Find("tbody tr").First().Text(), c.name)
			expect.Equal(t, "its gauges near the limit",
				gauges(sorted).Filter(".caution:contains('100%')").Map(func(_ int, gauge *goquery.Selection) string {
					return gauge.Children().First().Text()
				}), []string{used + " / " + used, "vCPUs"})
			expect.Equal(t, "the fullest in vCPUs", s.Names("/api/v1" + list + "?sort=-cpu_share")[0], c.name)
			unitless := strings.NewReplacer("quota (MB)", "quota")
			expect.Equal(t, "the file's columns", unitless.Replace(firstLine(s.Get(list+"?format=csv"))),
				unitless.Replace(c.file))
		}
		expect.Lacks(t, "a group's JSON", s.Get("/api/v1/"+s.Mode+"/resource-groups").Body, `"use"`, `"Use"`)
		s.Sim.Inject(sim.Fault{Path: "rg/listResourceConsumption", Status: http.StatusInternalServerError})
		expect.Contains(t, "with no sums", rowOf(s.Get("/"+s.Mode+"/resource-groups"), "staging"), "use unknown")
		if s.Mode == "user" { // whose list of accounts has no limits
			s.Sim.Inject(sim.Fault{Path: "account/get", Status: http.StatusInternalServerError})
			expect.Contains(t, "with no limits", rowOf(s.Get("/user/accounts"), "northwind-retail"), "limit unknown")
		}
	})
}

func TestAListMarksWhatIsProtectedWithNoMoreCalls(t *testing.T) {
	harness.InModes(t, "", func(t *testing.T, s harness.Session) {
		for _, path := range []string{"vms/db-01", "resource-groups/staging", "clusters/shop-prod"} {
			s.Run("/api/v1"+s.Path(path+"/protect"), `{"reason": "In use"}`)
		}
		list := "/" + s.Mode + "/vms"
		s.Get(list)
		before := len(s.Sim.Calls(""))
		page := s.Get(list)
		expect.Equal(t, "calls", len(s.Sim.Calls(""))-before, 1)
		why := func(page harness.Reply, name string) string {
			return page.Find("tr:has(a:matchesOwn(^"+name+"$)) .badge:contains(Protected)").AttrOr("title", "")
		}
		expect.Equal(t, "the badges", []string{why(page, "db-01"), why(page, "stage-app"), why(page, aMaster),
			why(page, "web-01"), why(s.Get("/"+s.Mode+"/disks"), "db-01-data"),
			why(s.Get("/"+s.Mode+"/search?q=db-"), "db-01")},
			[]string{"Protected: In use", "Protected with staging: In use", "Protected with shop-prod: In use", "",
				"Protected with db-01: In use", "Protected: In use"})
		expect.Lacks(t, "the file", s.Get(list+"?format=csv").Body, "Protected")
	})
}
