package e2e

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"testing"

	"github.com/PuerkitoBio/goquery"
	"github.com/chromedp/chromedp"

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
	"decort-console/internal/catalog"
	"decort-console/internal/decort"
	"decort-console/internal/sim"
)

// A callGate is a proxy that, while it is shut, lets only some calls through and holds the others.
type callGate struct {
	mu      sync.Mutex
	allowed map[string]bool
	// opened is nil while every call passes, and is then noted in seen.
	opened chan struct{}
	seen   map[string]bool
}

func (g *callGate) option(s *harness.Setup) {
	g.seen = map[string]bool{}
	s.Proxy = func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			r.Body = io.NopCloser(strings.NewReader(string(body)))
			if opened := g.admit(r.URL.Path + "?" + string(body)); opened != nil {
				<-opened
			}
			next.ServeHTTP(w, r)
		})
	}
}

func (g *callGate) admit(call string) (wait chan struct{}) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.seen[call] = true
	if g.allowed[call] {
		return nil
	}
	return g.opened
}

// shutToAllBut holds every call but those that read makes.
func (g *callGate) shutToAllBut(t *testing.T, read func()) (open func()) {
	g.mu.Lock()
	clear(g.seen)
	g.mu.Unlock()
	read()
	g.mu.Lock()
	defer g.mu.Unlock()
	g.allowed, g.seen, g.opened = g.seen, map[string]bool{}, make(chan struct{})
	open = sync.OnceFunc(func() {
		g.mu.Lock()
		defer g.mu.Unlock()
		close(g.opened)
		g.opened = nil
	})
	t.Cleanup(open)
	return open
}

// pagesOfEveryKind has the first and the last resource of each kind.
func pagesOfEveryKind(s harness.Session) (paths []string) {
	for _, kind := range catalog.Kinds.In(decort.Mode(s.Mode)) {
		listing, err := kind.List(s.World.T.Context(), s.Client(), decort.Query{Page: 1, Size: 100}, "")
		expect.NoError(s.World.T, err)
		for _, i := range []int{0, len(listing.Items) - 1} {
			id := url.PathEscape(listing.Items[i].Record.Key())
			paths = append(paths, fmt.Sprintf("/%s/%s/%s", s.Mode, kind.About().Slug, id))
		}
	}
	return paths
}

// readTop reads a page as far as the part that is sent early.
func readTop(t *testing.T, page *bufio.Reader) *goquery.Selection {
	t.Helper()
	var html strings.Builder
	for !strings.HasSuffix(html.String(), "Loading…</p></div>") {
		more, err := page.ReadString('>')
		expect.NoError(t, err)
		html.WriteString(more)
	}
	top, err := goquery.NewDocumentFromReader(strings.NewReader(html.String()))
	expect.NoError(t, err)
	return top.Find("#early")
}

func textOfEach(found *goquery.Selection) []string {
	return found.Map(func(_ int, one *goquery.Selection) string { return one.Text() })
}

func TestTheTopOfEveryKindsPageComesAfterOneRoundOfCalls(t *testing.T) {
	for mode, login := range map[string]string{"user": sim.Tenant, "admin": sim.Admin} {
		t.Run(mode, func(t *testing.T) { checkEveryTop(t, mode, login) })
	}
}

func checkEveryTop(t *testing.T, mode, login string) {
	var gate callGate
	var rounds harness.Rounds
	w := harness.NewWorld(t, func(s *harness.Setup) {
		gate.option(s)
		gated := s.Proxy
		rounds.Option(s)
		counted := s.Proxy
		s.Proxy = func(next http.Handler) http.Handler { return counted(gated(next)) }
	})
	s := w.Session(w.As(login), mode)
	for _, path := range pagesOfEveryKind(s) {
		whole := s.Get(path).Expect(http.StatusOK)
		readRecord := func() { s.Get("/api/v1" + path).Expect(http.StatusOK) }
		want := 1
		if strings.Contains(path, "/pci-devices/") || strings.Contains(path, "/vgpus/") {
			want = 2 // the platform has no get for them, so their records are put together from lists
		}
		taken, _ := rounds.AtMost(want, readRecord)
		expect.Equal(t, "the rounds of calls for the record of "+path, taken, want)

		open := gate.shutToAllBut(t, readRecord)
		reply := s.With("Accept", "text/html").Open(http.MethodGet, path, "", "")
		page := bufio.NewReader(reply.Body)
		top := readTop(t, page)
		for _, part := range []string{".heading .title", ".lead dt", ".lead dd:not([data-read])"} {
			expect.Equal(t, part+" of "+path, textOfEach(top.Find(part)), textOfEach(whole.Find(part)))
		}
		expect.Equal(t, "its controls", top.Find(".heading a, .heading button").Length(), 0)

		open()
		rest, err := goquery.NewDocumentFromReader(page)
		expect.NoError(t, err)
		expect.NoError(t, reply.Body.Close())
		for _, part := range []string{"#live .lead dd", "#live h2", "#actions .item"} {
			expect.Equal(t, part+" of "+path, textOfEach(rest.Find(part)), textOfEach(whole.Find(part)))
		}
	}
}

func TestAPageInTwoPartsKeepsItsStatus(t *testing.T) {
	w := harness.NewWorld(t, harness.BehindGateway)
	anna, path := w.SignedIn(sim.Tenant).With("Accept", "text/html"), "/user"+w.VMPath("web-01")
	expect.Equal(t, "early parts", anna.Get(path).Expect(http.StatusOK).Find("#early").Length(), 1)
	expect.Equal(t, "early parts between tabs",
		anna.With("Referer", w.URL+path).Get(path+"?tab=settings").Find("#early").Length(), 0)
	expect.Equal(t, "early parts of a refresh", anna.With("X-Fragment", "live").Get(path).Find("#early").Length(), 0)

	anna.Get("/user/vms/999999").Expect(http.StatusNotFound)
	anna.Get("/admin" + w.VMPath("web-01")).Expect(http.StatusForbidden)
	w.Gateway.Down()
	anna.Get(path).Expect(http.StatusBadGateway)
}

// shownBoxes says where the title, the badges, the facts and their values are. Of a value that is still to be read,
// that is its room.
const shownBoxes = `[...document.querySelectorAll("h1, .title .badge, .lead dt, .lead dd, .crumbs, #bell")]
	.filter((e) => e.checkVisibility())
	.map((e) => ((box) => [e.matches("dd") ? "value" : e.textContent, box.x, box.y, box.width].join(" "))(e.getBoundingClientRect()))`

func TestBrowserNothingThatIsShownMovesWhenTheRestOfAPageComes(t *testing.T) {
	for _, c := range []struct {
		login, mode, lang string
		width             int64
		pages             []string
	}{
		{sim.Admin, "admin", "en", 1280, []string{"vms/web-01", "clusters/shop-prod", "load-balancers/shop-web"}},
		// A reader's pages gain a notice, and their buttons turn out to be barred.
		{sim.Reader, "user", "ru", 390, []string{"vms/web-01", "vms/batch-01", "load-balancers/shop-web"}},
	} {
		t.Run(c.login, func(t *testing.T) {
			var gate callGate
			w := harness.NewWorld(t, gate.option)
			s, b := w.Session(w.As(c.login), c.mode), w.InBrowser(c.login)
			b.Until(`(document.cookie = "console_lang=` + c.lang + `; path=/")`)
			b.Do(chromedp.EmulateViewport(c.width, 700))
			for _, name := range c.pages {
				path := s.Path(name)
				open := gate.shutToAllBut(t, func() { s.Get("/api/v1" + path) })
				b.Until(fmt.Sprintf("!void setTimeout(() => (location.href = %q))", path))
				before := harness.WaitWhileLoading[[]string](b, `shown("#early > .badge").length && `+shownBoxes)
				harness.WaitWhileLoading[bool](b, `!shown(".heading .button").some((e) => e.checkVisibility({visibilityProperty: true}))`)

				open()
				after := harness.WaitFor[[]string](b, `!document.querySelector("#early") && `+shownBoxes)
				expect.Equal(t, "what was shown of "+name, after, before)
			}
		})
	}
}
