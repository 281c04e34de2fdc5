package e2e

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"decort-console/internal/sim"
)

const centralGrid = "grids/Central/"

func gridSettingsAre(settings string) func(*sim.Cloud) {
	return func(c *sim.Cloud) { c.GridNamed("Central").Settings = settings }
}

func TestGridActions(t *testing.T) {
	runActions(t, asAdmin([]actionCase{
		{do: centralGrid + "rename", input: `{"name": " Центр "}`, then: func(t testing.TB, c *sim.Cloud) { equal(t, "name", c.Grids.All()[0].Name, "Центр") }},
		{name: "a rename that is ignored", do: centralGrid + "rename", input: `{"name": "Middle"}`,
			faults: []sim.Fault{{Path: "grid/rename", Status: http.StatusOK, Body: "true"}}, fails: "platform",
			then: func(t testing.TB, c *sim.Cloud) { equal(t, "name", c.Grids.All()[0].Name, "Central") }},
		{do: centralGrid + "ratios", version: sim.V388, input: `{"cpu_allocation": "Strict", "cpu_ratio": 6, "vm_cpu_ratio": "1,5", "ram_ratio": 1}`,
			then: func(t testing.TB, c *sim.Cloud) {
				g := c.GridNamed("Central")
				equal(t, "ratios", []string{g.Setting("cpu_allocation_parameter"), g.Setting("cpu_allocation_ratio"), g.Setting("cpu_allocation_ratio_vm"), g.Setting("mem_allocation_ratio")},
					[]string{`"strict"`, "6", "1.5", "1"})
			}},
		{name: "one ratio", do: centralGrid + "ratios", input: `{"ram_ratio": 1.5}`, writes: []string{"grid/setMemAllocationRatio"},
			then: func(t testing.TB, c *sim.Cloud) {
				equal(t, "ratio", c.GridNamed("Central").Setting("mem_allocation_ratio"), "1.5")
			}},
		{do: centralGrid + "purge-logs", input: `{"age": 2, "unit": "days", "confirm": "Central"}`, then: func(t testing.TB, c *sim.Cloud) {
			equal(t, "age", time.Since(c.GridNamed("Central").LogsPurgedTo).Round(time.Hour), 48*time.Hour)
		}},
		{do: centralGrid + "restart-services", input: `{"node": "dc1-cpu-02"}`, writes: []string{"grid/servicesRestart"},
			then: func(t testing.TB, c *sim.Cloud) {
				equal(t, "node", c.GridNamed("Central").Restarted[0].Name, "dc1-cpu-02")
			}},
		{do: centralGrid + "check-vms", then: func(t testing.TB, c *sim.Cloud) { equal(t, "checks", c.GridNamed("Central").VMChecks, 1) }},
	}...))
}

// The platform overwrites all settings at once (GRD-1), so each change must carry the rest back as they were.
func TestAGridSettingChangesAlone(t *testing.T) {
	const before = `{"big":9007199254740993,"days":7,"mail":{"host":"a","password":"s3cr3t-old"},"ntp":["a"],"on":true,"ports":[22],"rules":[{"token":"s3cr3t-rule"}]}`
	change := func(setting, input, from, to string) actionCase {
		return actionCase{name: setting, do: centralGrid + "setting", arrange: gridSettingsAre(before), input: `{"setting": "` + setting + `", ` + input + `}`,
			then: func(t testing.TB, c *sim.Cloud) {
				equal(t, "settings", c.GridNamed("Central").Settings, strings.Replace(before, from, to, 1))
			}}
	}
	quoted := change("days", `"value": 8`, "", "")
	quoted.name, quoted.fails = "a refusal that quotes a secret", "[hidden]"
	quoted.faults = []sim.Fault{{Path: "grid/changeSettings", Status: http.StatusBadRequest, Body: `"s3cr3t-old is too short"`}}
	runActions(t, asAdmin([]actionCase{
		change("days", `"value": "0,5"`, `"days":7`, `"days":0.5`),
		change("mail.host", `"value": "почта"`, `"host":"a"`, `"host":"почта"`),
		change("mail.password", `"secret": "s3cr3t-new"`, "s3cr3t-old", "s3cr3t-new"),
		change("ntp", `"value": ""`, `["a"]`, `[]`),
		change("on", `"value": false`, "true", "false"),
		change("ports", `"value": "22, 443"`, "[22]", "[22,443]"),
		quoted,
	}...))
}

func TestGridRefusals(t *testing.T) {
	t.Parallel()
	inModes(t, "admin", func(t *testing.T, s session) {
		for _, c := range []actionCase{
			{do: centralGrid + "ratios", refused: "nothing to change"},
			{do: centralGrid + "ratios", input: `{"cpu_ratio": 0}`, refused: "cpu_ratio: Use a number above 0"},
			{do: centralGrid + "purge-logs", refused: "confirm: This cannot be undone"},
			{do: centralGrid + "purge-logs", input: `{"age": 0, "confirm": "Central"}`, refused: "age: "},
			{do: centralGrid + "restart-services", input: `{"node": "dc2-cpu-01"}`, refused: "node: dc2-cpu-01"},
			{do: centralGrid + "setting", input: `{"setting": "cleanup_retention_days"}`, refused: "nothing to change"},
			{do: centralGrid + "setting", input: `{"setting": "cleanup_retention_days", "value": "week"}`, refused: "value: Use a number"},
			{do: centralGrid + "setting", input: `{"setting": "registry.password"}`, refused: "secret: This is required"},
			{do: centralGrid + "setting", input: `{"setting": "registry.password", "secret": "••••••"}`, refused: "secret: This is a mask"},
			{do: centralGrid + "setting", arrange: gridSettingsAre(`{"days": 7, "mail": {"password": "******"}}`),
				input: `{"setting": "days", "value": 8}`, refused: "gives mail.password masked"},
		} {
			c.run(t, s)
		}
	})
}

func TestGridPages(t *testing.T) {
	for v, settings := range map[sim.Version][]string{sim.V388: {"needs platform API 4.2"}, sim.V42: {"registry.passwordHidden", "metrics_urlHidden", "22, 80, 443"}} {
		t.Run(string(v), func(t *testing.T) {
			w := newWorld(t, version(v))
			s := session{w, w.as(sim.Admin), "admin"}
			page := s.path("grids/Central")
			contains(t, "the page", s.get(page).expect(http.StatusOK).text(), "Healthy", "Allocated", "_ssd")
			contains(t, "the e-mail list", s.get(page+"?tab=emails").text(), "anna@example.com")
			tab := s.get(page + "?tab=settings")
			contains(t, "the settings", tab.text(), settings...)
			lacks(t, "the settings", tab.body+s.get(page+"/setting?setting=metrics_url").body, secretMark)

			backup := s.get(page + "/backup").expect(http.StatusOK)
			contains(t, "the backup's name", backup.header.Get("Content-Disposition"), "backup-Central-", ".tar.gz")
			equal(t, "files in the backup", readArchive(t, strings.NewReader(backup.body)), 2)
			equal(t, "calls for it", len(w.sim.Calls("grid/getBackup")), 1)

			w.sim.With(func(c *sim.Cloud) { c.GridNamed("North").Ailing = true })
			contains(t, "the page", s.get(page).text(), "Reports a fault")
		})
	}
}
