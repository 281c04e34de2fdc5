package e2e

import (
	"fmt"
	"net/http"
	"testing"

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
	"decort-console/internal/sim"
)

func tagsAre(name string, want map[string]string) func(testing.TB, *sim.Cloud) {
	return func(t testing.TB, c *sim.Cloud) { expect.Equal(t, "tags of "+name, c.VM(name).Tags, want) }
}

func TestVMTagsAndCustomFields(t *testing.T) {
	fieldsAre := func(want string) func(testing.TB, *sim.Cloud) {
		return func(t testing.TB, c *sim.Cloud) { expect.Equal(t, "custom fields", c.VM("db-01").CustomFields, want) }
	}
	holding := func(fields string) func(*sim.Cloud) {
		return func(c *sim.Cloud) { c.VM("db-01").CustomFields = fields }
	}
	const set, remove = "vms/db-01/set-custom-field", "vms/db-01/remove-custom-field"
	harness.RunActions(t, []harness.ActionCase{
		{Name: "as people type them", Do: "vms/web-01/tag",
			Input:  `{"tags": "\ufeffowner = Анна Петрова, env=production ярус=1;\r\nrole=a=b\r\n"}`,
			Writes: []string{"compute/tagAdd", "compute/tagAdd", "compute/tagAdd"},
			Then: tagsAre("web-01",
				map[string]string{"owner": "Анна Петрова", "env": "production", "ярус": "1", "role": "a=b"})},
		{Do: "vms/web-01/untag", Input: `{"key": "env"}`, Then: tagsAre("web-01", map[string]string{"role": "web"})},
		{Name: "no value", Do: "vms/web-01/tag", Input: `{"tags": "a=b, web"}`,
			Refused: "tags: a=b, web: A tag is key=value"},
		{Name: "a key twice", Do: "vms/web-01/tag", Input: `{"tags": "a=b a=c"}`,
			Refused: "tags: a=c: This key has another value"},
		{Name: "an unknown key", Do: "vms/web-01/untag", Input: `{"key": "x"}`,
			Refused: "key: It is no longer there, or cannot be chosen here. There are: env, role"},

		{Name: "the other fields stay exact", Do: set, Arrange: holding(`{"big":12345678901234567890,"o":{"a":[1]}}`),
			Input: `{"key": "note", "value": "42"}`,
			Then:  fieldsAre(`{"big":12345678901234567890,"note":"42","o":{"a":[1]}}`)},
		{Name: "a JSON field stays JSON", Do: set, Arrange: holding(`{"days":7}`), Version: sim.V388,
			Input: `{"key": "days", "value": "14"}`, Then: fieldsAre(`{"days":14}`)},
		{Name: "bad JSON", Do: set, Input: `{"key": "backup", "value": "{oops"}`,
			Refused: "value: This is not valid JSON"},
		{Name: "one of several", Do: remove, Input: `{"key": "backup"}`, Then: fieldsAre(`{"cost_centre":"CC-410"}`)},
		{Name: "the last", Do: remove, Only: "user", Arrange: holding(`{"a":1}`), Input: `{"key": "a"}`,
			Writes: []string{"compute/deleteCustomFields"}, Then: fieldsAre("")},
		{Name: "the last, with no call for it", Do: remove, Only: "admin", Arrange: holding(`{"a":1}`),
			Input: `{"key": "a"}`, Then: fieldsAre("{}")},
	})
}

func TestVMAffinity(t *testing.T) {
	const seeded = `"rule": "anti-affinity:compute:RECOMMENDED:EQ:role:web"`
	rulesAre := func(want string) func(testing.TB, *sim.Cloud) {
		return func(t testing.TB, c *sim.Cloud) {
			expect.Equal(t, "affinity", fmt.Sprint(c.VM("web-01").Affinity), want)
		}
	}
	together := harness.ActionCase{Do: "vms/web-01/add-affinity-rule",
		Input: `{"kind": "affinity", "topology": "node", "policy": "required", "mode": "ne", "key": "rack", "value": "A: 1"}`}
	const web = "{compute RECOMMENDED EQ role web}"
	harness.RunActions(t, []harness.ActionCase{
		{Name: "set the label", Do: "vms/web-01/affinity-label", Input: `{"label": " front "}`,
			Then: rulesAre("{front [] [" + web + "]}")},
		{Name: "clearing the label is one call", Do: "vms/web-01/affinity-label", Input: `{"label": ""}`,
			Writes: []string{"compute/affinityLabelRemove"}, Then: rulesAre("{ [] [" + web + "]}")},
		{Name: "NE is spelt NE", Do: together.Do, Input: together.Input,
			Then: rulesAre("{storefront [{node REQUIRED NE rack A: 1}] [" + web + "]}")},
		{Name: "remove", Do: "vms/web-01/remove-affinity-rule", First: []harness.ActionCase{together},
			Input:  `{"rule": "affinity:node:REQUIRED:NE:rack:A%3A+1"}`,
			Writes: []string{"compute/affinityRuleRemove"}, Then: rulesAre("{storefront [] [" + web + "]}")},
		{Name: "an edit removes first", Do: "vms/web-01/edit-affinity-rule",
			Input:  `{` + seeded + `, "policy": "REQUIRED"}`,
			Writes: []string{"compute/antiAffinityRuleRemove", "compute/antiAffinityRuleAdd"},
			Then:   rulesAre("{storefront [] [{compute REQUIRED EQ role web}]}")},
		{Name: "a refused edit puts the rule back", Do: "vms/web-01/edit-affinity-rule",
			Input:  `{` + seeded + `, "value": "db"}`,
			Faults: []sim.Fault{harness.Refusal("compute/antiAffinityRuleAdd")}, Fails: "not today",
			Then: rulesAre("{storefront [] [" + web + "]}")},
		{Do: "vms/web-01/clear-affinity-rules", First: []harness.ActionCase{together},
			Writes: []string{"compute/affinityRulesClear", "compute/antiAffinityRulesClear"},
			Then:   rulesAre("{storefront [] []}")},
		{Name: "a rule twice", Do: together.Do, Input: `{"key": "role", "value": "web"}`,
			Refused: "key: The VM has this rule already"},
		{Name: "a required rule moves it at the next start", Do: "vms/web-01/start",
			Arrange: func(c *sim.Cloud) {
				c.VM("web-01").Stack, c.VM("web-01").TechStatus = c.VM("web-02").Stack, "STOPPED"
			},
			First: []harness.ActionCase{
				{Do: together.Do, Input: `{"policy": "REQUIRED", "key": "role", "value": "web"}`},
			},
			Then: func(t testing.TB, c *sim.Cloud) {
				expect.Equal(t, "shares a node", c.VM("web-01").Stack == c.VM("web-02").Stack, false)
			}},
	})
}

func TestVMPinAndMove(t *testing.T) {
	pinIs := func(name, want string) func(testing.TB, *sim.Cloud) {
		return func(t testing.TB, c *sim.Cloud) {
			vm := c.VM(name)
			expect.Equal(t, "pinned, auto-start, node, power",
				fmt.Sprint(vm.Pinned, vm.AutoStart, " "+vm.Stack.Name+" "+vm.TechStatus), want)
		}
	}
	groupIs := func(name, group, power string) func(testing.TB, *sim.Cloud) {
		return allOf(powerIs(name, power), func(t testing.TB, c *sim.Cloud) {
			expect.Equal(t, "group", c.VM(name).Group.Name, group)
		})
	}
	harness.RunActions(t, []harness.ActionCase{
		{Name: "auto-start rides on the pin", Do: "vms/web-01/pin", Input: `{"auto_start": true}`,
			Writes: []string{"compute/pinToStack"}, Then: pinIs("web-01", "true true dc1-cpu-01 STARTED")},
		{Name: "a pin keeps auto-start", Do: "vms/db-01/pin", Then: pinIs("db-01", "true true dc1-cpu-04 STARTED")},
		{Name: "pin on 3.8.8", Do: "vms/web-01/pin", Version: sim.V388,
			Then: pinIs("web-01", "true false dc1-cpu-01 STARTED")},
		{Name: "an admin migrates it", Do: "vms/web-01/pin", Only: "admin", Input: `{"stack": "dc1-cpu-03"}`,
			Then: pinIs("web-01", "true false dc1-cpu-03 STARTED")},
		{Name: "a node of another grid", Do: "vms/web-01/pin", Only: "admin", Input: `{"stack": "dc2-cpu-01"}`,
			Refused: "stack: dc2-cpu-01"},
		{Name: "a user names no node", Do: "vms/web-01/pin", Only: "user", Input: `{"stack": "dc1-cpu-03"}`,
			Refused: "stack: There is no such field"},
		{Do: "vms/ledger-sql/unpin", Then: func(t testing.TB, c *sim.Cloud) {
			expect.Equal(t, "pinned", c.VM("ledger-sql").Pinned, false)
		}},

		{Name: "a move stops it in good order", Do: "vms/stage-app/move",
			Input:  `{"group": "production", "name": "app-01"}`,
			Writes: []string{"compute/stop", "compute/moveToRg", "compute/start"},
			Then:   groupIs("app-01", "production", "STARTED")},
		{Name: "a full account does not bar a move", Do: "vms/stage-app/move", Input: `{"group": "production"}`,
			Writes: []string{"compute/moveToRg"},
			Arrange: func(c *sim.Cloud) {
				c.Group("staging").Account.Quota.CPU, c.VM("stage-app").TechStatus = 1,
					"STOPPED"
			}, Then: groupIs("stage-app", "production", "STOPPED")},
		{Name: "a refused move restarts it", Do: "vms/stage-app/move", Input: `{"group": "production"}`,
			Faults: []sim.Fault{harness.Refusal("compute/moveToRg")},
			Fails:  "not today", Then: groupIs("stage-app", "staging", "STARTED")},
		{Name: "the name is taken there", Do: "vms/stage-app/move", Input: `{"group": "production", "name": "web-01"}`,
			Refused: "name: This name is taken"},
		{Name: "no room there", Do: "vms/db-01/move", Input: `{"group": "staging"}`,
			Refused: "group: Over the quota of resource group staging"},
		{Name: "another account", Do: "vms/web-01/move", Input: `{"group": "fleet"}`, Refused: "group: fleet"},
	})
}

func TestVMSettingsPages(t *testing.T) {
	harness.InModes(t, "", func(t *testing.T, s harness.Session) {
		expect.Contains(t, "the list", s.Get("/"+s.Mode+"/vms?q=db-01").Text(), "role=database")
		expect.Contains(t, "settings", s.Get(s.Path("vms/db-01")+"?tab=settings").Text(), "Huge pagesYes", "CC-410",
			`{"keep_days":14}`)
		expect.Contains(t, "placement", s.Get(s.Path("vms/web-01")+"?tab=placement").Text(),
			"storefront", "can startYes", "If possible apart fromweb-02web-03", "role equals web")
		expect.Contains(t, "events", s.Get(s.Path("vms/web-01")+"?tab=audit").Text(), "Action reboot")

		s.As(sim.Reader).Forbidden(userAPI+s.VMPath("web-01")+"/tag", `{"tags": "a=b"}`)
		expect.Equal(t, "tags", len(s.VM("web-01").Tags), 2)
	})
}

func TestVMSettingsThat388Lacks(t *testing.T) {
	w := harness.NewWorld(t, harness.WithVersion(sim.V388))
	page := w.As(sim.Tenant).Get("/user" + w.VMPath("db-01") + "?tab=settings").Expect(http.StatusOK).Text()
	expect.Contains(t, "settings", page, "need platform API 4.2")
	expect.Lacks(t, "settings", page, "Preferred CPUs")
}
