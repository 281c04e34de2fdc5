package e2e

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
	"decort-console/internal/sim"
)

const centralGrid = "grids/Central/"

func gridSettingsAre(settings string) func(*sim.Cloud) {
	return func(c *sim.Cloud) { c.GridNamed("Central").Settings = settings }
}

func TestGridActions(t *testing.T) {
	harness.RunActions(t, asAdmin([]harness.ActionCase{
		{Do: centralGrid + "rename", Input: `{"name": " Центр "}`, Then: func(t testing.TB, c *sim.Cloud) {
			expect.Equal(t, "name", c.Grids.All()[0].Name, "Центр")
		}},
		{Name: "a rename that is ignored", Do: centralGrid + "rename", Input: `{"name": "Middle"}`,
			Faults: []sim.Fault{{Path: "grid/rename", Status: http.StatusOK, Body: "true"}}, Fails: "platform",
			Then: func(t testing.TB, c *sim.Cloud) { expect.Equal(t, "name", c.Grids.All()[0].Name, "Central") }},
		{Do: centralGrid + "ratios", Version: sim.V388,
			Input: `{"cpu_allocation": "Strict", "cpu_ratio": 6, "vm_cpu_ratio": "1,5", "ram_ratio": 1}`,
			Then: func(t testing.TB, c *sim.Cloud) {
				g := c.GridNamed("Central")
				expect.Equal(t, "ratios",
					[]string{g.Setting("cpu_allocation_parameter"), g.Setting("cpu_allocation_ratio"),
						g.Setting("cpu_allocation_ratio_vm"), g.Setting("mem_allocation_ratio")},
					[]string{`"strict"`, "6", "1.5", "1"})
			}},
		{Name: "one ratio", Do: centralGrid + "ratios", Input: `{"ram_ratio": 1.5}`,
			Writes: []string{"grid/setMemAllocationRatio"},
			Then: func(t testing.TB, c *sim.Cloud) {
				expect.Equal(t, "ratio", c.GridNamed("Central").Setting("mem_allocation_ratio"), "1.5")
			}},
		{Do: centralGrid + "purge-logs", Input: `{"age": 2, "unit": "days", "confirm": "Central"}`,
			Then: func(t testing.TB, c *sim.Cloud) {
				expect.Equal(t, "age", time.Since(c.GridNamed("Central").LogsPurgedTo).Round(time.Hour), 48*time.Hour)
			}},
		{Do: centralGrid + "restart-services", Input: `{"node": "dc1-cpu-02"}`,
			Writes: []string{"grid/servicesRestart"},
			Then: func(t testing.TB, c *sim.Cloud) {
				expect.Equal(t, "node", c.GridNamed("Central").Restarted[0].Name, "dc1-cpu-02")
			}},
		{Do: centralGrid + "check-vms", Then: func(t testing.TB, c *sim.Cloud) {
			expect.Equal(t, "checks", c.GridNamed("Central").VMChecks, 1)
		}},
	}...))
}

// The platform overwrites all settings at once, so each change must carry the rest back as they were.
func TestAGridSettingChangesAlone(t *testing.T) {
	const before = `{"big":9007199254740993,"days":7,"mail":{"host":"a","password":"s3cr3t-old"},"ntp":["a"],"on":true,"ports":[22],"rules":[{"token":"s3cr3t-rule"}]}`
	change := func(setting, input, from, to string) harness.ActionCase {
		return harness.ActionCase{Name: setting, Do: centralGrid + "setting", Arrange: gridSettingsAre(before),
			Input: `{"setting": "` + setting + `", ` + input + `}`,
			Then: func(t testing.TB, c *sim.Cloud) {
				expect.Equal(t, "settings", c.GridNamed("Central").Settings, strings.Replace(before, from, to, 1))
			}}
	}
	quoted := change("days", `"value": 8`, "", "")
	quoted.Name, quoted.Fails = "a refusal that quotes a secret", "[hidden]"
	quoted.Faults = []sim.Fault{{Path: "grid/changeSettings", Status: http.StatusBadRequest,
		Body: `"s3cr3t-old is too short"`}}
	harness.RunActions(t, asAdmin([]harness.ActionCase{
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
	harness.InModes(t, "admin", func(t *testing.T, s harness.Session) {
		for _, c := range []harness.ActionCase{
			{Do: centralGrid + "ratios", Refused: "nothing to change"},
			{Do: centralGrid + "ratios", Input: `{"cpu_ratio": 0}`, Refused: "cpu_ratio: Use a number above 0"},
			{Do: centralGrid + "purge-logs", Refused: "confirm: This cannot be undone"},
			{Do: centralGrid + "purge-logs", Input: `{"age": 0, "confirm": "Central"}`, Refused: "age: "},
			{Do: centralGrid + "restart-services", Input: `{"node": "dc2-cpu-01"}`, Refused: "node: dc2-cpu-01"},
			{Do: centralGrid + "setting", Input: `{"setting": "cleanup_retention_days"}`, Refused: "nothing to change"},
			{Do: centralGrid + "setting", Input: `{"setting": "cleanup_retention_days", "value": "week"}`,
				Refused: "value: Use a number"},
			{Do: centralGrid + "setting", Input: `{"setting": "registry.password"}`,
				Refused: "secret: This is required"},
			{Do: centralGrid + "setting", Input: `{"setting": "registry.password", "secret": "••••••"}`,
				Refused: "secret: This is a mask"},
			{Do: centralGrid + "setting", Arrange: gridSettingsAre(`{"days": 7, "mail": {"password": "******"}}`),
				Input: `{"setting": "days", "value": 8}`, Refused: "gives mail.password masked"},
		} {
			c.Run(t, s)
		}
	})
}

func TestGridPages(t *testing.T) {
	for v, settings := range map[sim.Version][]string{sim.V388: {"needs platform API 4.2"},
		sim.V42: {"registry.passwordHidden", "metrics_urlHidden", "22, 80, 443"}} {
		t.Run(string(v), func(t *testing.T) {
			w := harness.NewWorld(t, harness.WithVersion(v))
			s := w.Session(w.As(sim.Admin), "admin")
			page := s.Path("grids/Central")
			expect.Contains(t, "the page", s.Get(page).Expect(http.StatusOK).Text(), "Healthy", "Allocated", " / ssd")
			expect.Contains(t, "the e-mail list", s.Get(page+"?tab=emails").Text(), "anna@example.com")
			tab := s.Get(page + "?tab=settings")
			expect.Contains(t, "the settings", tab.Text(), settings...)
			expect.Lacks(t, "the settings", tab.Body+s.Get(page+"/setting?setting=metrics_url").Body,
				harness.SecretMark)

			backup := s.Get(page + "/backup").Expect(http.StatusOK)
			expect.Contains(t, "the backup's name", backup.Header.Get("Content-Disposition"),
				"backup-Central-", ".tar.gz")
			expect.Equal(t, "files in the backup", readArchive(t, strings.NewReader(backup.Body)), 2)
			expect.Equal(t, "calls for it", len(w.Sim.Calls("grid/getBackup")), 1)

			w.Sim.With(func(c *sim.Cloud) { c.GridNamed("North").Ailing = true })
			expect.Contains(t, "the page", s.Get(page).Text(), "Reports a fault")
		})
	}
}
