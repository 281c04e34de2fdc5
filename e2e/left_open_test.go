package e2e

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
	"decort-console/internal/sim"
)

func TestAButtonThatSaysScheduleNeverActsAtOnce(t *testing.T) {
	w := harness.NewWorld(t)
	anna := w.SignedIn(sim.Tenant)
	shown := anna.Get("/user" + w.VMPath("web-01") + "/stop?_later=true")
	unticked := shown.Submit("#form", url.Values{"_later": {"false"}})
	expect.Equal(t, "the button now", unticked.Find("#form footer .primary").Text(), "Stop")
	expect.Equal(t, "jobs", anna.Names("/api/v1/jobs"), nil)

	later := anna.Submit(userAPI+w.VMPath("web-01")+"/stop", runAt(time.Hour))
	again := anna.Get("/jobs/"+later.ID).Find("a[href*='/stop?']").AttrOr("href", "missing")
	expect.Equal(t, "the button of its form", anna.Get(again).Find("#form footer .primary").Text(), "Schedule")
}

func TestBrowserAPageLeftOpenDoesNotActForTheNextUser(t *testing.T) {
	w := harness.NewWorld(t)
	b := w.InBrowser(sim.Admin)
	b.Visit("/admin" + w.VMPath("web-01") + "/stop")
	other := b.NewTab("/login")
	other.SignIn(sim.Tenant)
	other.See("Overview")
	b.Click("Stop")
	b.See("Someone else has signed in")
	expect.Equal(t, "writes", w.Writes(), nil)
	w.SignedIn(sim.Tenant).PostForm(savedPage, url.Values{"_user": {"dmitry%40decs3o"}, "remove": {"x"}}).
		Expect(http.StatusPreconditionFailed)
}

func TestBrowserAPageLeftOpenDoesNotSearchAsTheNextUser(t *testing.T) {
	b := harness.NewWorld(t).InBrowser(sim.Tenant)
	b.Visit("/user/vms/new")
	other := b.NewTab("/login")
	other.SignIn(sim.Admin)
	other.See("Overview")
	b.Search("web")
	b.See("Someone else has signed in")
	b.Until(`!document.querySelector("#palette-options a")`)
}

func TestBrowserSlowRepliesAndBackLoseNoInput(t *testing.T) {
	w := harness.NewWorld(t)
	b := w.InBrowser(sim.Tenant)
	b.Visit("/user/vms/new?group=production")
	release := w.Hold("sizes/list", false)
	b.ClickOn(`document.querySelector("[value='add:data_disks']")`)
	b.Until(`control("4 vCPU · 8 GB").click() ?? true`)
	release()
	b.Until(`field("Size") && field("vCPUs").value === "4" && !form.dataset.sending`)

	b.Visit("/user" + w.VMPath("web-01"))
	b.Click("Actions")
	b.Click("Resize")
	b.Fill("Memory", "5 GB")
	goBack(b)
	b.Until(`!document.querySelector("dialog[open]") && (history.forward() ?? true)`)
	b.Until(`field("Memory")?.value === "5 GB"`)

	b.Visit("/user/vms")
	b.Until(`((s) => (s.value = s.options[2].value) && s.dispatchEvent(new Event("change", {bubbles: true})))(
		document.querySelector("[name=state]"))`)
	b.Until(`location.search.includes("state=")`)
	goBack(b)
	b.Until(`!location.search && !document.querySelector("[name=state]").value`)

	b.Visit("/user/vms/new")
	b.Fill("Cloud-init", "a: old")
	b.Until(`form.dataset.sealed && !form.dataset.sending && (field("Cloud-init").value = "a: new")`)
	b.Do(chromedp.Reload())
	b.See("is not filled in again")
	b.Until(`!field("Cloud-init").value`)
}

func TestAccessOutlivesALookAtAnotherCardAndAnEditElsewhere(t *testing.T) {
	w := harness.NewWorld(t)
	anna := w.SignedIn(sim.Tenant)
	saveText(anna, "ssh_key", "", harness.PublicKey).Expect(http.StatusCreated)
	id := savedID(saveText(anna, "cloud_init", "base", "a: 1"))
	refresh := func(page harness.Reply, changes url.Values) harness.Reply {
		return page.Submit("#form", harness.Plus(changes, url.Values{"_op": {"refresh"}}))
	}
	open := anna.Get("/user/vms/new?name=app-01&group=production&image=Debian+12")
	typed := refresh(open, url.Values{"saved_keys": {""}, "cloud_init": {"b: 2"}})
	back := pressCard(pressCard(typed, "An empty disk"), "Debian 12").Values("#form")
	expect.Equal(t, "keys and cloud-init", fmt.Sprint(back["saved_keys"], back["cloud_init"]), "[] [b: 2]")

	chosen := refresh(open, url.Values{"saved_cloud_init": {id}})
	anna.Post(savedAPI+"/"+id+"/delete", "").Expect(http.StatusNoContent)
	twice := refresh(refresh(chosen, nil), nil)
	expect.Contains(t, "what was removed", twice.Submit("#form", nil).Text(), "no longer there")
	expect.Equal(t, "writes", w.Writes(), nil)
}

func TestSeveralVMsShowTheirDisksAndHaveUsableNames(t *testing.T) {
	w := harness.NewWorld(t)
	anna := w.As(sim.Tenant)
	changes, _, _ := anna.BulkPreview(userAPI+"/vms", newVM(`, "count": 2, "data_disks": [{"size": 7}]`))
	expect.Contains(t, "the preview", changes, "app-02-data-1 (Size: 7 GB)")
	long := strings.Replace(newVM(`, "count": 2`), "app-01", strings.Repeat("a", 127), 1)
	expect.Contains(t, "a long name", anna.Post(userAPI+"/vms", long).Expect(http.StatusUnprocessableEntity).Body,
		"With its number")
}

func TestEnterOpensNoneOfSeveralNamesakes(t *testing.T) {
	anna := harness.NewWorld(t).SignedIn(sim.Tenant)
	expect.Equal(t, "the page", anna.Get("/user/search?open&q=bootdisk").At.Path, "/user/search")
	expect.Contains(t, "the search box", anna.With("X-Fragment", "palette").Get("/user/search?q=bootdisk").Body,
		"web-01")
	expect.Equal(t, "a filter with no script",
		anna.Get("/user/vms").Find(".filters [role=combobox][name=group]").Length(), 1)
}

func TestBrowserALateReplyDoesNotReplaceThePanelOpenedAfterIt(t *testing.T) {
	w := harness.NewWorld(t)
	b := w.InBrowser(sim.Tenant)
	b.Visit("/user" + w.VMPath("web-01"))
	release := w.Hold("sizes/list", false)
	b.Until(`(window.slow = openPanel(location.pathname + "/resize").then(() => (window.answered = true)))`)
	b.Click("Actions")
	b.Click("Clone")
	b.Until(`location.pathname.endsWith("/clone")`)
	b.Until(`!window.answered`)
	release()
	b.Until(`window.answered && location.pathname.endsWith("/clone") && form.action.endsWith("/clone")`)
}
