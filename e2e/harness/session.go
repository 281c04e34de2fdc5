package harness

import (
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/PuerkitoBio/goquery"

	"decort-console/internal/decort"
	"decort-console/internal/sim"
)

// A Session is one person in one mode.
type Session struct {
	*World
	*Person
	Mode string
}

// Session puts a person in a mode, "user" or "admin".
func (w *World) Session(p *Person, mode string) Session { return Session{w, p, mode} }

// ModeUsers is who signs in to each mode.
var ModeUsers = map[string]string{"user": sim.Tenant, "admin": sim.Admin}

// InModes runs a test as the tenant in user mode and as the admin in admin mode, or in just one.
func InModes(t *testing.T, only string, test func(t *testing.T, s Session), options ...Option) {
	for mode, login := range ModeUsers {
		if only == "" || only == mode {
			t.Run(mode, func(t *testing.T) {
				w := NewWorld(t, options...)
				test(t, w.Session(w.As(login), mode))
			})
		}
	}
}

// Path turns "vms/web-01/stop" into "/user/vms/101/stop", and "vms/web-01" into that VM's page.
func (s Session) Path(named string) string {
	t := s.World.T
	t.Helper()
	kind, rest, _ := strings.Cut(named, "/")
	name, action, _ := strings.Cut(rest, "/")
	base := "/" + s.Mode + "/" + kind
	if name == "new" {
		return strings.TrimSuffix(base+"/new/"+action, "/")
	}
	for _, state := range []string{"", "&state=deleted", "&state=disabled"} {
		if r := s.Get("/api/v1" + base + "?q=" + url.QueryEscape(name) + state); r.Status == http.StatusOK {
			items := Decode[List[Item]](r).Items
			if i := slices.IndexFunc(items, func(i Item) bool { return i.Name == name }); i >= 0 {
				return strings.TrimSuffix(base+"/"+url.PathEscape(items[i].Key())+"/"+action, "/")
			}
		}
	}
	t.Fatalf("%s has no %q", base, name)
	return ""
}

// Client calls the cloud as the console would for that person.
func (s Session) Client() *decort.Client {
	client := s.App.Load().Controller.Client(decort.Mode(s.Mode), decort.Token{Secret: s.Sim.Token(ModeUsers[s.Mode])})
	client.ProbeVersion(s.World.T.Context())
	return client.Remembering()
}

// TableText is the cells of a page's tables, parted by spaces.
func (s Session) TableText(path string) string {
	cells := s.Get(path).Expect(http.StatusOK).Find("main td").
		Map(func(_ int, cell *goquery.Selection) string { return strings.TrimSpace(cell.Text()) })
	return strings.Join(cells, " ")
}
