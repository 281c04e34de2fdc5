package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"decort-console/internal/sim"
)

const customer = `{"name": "contoso", "owner": "Irina", "email": "irina@example.com", "cpu": 16, "ram": "64 GB", "gpus": 0,
	"group": "shop", "location": "Central", "cidr": "10.60.0.0/24", "uplink": "internet",
	"users": [{"user": "dmitry", "right": "write"}, {"user": "viktor"}]}`

func contosoIsOnboard(t testing.TB, c *sim.Cloud) {
	equal(t, "accounts", len(c.Accounts.Where(func(a *sim.Account) bool { return a.Name == "contoso" })), 1)
	a, g := c.Account("contoso"), c.Group("shop")
	equal(t, "quota", a.Quota, sim.Quota{CPU: 16, RAM: 64 << 10, Disk: -1, PublicIPs: -1, Traffic: -1, GPUs: 0})
	equal(t, "rights", []string{rightIn(a.ACL, "irina"), rightIn(a.ACL, "dmitry"), rightIn(g.ACL, "irina"), rightIn(g.ACL, sim.Admin)}, []string{"ARCXDU", "RCX", "ARCXDU", ""})
	vins := c.Vins.Get(g.DefaultNet.ID)
	equal(t, "the group", fmt.Sprintln(g.Account.Name, g.Grid.Name, vins.Prefix, vins.Uplink.Network.Name), "contoso Central 10.60.0.0/24 internet\n")
}

func TestAccountCreate(t *testing.T) {
	const create, onboard = "accounts/new/create", "accounts/new/onboard"
	cases := []actionCase{
		{name: "in order, with the owner added once", do: create, writes: []string{"account/create", "account/disable", "account/addUser"},
			input: `{"name": "contoso", "owner": "irina", "email": "irina@example.com", "disabled": true, "send_access_emails": false, "users": [{"user": "irina"}, {"user": "dmitry"}]}`,
			then: func(t testing.TB, c *sim.Cloud) {
				a := c.Account("contoso")
				equal(t, "the account", fmt.Sprintln(a.Status, a.Email, a.Quiet, a.Quota.CPU, rightIn(a.ACL, "irina"), rightIn(a.ACL, "dmitry")), "DISABLED irina@example.com true -1 ARCXDU R\n")
			}},
		{name: "with a new owner", do: onboard, writes: []string{"user/create", "account/create", "rg/create"},
			input: `{"name": "contoso", "new_owner": true, "owner": "newcomer@decs3o", "email": "n@example.com", "location": "North"}`,
			then: func(t testing.TB, c *sim.Cloud) {
				equal(t, "address and right", append(c.User(sim.Stranger).Emails, rightIn(c.Account("contoso").ACL, sim.Stranger)), []string{"n@example.com", "ARCXDU"})
			}},
		{name: "a new owner needs an address", do: create, input: `{"name": "contoso", "new_owner": true, "owner": "pavel@decs3o"}`, refused: "email: This is required"},
		{name: "a new owner needs an SSO", do: create, input: `{"name": "contoso", "new_owner": true, "owner": "pavel", "email": "p@example.com"}`, refused: "owner: For sign-in"},
		{name: "an uplink kept for other accounts", do: onboard, input: customer, refused: "uplink: internet ",
			arrange: func(c *sim.Cloud) { c.Extnets.All()[0].Sharing = sim.Sharing{c.Account(retail)} }},
		{name: "an unknown owner", do: create, input: `{"name": "contoso", "owner": "nobody"}`, refused: "owner: nobody was not found"},
		{name: "a bad address", do: create, input: `{"name": "contoso", "owner": "irina", "email": "irina at example.com"}`, refused: "email: Use an address"},
		{name: "a name in the bin", do: create, input: `{"name": "helios-media", "owner": "irina"}`, refused: "name: One in the recycle bin",
			arrange: func(c *sim.Cloud) { c.Account("helios-media").Status = "DELETED" }},
		{name: "onboarding on 3.8.8", do: onboard, input: customer, version: sim.V388, then: contosoIsOnboard},
		{name: "onboarding with lost replies", do: onboard, input: customer, version: sim.V46, then: contosoIsOnboard,
			faults: []sim.Fault{{Path: "account/create", Times: 1, Drop: true, AfterEffect: true}, {Path: "rg/create", Times: 1, Status: 503, AfterEffect: true}},
			writes: []string{"account/create", "rg/create", "account/addUser", "account/addUser"}},
		{name: "a quota with no room for the uplink", do: onboard, input: strings.Replace(customer, `"gpus"`, `"public_ips"`, 1), refused: "public_ips: The uplink needs"},
	}
	for i := range cases {
		cases[i].only = "admin"
	}
	runActions(t, cases)
}

func TestAllowance(t *testing.T) {
	input := func(c *sim.Cloud) string {
		return fmt.Sprintf(`{"types": "VINS, lb", "cpu_allocation": "strict", "cpu_ratio": "1,5", "pools": "SEP%[1]d_ssd,\r\nsep%[1]d_hdd"}`, c.SEPs.All()[0].ID)
	}
	isSet := func(t testing.TB, c *sim.Cloud, got sim.Allowance) {
		sep := fmt.Sprint("sep", c.SEPs.All()[0].ID)
		equal(t, "allowance", got, sim.Allowance{StrictCPU: true, CPURatio: 1.5, Types: []string{"vins", "lb"}, Pools: []string{sep + "_ssd", sep + "_hdd"}})
	}
	runActions(t, []actionCase{
		{only: "admin", do: theAccount + "/allowance", inputFrom: input, then: func(t testing.TB, c *sim.Cloud) {
			isSet(t, c, c.Account(retail).Allowance)
			equal(t, "quiet and CPUs", fmt.Sprint(c.Account(retail).Quiet, c.Account(retail).Quota.CPU), "false 256")
		}},
		{only: "admin", do: staging + "/allowance", inputFrom: input, then: func(t testing.TB, c *sim.Cloud) { isSet(t, c, c.Group("staging").Allowance) }},
		{name: "clearing the pools", only: "admin", do: staging + "/allowance", first: []actionCase{{do: staging + "/allowance", inputFrom: input}}, input: `{"pools": []}`,
			writes: []string{"rg/update"}, then: func(t testing.TB, c *sim.Cloud) { equal(t, "pools", c.Group("staging").Pools, nil) }},
		{name: "no type", only: "admin", do: staging + "/allowance", input: `{"types": []}`, refused: "types: This is required"},
		{name: "a pool of another grid", only: "admin", do: staging + "/allowance", refused: "_data01: Choose one of",
			inputFrom: func(c *sim.Cloud) string { return fmt.Sprintf(`{"pools": "sep%d_data01"}`, c.SEPs.All()[1].ID) }},
		{name: "a pool that is not listed stays", only: "admin", do: staging + "/allowance", input: `{"cpu_ratio": 3}`, writes: []string{"rg/setCpuAllocationRatio"},
			arrange: func(c *sim.Cloud) { c.Group("staging").Pools = []string{"sep9_old"} },
			then: func(t testing.TB, c *sim.Cloud) {
				equal(t, "ratio", c.Group("staging").CPURatio, 3)
				equal(t, "pools", c.Group("staging").Pools, []string{"sep9_old"})
			}},
		{name: "pools are typed if they cannot be listed", only: "admin", do: staging + "/allowance", input: `{"pools": "ssd"}`, refused: "pools: ssd: Use the SEP",
			faults: []sim.Fault{{Path: "sep/consumption", Status: http.StatusServiceUnavailable}}},
		{name: "not a ratio", only: "admin", do: staging + "/allowance", input: `{"cpu_ratio": "NaN"}`, refused: "cpu_ratio: Use a number"},
		{name: "a type that is not allowed", do: "vms/new/create", input: `{"name": "app-01", "group": "staging", "image": "Debian 12", "cpu": 1, "ram": 512}`,
			arrange: func(c *sim.Cloud) { c.Account(retail).Types = []string{"vins"} }, fails: "type compute are not allowed",
			then: func(t testing.TB, c *sim.Cloud) { equal(t, "no VM", c.VM("app-01") == nil, true) }},
	})
}

func TestATenantHasNoAdminActionsOnAccounts(t *testing.T) {
	w := newWorld(t)
	s := session{w, w.as(sim.Tenant), "user"}
	for _, action := range []string{"accounts/new/create", "accounts/new/onboard", theAccount + "/allowance", staging + "/allowance"} {
		s.post("/api/v1"+s.path(action), "{}").expect(http.StatusNotFound)
	}
}

func TestOnboardingRetryRepeatsNothing(t *testing.T) {
	w := newWorld(t)
	olga := w.as(sim.Admin)
	w.sim.Inject(refusal("rg/create"))
	w.sim.Inject(sim.Fault{Path: "account/addUser", Times: 1}) // lets the first user through
	w.sim.Inject(refusal("account/addUser"))
	id := olga.submit("/api/v1/admin/accounts/new/onboard", customer).ID
	all := []string{"account/create", "rg/create", "account/addUser", "account/addUser"}
	for _, done := range []int{1, 3} {
		equal(t, "the failed step", slices.Index(olga.await(id, "failed").stepStates(), "failed"), done)
		equal(t, "writes", w.writes(), all[:done])
		w.restart()
		olga.decide(id, "retry")
	}
	olga.await(id, "succeeded")
	equal(t, "writes", w.writes(), all)
	w.sim.With(func(c *sim.Cloud) { contosoIsOnboard(t, c) })
}

func TestBrowserOnboardsACustomer(t *testing.T) {
	w := newWorld(t)
	b := w.inBrowser(sim.Admin)
	b.visit("/admin/accounts")
	b.click("Onboard a customer")
	b.fill("Name", "contoso")
	b.pick("Owner", "irina@decs3o")
	b.fill("vCPUs", "16")
	b.fill("Memory", "64gb")
	b.fill("GPUs", "0")
	b.fill("Group name", "shop")
	b.choose("Location", "Central")
	b.fill("Address range", "10.60.0.0/24")
	b.typeInto("Uplink", "internet")
	b.click("internet")
	b.click("Add")
	b.pick("User", "dmitry@decs3o")
	b.choose("Right", "Read and change")
	b.see("Create the account contoso", "Create the resource group shop in contoso", "Give dmitry@decs3o access to contoso", "A limit of 0 forbids GPUs")
	w.sim.Inject(refusal("rg/create"))
	b.confirm("Onboard a customer")
	b.see("not today")
	b.click("Retry")
	b.see("Succeeded")
	b.click("Open contoso")
	b.see("/ 16", "shop", "irina@decs3o")
	equal(t, "writes", w.writes(), []string{"account/create", "rg/create", "account/addUser"})
	w.sim.With(func(c *sim.Cloud) { contosoIsOnboard(t, c) })
}
