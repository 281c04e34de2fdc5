package e2e

import (
	"fmt"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
	"decort-console/internal/catalog"
	"decort-console/internal/decort"
	"decort-console/internal/sim"
)

type apiPanel struct {
	Key, Text string
	Columns   []struct{ Key string }
	Rows      []apiRow
	Error     harness.Problem
}

type apiRow struct {
	Cells map[string]struct {
		Text, Kind, ID string
		Number         float64
		Time           time.Time
	}
	Actions []struct {
		Action string
		Input  map[string]string
	}
}

func panelsAt(p *harness.Person, path string) []apiPanel {
	p.T.Helper()
	return harness.Decode[struct{ Panels []apiPanel }](p.Get(path).Expect(http.StatusOK)).Panels
}

func panelAt(p *harness.Person, path, key string) apiPanel {
	p.T.Helper()
	panels := panelsAt(p, path)
	i := slices.IndexFunc(panels, func(panel apiPanel) bool { return panel.Key == key })
	if i < 0 {
		p.T.Fatalf("%s has no panel %s", path, key)
	}
	return panels[i]
}

func TestAPagesPanelsAsJSON(t *testing.T) {
	harness.InModes(t, "", func(t *testing.T, s harness.Session) {
		vm, script := "/api/v1"+s.Path("vms/web-01"), s.With("Accept-Language", "ru")

		used := harness.Decode[apiPanel](script.Get(vm + "/used-by").Expect(http.StatusOK)).Rows[0].Cells["name"]
		expect.Equal(t, "what uses it", "/"+s.Mode+"/"+used.Kind+"/"+used.ID, s.Path("load-balancers/shop-web"))

		forward := panelAt(script, vm+"/tabs/overview", "port_forwards").Rows[0]
		expect.Equal(t, "the forward", forward.Cells["local_address"].Text, s.VM("web-01").NICs[0].IP.String()+":443")
		began := time.Now().Truncate(time.Second)
		s.Run(vm+"/"+forward.Actions[0].Action, fmt.Sprintf(`{"rule": %q}`, forward.Actions[0].Input["rule"]))
		expect.Equal(t, "forwards left", panelAt(script, vm+"/tabs/overview", "port_forwards").Rows, []apiRow{})

		calls := panelAt(script, vm+"/tabs/audit", "calls_recorded_by_the_platform").Rows
		expect.Equal(t, "the audit has that change", slices.ContainsFunc(calls, func(row apiRow) bool {
			return strings.HasSuffix(row.Cells["call"].Text, "/pfwDel") && row.Cells["result"].Number == http.StatusOK &&
				!row.Cells["when"].Time.Before(began) && row.Cells["who"].ID == harness.ModeUsers[s.Mode]+"@decs3o"
		}), true)

		s.Sim.Inject(sim.Fault{Path: "compute/audits", Status: http.StatusInternalServerError})
		expect.Equal(t, "a panel that fails alone",
			panelAt(script, vm+"/tabs/audit", "calls_recorded_by_the_platform").Error.Code, "upstream_failed")
		script.Get(vm + "/tabs/none").Expect(http.StatusNotFound)
		for _, route := range []string{"/tabs", "/tabs/audit", "/used-by", "/log?path=/var/log/syslog"} {
			s.As(sim.Neighbour).Get(userAPI + s.VMPath("web-01") + route).Expect(http.StatusForbidden)
		}
	})
}

func TestTheGuestLogAsJSON(t *testing.T) {
	harness.InModes(t, "", func(t *testing.T, s harness.Session) {
		log := "/api/v1" + s.Path("vms/web-01/log")
		s.Get(log).Expect(http.StatusUnprocessableEntity)
		s.As(sim.Reader).Get(userAPI + s.VMPath("web-01") + "/log?path=/var/log/syslog").Expect(http.StatusForbidden)
		expect.Equal(t, "reads so far", len(s.Sim.Calls("compute/getLog")), 0)

		shown := harness.Decode[apiPanel](s.Get(log + "?path=/var/log/syslog").Expect(http.StatusOK))
		expect.Contains(t, "the log", shown.Text, "Reached target Network.\n")
		expect.Contains(t, "a missing file", s.Get(log+"?path=/none").Expect(http.StatusConflict).Body, "No such file")
		audit := s.As(sim.Admin).Get("/api/v1/admin/audit").Body
		expect.Contains(t, "our audit", audit, "log /var/log/syslog")
		expect.Lacks(t, "our audit", audit, harness.SecretMark)
	})
}

// Keys are made from English titles, so rewording a title would break scripts.
func TestPanelsKeepTheirKeys(t *testing.T) {
	const path = "testdata/panel_keys.txt"
	w := harness.NewWorld(t)
	olga := w.As(sim.Admin)
	var keys []string
	for _, kind := range catalog.Kinds.In(decort.Admin) {
		list := "/api/v1/admin/" + kind.About().Slug
		first := harness.Decode[harness.List[harness.Item]](olga.Get(list)).Items[0]
		tabs := list + "/" + url.PathEscape(first.Key()) + "/tabs"
		for _, tab := range harness.Decode[struct{ Tabs []struct{ Key string } }](olga.Get(tabs)).Tabs {
			for _, panel := range panelsAt(olga, tabs+"/"+tab.Key) {
				line := []string{kind.About().Slug + "/" + tab.Key + "/" + panel.Key}
				for _, column := range panel.Columns {
					expect.Equal(t, line[0]+" repeats the column "+column.Key, slices.Contains(line, column.Key), false)
					line = append(line, column.Key)
				}
				keys = append(keys, strings.Join(line, " "))
			}
		}
	}
	if *update {
		expect.NoError(t, os.WriteFile(path, []byte(strings.Join(keys, "\n")+"\n"), 0o600))
	}
	released, err := os.ReadFile(path)
	expect.NoError(t, err)
	expect.Equal(t, "the keys, to which -update may only add", keys, strings.Split(strings.TrimSpace(string(released)), "\n"))
}
