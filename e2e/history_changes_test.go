package e2e

import (
	"fmt"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"
	"testing"
	"time"

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
	"decort-console/internal/sim"
)

type changeJSON struct{ Kind, Name, By, Job, Text, Source string }

func changesFor(p *harness.Person, path string) []changeJSON {
	return harness.Decode[harness.List[changeJSON]](p.Get(path).Expect(http.StatusOK)).Items
}

// news makes a pass, and gives the sentences that it has added, in alphabetical order.
func (m remembering) news() (sentences []string) {
	m.World.T.Helper()
	read := func() (all []string) {
		for _, c := range changesFor(m.olga, adminAPI+"/changes?size=1000") {
			all = append(all, c.Text)
		}
		return all
	}
	before := read()
	m.pass()
	sentences = read()
	for _, old := range before {
		i := slices.Index(sentences, old)
		sentences = slices.Delete(sentences, i, i+1)
	}
	slices.Sort(sentences)
	return append([]string(nil), sentences...)
}

func (m remembering) outside(method, vm, params string) {
	m.World.T.Helper()
	values, err := url.ParseQuery(fmt.Sprint(params, "&computeId=", m.VM(vm).ID))
	expect.NoError(m.World.T, err)
	expect.Equal(m.World.T, method, m.Directly("compute/"+method, values).Code, http.StatusOK)
}

func TestTheTimelineTellsWhoChangedWhat(t *testing.T) {
	m := newRemembering(t, passingEvery(time.Hour))
	expect.Equal(t, "with nothing changed", m.news(), nil)

	m.outside("resize", "web-01", "cpu=8")
	expect.Equal(t, "past the console", m.news(), []string{"web-01: vCPUs 2 → 8, by anna@decs3o, outside the console"})

	resized := m.Act("vms/web-01/resize", `{"cpu": 2}`)
	m.outside("tagAdd", "web-01", "key=owner&value=shop")
	expect.Equal(t, "a job, and a change beside it", m.news(), []string{
		"web-01: tag owner added (shop), by anna@decs3o, outside the console",
		"web-01: vCPUs 8 → 2, by anna@decs3o, in the console"})
	own := changesFor(m.Person, userAPI+"/changes?kind=vms&q=WEB-01&person=Anna")
	expect.Equal(t, "their jobs", []string{own[0].Job, own[1].Job, own[2].Job}, []string{"", resized.ID, ""})
	expect.Equal(t, "the job for a reader", changesFor(m.As(sim.Reader), userAPI+"/changes")[1].Job, "")

	m.olga.Run(adminAPI+m.VMPath("web-01")+"/resize", `{"cpu": 4}`)
	m.outside("resize", "web-01", "cpu=6")
	expect.Equal(t, "two people on one value", m.news(), []string{"web-01: vCPUs 2 → 6, partly outside the console"})

	m.Sim.With(func(c *sim.Cloud) { c.VM("web-01").Name = "=web" })
	expect.Equal(t, "with no audit entry", m.news(), []string{"=web: name web-01 → =web, outside the console"})
	expect.Contains(t, "a filter that finds none", m.Get("/user/changes?q=nosuch").Find(".blank").Text(),
		"Nothing matches.", "Clear the filters")
	expect.Contains(t, "the export", m.Get("/user/changes?format=csv").Body, ",'=web,name,web-01,'=web,,outside,")
	expect.Equal(t, "tomorrow's", len(changesFor(m.Person,
		userAPI+"/changes?from="+time.Now().UTC().AddDate(0, 0, 1).Format(time.DateOnly))), 0)
}

func TestTheTimelineCoversEachKindAndCreditsJobsWithWhatTheyCause(t *testing.T) {
	m := newRemembering(t, passingEvery(time.Hour))
	admin := m.World.Session(m.olga, "admin")
	for _, step := range []struct {
		by          harness.Session
		path, input string
		want        string
	}{
		{m.Session, "vms/new/create", newVMIn("production", "web-04"), "web-04: appeared"},
		{m.Session, "vms/web-04/add-disk", `{"name": "logs", "size": 10}`, "logs: appeared"},
		{m.Session, "disks/logs/grow", `{"size": 20}`, "logs: size 10 GB → 20 GB"},
		{m.Session, "vms/web-04/delete", `{}`, "web-04: status active → in the recycle bin"},
		{m.Session, "vms/ad-01/delete", `{}`, "ad-01: power running → stopped, status active"},
		{m.Session, "vms/web-01/add-forward", `{"public_ports": "8022", "local_port": 22}`, "NAT rule tcp 8022 added"},
		{m.Session, "vms/web-02/delete", `{"permanently": true, "confirm": "web-02"}`, "web-02: is gone for good"},
		{m.Session, "vms/web-01/edit", `{"name": "web-1", "description": "Front", "ram": "8 GB", "boot_disk": "90 GB"}`,
			"description"},
		{m.Session, "vms/web-1/tag", `{"tags": "role=edge, тег=1"}`, "tag тег added"},
		{m.Session, "vms/web-1/snapshot", `{"label": "before.1"}`, "snapshot before.1 added"},
		{m.Session, "vms/web-1/add-forward", `{"public_ports": "9000-9010"}`, "NAT rule tcp 9000-9010 added"},
		{m.Session, "vins/prod-net/add-route", `{"destination": "10.9.0.0/16", "gateway": "` +
			m.VM("web-03").NICs[0].IP.String() + `"}`, "route to 10.9.0.0/16 added"},
		{m.Session, "disks/spare-data/rename", `{"name": "spare"}`, "name spare-data → spare"},
		{m.Session, "clusters/shop-prod/edit", `{"description": "Shop"}`, "→ Shop"},
		{m.Session, "load-balancers/shop-web/edit-server", `{"backend": "web", "server": "web-01", "weight": 7}`,
			"weight of web/web-01 100 → 7"},
		{m.Session, "load-balancers/shop-web/remove-servers", `{"backend": "web", "servers": "web-01"}`,
			"server web/web-01 removed"},
		{m.Session, "resource-groups/staging/quota", `{"cpu": "unlimited", "ram": "200 GB", "disk": "3000 GB"}`,
			"memory quota"},
		{m.Session, "load-balancers/shop-web/stop", `{}`, "shop-web: power running → stopped"},
		{m.Session, "clusters/shop-prod/stop", `{}`, "shop-prod: power running → stopped"},
		{m.Session, "resource-groups/staging/grant-access", `{"users": [{"user": "marat@decs3o", "right": "read"}]}`,
			"staging: right of marat@decs3o added (read)"},
		{admin, "accounts/northwind-retail/quota", `{"cpu": 300}`, "vCPU quota 256 → 300"},
		{m.Session, "resource-groups/staging/delete", `{"with_contents": true, "confirm": "staging"}`,
			"stage-app: power running → stopped, status active → in the recycle bin"},
	} {
		step.by.Act(step.path, step.input)
		news := strings.Join(m.news(), "\n")
		expect.Contains(t, step.path, news, step.want, "in the console")
		expect.Lacks(t, step.path, news, "outside")
	}
}

func TestAJobIsCreditedOnlyWithWhatItSet(t *testing.T) {
	m := newRemembering(t, passingEvery(time.Hour))
	olga := m.World.Session(m.olga, "admin")
	olga.Act("vms/web-02/resize", `{"cpu": 4}`)
	m.outside("resize", "web-02", "ram=8192")
	olga.Act("vms/web-03/add-forward", `{"public_ports": "2401"}`)
	m.outside("pfwAdd", "db-01", "proto=tcp&publicPortStart=5432&localBasePort=5432")
	m.Act("load-balancers/shop-web/edit-server", `{"backend": "web", "server": "web-01", "weight": 7}`)
	m.Directly("lb/backendServerDelete", url.Values{"lbId": {path.Base(m.Path("load-balancers/shop-web"))},
		"backendName": {"web"}, "serverName": {"web-02"}})
	m.Act("disks/spare-data/rename", `{"name": "mine"}`)
	m.Directly("disks/rename", url.Values{"diskId": {path.Base(m.Path("disks/mine"))}, "name": {"theirs"}})
	const inside, outside = ", by anna@decs3o, in the console", ", by anna@decs3o, outside the console"
	const olgas = ", by olga@decs3o, in the console"
	expect.Equal(t, "the timeline", m.news(), []string{
		"prod-net: NAT rule tcp 2401 added (" + m.VM("web-03").NICs[0].IP.String() + ":2401)" + olgas,
		"prod-net: NAT rule tcp 5432 added (" + m.VM("db-01").NICs[0].IP.String() + ":5432)" + outside,
		"shop-web: server web/web-02 removed (" + m.VM("web-02").NICs[0].IP.String() +
			":8080), weight of web/web-02 removed (100), outside the console",
		"shop-web: weight of web/web-01 100 → 7" + inside,
		"theirs: name spare-data → theirs, partly outside the console",
		"web-02: memory 4 GB → 8 GB" + outside,
		"web-02: vCPUs 2 → 4" + olgas,
	})
}

func TestAChangeShowsWhereverItMatters(t *testing.T) {
	m := newRemembering(t, passingEvery(time.Hour))
	production := m.VM("web-03").Group.ID
	m.Act("vms/db-01/resize", `{"boot_disk": "200 GB"}`)
	m.Act("resource-groups/staging/quota", `{"cpu": 50, "ram": "100 GB", "disk": "2000 GB"}`)
	m.Act("vms/batch-01/move", `{"group": "staging"}`)
	m.pass()
	expect.Contains(t, "the VM's", m.Get(fmt.Sprint(userAPI, "/changes?resource=vms/", m.VM("db-01").ID)).Body, "200 GB")
	expect.Contains(t, "the group that a VM has left", m.Get(fmt.Sprint(userAPI, "/changes?group=", production)).Body,
		"resource group production → staging")
	for _, query := range []string{"usage?to=9999-12-31", "bills?month=9999-12", "changes?from=2026-12-30&to=2026-12-29"} {
		m.Get(userAPI + "/" + query).Expect(http.StatusUnprocessableEntity)
	}
}

func TestAJobThatSpansAPassShowsOnce(t *testing.T) {
	m := newRemembering(t, passingEvery(time.Hour))
	release := m.Hold("compute/start", false)
	j := m.Submit("/api/v1"+m.Path("vms/web-01/resize"), `{"cpu": 1}`)
	expect.Eventually(t, "the resize", func() bool { return m.VM("web-01").CPU == 1 })
	expect.Equal(t, "half-way", m.news(), nil)
	release()
	m.Await(j.ID, "succeeded")
	expect.Equal(t, "at its end", m.news(), []string{"web-01: vCPUs 2 → 1, by anna@decs3o, in the console"})
}

func TestAListThatIsNotWholeIsNoDeletion(t *testing.T) {
	m := newRemembering(t, passingEvery(time.Hour))
	for _, fault := range []sim.Fault{
		{Path: "compute/list", Status: http.StatusOK, Body: "[]"},
		{Path: "disks/list", Status: http.StatusOK, Body: `{"data": [], "entryCount": 40}`},
		{Path: "vins/natRuleList", Status: http.StatusForbidden},
		{Path: "rg/list", Status: http.StatusBadGateway},
		{Path: "compute/listDeleted", Status: http.StatusOK, Body: "[]"},
	} {
		remove := m.Sim.Inject(fault)
		expect.Equal(t, "while "+fault.Path+" is wrong", m.news(), nil)
		remove()
		expect.Equal(t, "after that", m.news(), nil)
	}
}

func TestATenantSeesHistoryOnlyWhileTheyMayReadTheWholeAccount(t *testing.T) {
	m := newRemembering(t, passingEvery(time.Hour))
	m.Act("resource-groups/staging/grant-access", `{"users": [{"user": "marat@decs3o", "right": "read"}]}`)
	m.outside("tagAdd", "stage-app", "key=plan&value=launch")
	m.pass()
	staging, reader := m.VM("stage-app").Group, m.As(sim.Reader)
	paths := []string{"/changes", "/usage", "/usage?by=group", fmt.Sprint("/changes?group=", staging.ID),
		fmt.Sprint("/usage?group=", staging.ID), fmt.Sprint("/changes?resource=vms/", m.VM("stage-app").ID)}
	for _, path := range paths {
		expect.Contains(t, path, reader.Get(userAPI+path).Body, fmt.Sprintf(`"account_id":%d`, staging.Account.ID))
	}
	m.Act("accounts/northwind-retail/revoke-access", `{"user": "viktor@decs3o"}`)
	for _, other := range []*harness.Person{reader, m.As(sim.Neighbour)} {
		for _, path := range paths {
			seen := other.Get(userAPI+path).Body + other.Get("/user"+path).Body
			expect.Lacks(t, path, seen, "northwind", "stag", "launch")
		}
		for _, path := range []string{"/changes", "/usage", "/bills"} {
			other.Get(fmt.Sprint(userAPI, path, "?account=", staging.Account.ID)).Expect(http.StatusForbidden)
		}
	}
}
