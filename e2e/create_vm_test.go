package e2e

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/PuerkitoBio/goquery"
	"github.com/chromedp/chromedp"

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
	"decort-console/internal/decort"
	"decort-console/internal/sim"
)

// cardsOf lists the titles of a row of cards. The chosen one has a star.
func cardsOf(page harness.Reply, name string) []string {
	return page.Find("#cards-" + name + " button").Map(func(_ int, card *goquery.Selection) string {
		title := strings.TrimSpace(card.Contents().First().Text())
		if card.Is("[aria-pressed=true]") {
			return "*" + title
		}
		return title
	})
}

// pressCard presses a card as a browser with no script does.
func pressCard(page harness.Reply, title string) harness.Reply {
	op := page.Find(fmt.Sprintf(".cards button:contains(%q)", title)).AttrOr("value", "missing")
	return page.Submit("#form", url.Values{"_op": {op}}).Expect(http.StatusOK)
}

func TestBrowserCreatesASecondVMFromItsNameAlone(t *testing.T) {
	w := harness.NewWorld(t)
	b := w.InBrowser(sim.Tenant)
	b.Visit("/user/vms/new")
	b.Fill("Name", "app-01")
	b.Pick("Resource group", "production")
	b.Click("Debian 12")
	b.Click("4 vCPU · 8 GB")
	b.Fill("SSH public keys", harness.PublicKey+" laptop")
	b.Click("Save for next time")
	b.Until(`field("laptop")?.checked && !field("SSH public keys").value`)
	b.ClickOn(`document.querySelector("[value='add:data_disks']")`)
	b.Fill("Size", "15")
	b.See("Create the disk app-01-data-1", "1 key")
	b.Create("Create VM")
	b.See("Succeeded")
	first := w.VM("app-01")
	expect.Equal(t, "the first VM", fmt.Sprint(w.SizeOf("app-01"), " ", first.Disks[1].Size), "4 8192 15")

	b.Visit("/user/vms/new")
	b.TypeInto("Name", "app-02")
	b.See("Create app-02 in production", "1 key")
	b.Create("Create VM")
	b.See("Succeeded")
	second := w.VM("app-02")
	expect.Equal(t, "the second VM", second.Image.Name+" "+second.TechStatus, "Debian 12 STARTED")
	expect.Contains(t, "its cloud-init", second.Userdata, harness.PublicKey)
	expect.Equal(t, "drafts left", harness.WaitFor[string](b, `JSON.stringify(Object.keys(sessionStorage).filter(
		(key) => key.startsWith("draft")))`), "[]")
}

func TestBrowserKeepsAFormsInputButNoSecretInTheClear(t *testing.T) {
	w := harness.NewWorld(t)
	b := w.InBrowser(sim.Tenant)
	const cloudInit = "password: " + harness.SecretMark
	isKept := func() {
		t.Helper()
		b.Until(fmt.Sprintf(`!document.querySelector("#form[inert]") && !window.checked &&
			["name", "cloud_init", "ram"].map((name) => form.elements[name].value).join() === %q`,
			"app-01,"+cloudInit+",3g"))
		b.Until(`window.checked = true`)
	}
	b.Visit("/user/vms/new")
	b.Fill("Cloud-init", cloudInit)
	b.Fill("Memory", "3g")
	b.TypeInto("Name", "app-01")
	b.Do(chromedp.Reload())
	isKept()
	expect.Lacks(t, "the browser's storage", harness.WaitFor[string](b, `JSON.stringify(sessionStorage)`),
		harness.SecretMark)

	b.Click("Disks")
	b.Until(`location.pathname.endsWith("/disks") && (history.back() ?? true)`)
	b.Until(`location.pathname.endsWith("/new") && !(window.checked = false)`)
	isKept()

	b.Click("Signed in as anna@decs3o")
	b.Click("Dark")
	b.Click("Русский")
	b.See("Создать ВМ")
	isKept()
	expect.Equal(t, "the theme", harness.WaitFor[string](b, `document.documentElement.dataset.theme`), "dark")

	b.Visit("/user/vms")
	b.Visit("/user/vms/new")
	b.Until(`!form.inert && !form.elements.name.value && form.elements.ram.value === "2 ГБ"`)
	expect.Equal(t, "writes", w.Writes(), nil)
}

func TestSealedInputOpensOnlyInItsOwnFormAndSession(t *testing.T) {
	w := harness.NewWorld(t)
	anna := w.SignedIn(sim.Tenant)
	typed := anna.Get("/user/vms/new").Submit("#form", url.Values{"_op": {"refresh"}, "cloud_init": {"a: secret"}})
	back := url.Values{"_op": {"edit"}, "_sealed": {typed.Find("#form").AttrOr("data-sealed", "")}}
	expect.Equal(t, "in its form", anna.PostForm("/user/vms/new/create", back).Values("#form").Get("cloud_init"),
		"a: secret")
	for what, page := range map[string]harness.Reply{
		"another session": w.SignedIn(sim.Tenant).PostForm("/user/vms/new/create", back),
		"another form":    anna.PostForm("/user/clusters/new/create", back),
	} {
		expect.Lacks(t, what, page.Body, "a: secret")
		expect.Contains(t, what, page.Text(), "is not filled in again")
	}
}

func TestOneClickCreatesOnlyWhatTheSummaryShowed(t *testing.T) {
	w := harness.NewWorld(t)
	anna := w.SignedIn(sim.Tenant)
	shown := anna.Get("/user/vms/new?name=app-01&group=production&image=Debian+12")
	confirmation := shown.Submit("#form", url.Values{"cpu": {"3"}})
	expect.Equal(t, "confirmations of other steps", confirmation.Find("[name=_plan]").Length(), 1)
	expect.Lacks(t, "the confirmation", confirmation.Text(), "has changed since")
	expect.Equal(t, "writes", w.Writes(), nil)

	id := shown.Submit("#form", nil).JobID()
	expect.Equal(t, "the job of a second click", shown.Submit("#form", nil).JobID(), id)
	anna.Await(id, "succeeded")
	expect.Equal(t, "the VM", w.SizeOf("app-01"), "2 2048")
}

func TestTheLastGroupIsRememberedForItsUserWhileItCanBeUsed(t *testing.T) {
	w := harness.NewWorld(t)
	anna := w.SignedIn(sim.Tenant)
	groupOf := func(p *harness.Person, path string) string {
		return p.Get(path).Expect(http.StatusOK).Find("#field-group").AttrOr("value", "")
	}
	w.As(sim.Tenant).Run(userAPI+"/vms", newVMIn("staging", "app-01"))
	expect.Equal(t, "for a VM", groupOf(anna, "/user/vms/new"), "staging")
	expect.Equal(t, "for a cluster", groupOf(anna, "/user/clusters/new"), "staging")
	expect.Equal(t, "from a group's page", groupOf(anna, "/user/vms/new?group=production"), "production")
	expect.Equal(t, "for someone else", groupOf(w.As("dmitry"), "/user/vms/new") == "staging", false)

	w.Sim.With(func(c *sim.Cloud) { c.Group("staging").Status = "DISABLED" })
	expect.Equal(t, "once it is disabled", groupOf(anna, "/user/vms/new"), "")
}

func TestSizesAreThePlatformsOrElseUsualOnes(t *testing.T) {
	harness.InModes(t, "", func(t *testing.T, s harness.Session) {
		open := func() harness.Reply { return s.Get(s.Path("vms/new")).Expect(http.StatusOK) }
		s.Sim.With(func(c *sim.Cloud) {
			c.Sizes = []*sim.Preset{{VCPUs: 6, Memory: 1536}, {VCPUs: 2, Memory: 2048}, {VCPUs: 6, Memory: 1536}}
		})
		expect.Equal(t, "the platform's", cardsOf(open(), "sizes"), []string{"*2 vCPU · 2 GB", "6 vCPU · 1.5 GB"})
		pressed := pressCard(open(), "6 vCPU")
		expect.Equal(t, "after a press", cardsOf(pressed, "sizes"), []string{"2 vCPU · 2 GB", "*6 vCPU · 1.5 GB"})
		expect.Equal(t, "memory", pressed.Values("#form").Get("ram"), "1536 MB")

		usual := []string{"1 vCPU · 1 GB", "*2 vCPU · 2 GB", "4 vCPU · 8 GB", "8 vCPU · 16 GB"}
		s.Sim.Inject(sim.Fault{Path: "sizes/list", Times: 1, Status: http.StatusInternalServerError})
		expect.Equal(t, "if they cannot be read", cardsOf(open(), "sizes"), usual)
		s.Sim.With(func(c *sim.Cloud) { c.Sizes = nil })
		expect.Equal(t, "if there are none", cardsOf(open(), "sizes"), usual)

		reads := len(s.Sim.Calls("sizes/list"))
		s.Act("vms/new/create", newVM(""))
		expect.Equal(t, "reads for a script", len(s.Sim.Calls("sizes/list")), reads)
	})
}

func TestImagesThatCannotBeReadAreNotShownAsNone(t *testing.T) {
	harness.InModes(t, "", func(t *testing.T, s harness.Session) {
		const note = "The images could not be read."
		open := func() harness.Reply { return s.Get(s.Path("vms/new")).Expect(http.StatusOK) }
		mend := s.Sim.Inject(sim.Fault{Path: "image/list", Status: http.StatusInternalServerError})
		expect.Contains(t, "the form", open().Text(), note, "An empty disk")
		mend()
		expect.Lacks(t, "the form afterwards", open().Text(), note)
	})
}

func TestStorageIsOfferedFromTheAccountsDisksAndAllowance(t *testing.T) {
	harness.InModes(t, "", func(t *testing.T, s harness.Session) {
		open := func(name string) harness.Reply {
			return s.Get(s.Path("vms/new") + "?group=production&image=Debian+12&name=" + name).Expect(http.StatusOK)
		}
		expect.Equal(t, "from its disks", cardsOf(open("a1"), "pools")[:2], []string{"*Automatic", "ssd"})
		expect.Contains(t, "the images", open("a1").Find("#cards-images").Text(), "Linux · ", "Windows · ")

		blank := pressCard(open("blank"), "An empty disk")
		expect.Equal(t, "for an empty disk", cardsOf(blank, "pools")[0], "*ssd")
		s.Await(blank.Send(url.Values{"boot_disk": {"5"}}), "succeeded")
		expect.Equal(t, "its pool", s.VM("blank").Disks[0].Pool.Name, "ssd")

		allowed := harness.Peek(s.World, func(c *sim.Cloud) string {
			sep := c.SEPs.All()[0]
			pool := sep.Pools[slices.IndexFunc(sep.Pools, func(name string) bool { return name != "ssd" })]
			c.Group("production").Account.Pools = []string{string(decort.PoolOf(fmt.Sprint(sep.ID), pool))}
			return pool
		})
		held := open("held")
		expect.Equal(t, "if the image's pool is not allowed", cardsOf(held, "pools"),
			[]string{"Automatic", "*" + allowed})
		s.Await(held.Send(url.Values{"data_disks": {"0"}, "data_disks.0.size": {"5"}}), "succeeded")
		for _, disk := range s.VM("held").Disks {
			expect.Equal(t, "the pool of "+disk.Name, disk.Pool.Name, allowed)
		}
	})
}

func TestANewVMGetsNewDataDisks(t *testing.T) {
	const create = "vms/new/create"
	disksOf := func(c *sim.Cloud, vm string) (disks []string) {
		if c.VM(vm) == nil {
			return nil
		}
		for _, disk := range c.VM(vm).Disks[1:] {
			disks = append(disks, fmt.Sprint(disk.Name, " ", disk.Size))
		}
		return disks
	}
	harness.RunActions(t, []harness.ActionCase{
		{Name: "before it starts", Do: create, Input: newVM(`, "data_disks": [{"size": 5}, {"size": "7 GB", "name": "logs"}]`),
			Writes: []string{"kvmx86/create", "compute/diskAdd", "compute/diskAdd", "compute/start"},
			Then: func(t testing.TB, c *sim.Cloud) {
				expect.Equal(t, "its disks", disksOf(c, "app-01"), []string{"app-01-data-1 5", "logs 7"})
			}},
		{Name: "each of several", Do: create, Only: "user", Version: sim.V42,
			Input: newVM(`, "count": 2, "data_disks": [{"size": 5}]`),
			Then: func(t testing.TB, c *sim.Cloud) {
				expect.Equal(t, "the second's", disksOf(c, "app-02"), []string{"app-02-data-1 5"})
			}},
		{Name: "one name for several", Do: create, Only: "user", Version: sim.V42, Refused: "cannot share a name",
			Input: newVM(`, "count": 2, "data_disks": [{"size": 5, "name": "logs"}]`)},
		{Name: "past the quota", Do: create, Only: "user", Version: sim.V42, Refused: "data_disks: Over the quota",
			Input: newVM(`, "data_disks": [{"size": "100 TB"}]`)},
	})
}

func TestASizeLeftAloneInRussianIsNoChange(t *testing.T) {
	w := harness.NewWorld(t)
	anna := w.SignedIn(sim.Tenant).With("Accept-Language", "ru")
	open := anna.Get("/user" + w.VMPath("web-01") + "/resize")
	expect.Equal(t, "memory", open.Values("#form").Get("ram"), "4 ГБ")
	w.Sim.With(func(c *sim.Cloud) { c.VM("web-01").RAM = 6144 })
	anna.Await(open.Send(url.Values{"cpu": {"3"}}), "succeeded")
	expect.Equal(t, "the VM", w.SizeOf("web-01"), "3 6144")
}
