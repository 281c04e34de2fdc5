package e2e

import (
	"fmt"
	"net/http"
	"testing"

	"decort-console/internal/sim"
)

func tagsAre(name string, want map[string]string) func(testing.TB, *sim.Cloud) {
	return func(t testing.TB, c *sim.Cloud) { equal(t, "tags of "+name, c.VM(name).Tags, want) }
}

func TestVMTagsAndCustomFields(t *testing.T) {
	fieldsAre := func(want string) func(testing.TB, *sim.Cloud) {
		return func(t testing.TB, c *sim.Cloud) { equal(t, "custom fields", c.VM("db-01").CustomFields, want) }
	}
	holding := func(fields string) func(*sim.Cloud) {
		return func(c *sim.Cloud) { c.VM("db-01").CustomFields = fields }
	}
	const set, remove = "vms/db-01/set-custom-field", "vms/db-01/remove-custom-field"
	runActions(t, []actionCase{
		{name: "as people type them", do: "vms/web-01/tag", input: `{"tags": "\ufeffowner = Анна Петрова, env=production ярус=1;\r\nrole=a=b\r\n"}`,
			writes: []string{"compute/tagAdd", "compute/tagAdd", "compute/tagAdd"},
			then:   tagsAre("web-01", map[string]string{"owner": "Анна Петрова", "env": "production", "ярус": "1", "role": "a=b"})},
		{do: "vms/web-01/untag", input: `{"key": "env"}`, then: tagsAre("web-01", map[string]string{"role": "web"})},
		{name: "no value", do: "vms/web-01/tag", input: `{"tags": "a=b, web"}`, refused: "tags: a=b, web: A tag is key=value"},
		{name: "a key twice", do: "vms/web-01/tag", input: `{"tags": "a=b a=c"}`, refused: "tags: a=c: This key has another value"},
		{name: "an unknown key", do: "vms/web-01/untag", input: `{"key": "x"}`, refused: "key: Choose one of: env, role"},

		{name: "the other fields stay exact", do: set, arrange: holding(`{"big":12345678901234567890,"o":{"a":[1]}}`), input: `{"key": "note", "value": "42"}`,
			then: fieldsAre(`{"big":12345678901234567890,"note":"42","o":{"a":[1]}}`)},
		{name: "a JSON field stays JSON", do: set, arrange: holding(`{"days":7}`), version: sim.V388, input: `{"key": "days", "value": "14"}`, then: fieldsAre(`{"days":14}`)},
		{name: "bad JSON", do: set, input: `{"key": "backup", "value": "{oops"}`, refused: "value: This is not valid JSON"},
		{name: "one of several", do: remove, input: `{"key": "backup"}`, then: fieldsAre(`{"cost_centre":"CC-410"}`)},
		{name: "the last", do: remove, only: "user", arrange: holding(`{"a":1}`), input: `{"key": "a"}`, writes: []string{"compute/deleteCustomFields"}, then: fieldsAre("")},
		{name: "the last, with no call for it", do: remove, only: "admin", arrange: holding(`{"a":1}`), input: `{"key": "a"}`, then: fieldsAre("{}")},
	})
}

func TestVMAffinity(t *testing.T) {
	const seeded = `"rule": "anti-affinity:compute:RECOMMENDED:EQ:role:web"`
	rulesAre := func(want string) func(testing.TB, *sim.Cloud) {
		return func(t testing.TB, c *sim.Cloud) { equal(t, "affinity", fmt.Sprint(c.VM("web-01").Affinity), want) }
	}
	together := actionCase{do: "vms/web-01/add-affinity-rule", input: `{"kind": "affinity", "topology": "node", "policy": "required", "mode": "ne", "key": "rack", "value": "A: 1"}`}
	const web = "{compute RECOMMENDED EQ role web}"
	runActions(t, []actionCase{
		{name: "set the label", do: "vms/web-01/affinity-label", input: `{"label": " front "}`, then: rulesAre("{front [] [" + web + "]}")},
		{name: "clearing the label is one call", do: "vms/web-01/affinity-label", input: `{"label": ""}`, writes: []string{"compute/affinityLabelRemove"}, then: rulesAre("{ [] [" + web + "]}")},
		{name: "NE is spelt NE", do: together.do, input: together.input, then: rulesAre("{storefront [{node REQUIRED NE rack A: 1}] [" + web + "]}")},
		{name: "remove", do: "vms/web-01/remove-affinity-rule", first: []actionCase{together}, input: `{"rule": "affinity:node:REQUIRED:NE:rack:A%3A+1"}`,
			writes: []string{"compute/affinityRuleRemove"}, then: rulesAre("{storefront [] [" + web + "]}")},
		{name: "an edit removes first", do: "vms/web-01/edit-affinity-rule", input: `{` + seeded + `, "policy": "REQUIRED"}`,
			writes: []string{"compute/antiAffinityRuleRemove", "compute/antiAffinityRuleAdd"}, then: rulesAre("{storefront [] [{compute REQUIRED EQ role web}]}")},
		{name: "a refused edit puts the rule back", do: "vms/web-01/edit-affinity-rule", input: `{` + seeded + `, "value": "db"}`,
			faults: []sim.Fault{refusal("compute/antiAffinityRuleAdd")}, fails: "not today", then: rulesAre("{storefront [] [" + web + "]}")},
		{do: "vms/web-01/clear-affinity-rules", first: []actionCase{together},
			writes: []string{"compute/affinityRulesClear", "compute/antiAffinityRulesClear"}, then: rulesAre("{storefront [] []}")},
		{name: "a rule twice", do: together.do, input: `{"key": "role", "value": "web"}`, refused: "key: The VM has this rule already"},
		{name: "a required rule moves it at the next start", do: "vms/web-01/start",
			arrange: func(c *sim.Cloud) { c.VM("web-01").Stack, c.VM("web-01").TechStatus = c.VM("web-02").Stack, "STOPPED" },
			first:   []actionCase{{do: together.do, input: `{"policy": "REQUIRED", "key": "role", "value": "web"}`}},
			then: func(t testing.TB, c *sim.Cloud) {
				equal(t, "shares a node", c.VM("web-01").Stack == c.VM("web-02").Stack, false)
			}},
	})
}

func TestVMPinAndMove(t *testing.T) {
	pinIs := func(name, want string) func(testing.TB, *sim.Cloud) {
		return func(t testing.TB, c *sim.Cloud) {
			vm := c.VM(name)
			equal(t, "pinned, auto-start, node, power", fmt.Sprint(vm.Pinned, vm.AutoStart, " "+vm.Stack.Name+" "+vm.TechStatus), want)
		}
	}
	groupIs := func(name, group, power string) func(testing.TB, *sim.Cloud) {
		return allOf(powerIs(name, power), func(t testing.TB, c *sim.Cloud) { equal(t, "group", c.VM(name).Group.Name, group) })
	}
	runActions(t, []actionCase{
		{name: "auto-start rides on the pin", do: "vms/web-01/pin", input: `{"auto_start": true}`, writes: []string{"compute/pinToStack"}, then: pinIs("web-01", "true true dc1-cpu-01 STARTED")},
		{name: "a pin keeps auto-start", do: "vms/db-01/pin", then: pinIs("db-01", "true true dc1-cpu-04 STARTED")},
		{name: "pin on 3.8.8", do: "vms/web-01/pin", version: sim.V388, then: pinIs("web-01", "true false dc1-cpu-01 STARTED")},
		{name: "an admin migrates it", do: "vms/web-01/pin", only: "admin", input: `{"stack": "dc1-cpu-03"}`, then: pinIs("web-01", "true false dc1-cpu-03 STARTED")},
		{name: "a node of another grid", do: "vms/web-01/pin", only: "admin", input: `{"stack": "dc2-cpu-01"}`, refused: "stack: dc2-cpu-01"},
		{name: "a user names no node", do: "vms/web-01/pin", only: "user", input: `{"stack": "dc1-cpu-03"}`, refused: "stack: There is no such field"},
		{do: "vms/ledger-sql/unpin", then: func(t testing.TB, c *sim.Cloud) { equal(t, "pinned", c.VM("ledger-sql").Pinned, false) }},

		{name: "a move stops it in good order", do: "vms/stage-app/move", input: `{"group": "production", "name": "app-01"}`,
			writes: []string{"compute/stop", "compute/moveToRg", "compute/start"}, then: groupIs("app-01", "production", "STARTED")},
		{name: "a full account does not bar a move", do: "vms/stage-app/move", input: `{"group": "production"}`, writes: []string{"compute/moveToRg"},
			arrange: func(c *sim.Cloud) { c.Group("staging").Account.Quota.CPU, c.VM("stage-app").TechStatus = 1, "STOPPED" }, then: groupIs("stage-app", "production", "STOPPED")},
		{name: "a refused move restarts it", do: "vms/stage-app/move", input: `{"group": "production"}`, faults: []sim.Fault{refusal("compute/moveToRg")},
			fails: "not today", then: groupIs("stage-app", "staging", "STARTED")},
		{name: "the name is taken there", do: "vms/stage-app/move", input: `{"group": "production", "name": "web-01"}`, refused: "name: This name is taken"},
		{name: "no room there", do: "vms/db-01/move", input: `{"group": "staging"}`, refused: "group: Over the quota of resource group staging"},
		{name: "another account", do: "vms/web-01/move", input: `{"group": "fleet"}`, refused: "group: fleet"},
	})
}

func TestVMSettingsPages(t *testing.T) {
	inModes(t, "", func(t *testing.T, s session) {
		contains(t, "the list", s.get("/"+s.mode+"/vms?q=db-01").text(), "role=database")
		contains(t, "settings", s.get(s.path("vms/db-01")+"?tab=settings").text(), "Huge pagesYes", "CC-410", `{"keep_days":14}`)
		contains(t, "placement", s.get(s.path("vms/web-01")+"?tab=placement").text(),
			"storefront", "can startYes", "If possible apart fromweb-02web-03", "role equals web")
		contains(t, "events", s.get(s.path("vms/web-01")+"?tab=audit").text(), "Action reboot")

		job := s.as(sim.Reader).submit(userAPI+s.vmPath("web-01")+"/tag", `{"tags": "a=b"}`)
		contains(t, "a reader's job", s.as(sim.Reader).await(job.ID, "failed").Error.Message, "right")
		equal(t, "tags", len(s.vm("web-01").Tags), 2)
	})
}

func TestVMSettingsThat388Lacks(t *testing.T) {
	w := newWorld(t, version(sim.V388))
	page := w.as(sim.Tenant).get("/user" + w.vmPath("db-01") + "?tab=settings").expect(http.StatusOK).text()
	contains(t, "settings", page, "need platform API 4.2")
	lacks(t, "settings", page, "Preferred CPUs")
}
