package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
	"decort-console/internal/sim"
)

const customer = `{"name": "contoso", "owner": "Irina", "email": "irina@example.com", "cpu": 16, "ram": "64 GB", "gpus": 0,
	"group": "shop", "location": "Central", "cidr": "10.60.0.0/24", "uplink": "internet",
	"users": [{"user": "dmitry", "right": "write"}, {"user": "viktor"}]}`

func contosoIsOnboard(t testing.TB, c *sim.Cloud) {
	expect.Equal(t, "accounts", len(c.Accounts.Where(func(a *sim.Account) bool { return a.Name == "contoso" })), 1)
	a, g := c.Account("contoso"), c.Group("shop")
	expect.Equal(t, "quota", a.Quota, sim.Quota{CPU: 16, RAM: 64 << 10, Disk: -1, PublicIPs: -1, Traffic: -1, GPUs: 0})
	expect.Equal(t, "rights", []string{rightIn(a.ACL, "irina"), rightIn(a.ACL, "dmitry"), rightIn(g.ACL, "irina"),
		rightIn(g.ACL, sim.Admin)}, []string{"ARCXDU", "RCX", "ARCXDU", ""})
	vins := c.Vins.Get(g.DefaultNet.ID)
	expect.Equal(t, "the group", fmt.Sprintln(g.Account.Name, g.Grid.Name, vins.Prefix, vins.Uplink.Network.Name),
		"contoso Central 10.60.0.0/24 internet\n")
}

func TestAccountCreate(t *testing.T) {
	const create, onboard = "accounts/new/create", "accounts/new/onboard"
	cases := []harness.ActionCase{
		{Name: "in order, with the owner added once", Do: create,
			Writes: []string{"account/create", "account/disable", "account/addUser"},
			Input:  `{"name": "contoso", "owner": "irina", "email": "irina@example.com", "disabled": true, "send_access_emails": false, "users": [{"user": "irina"}, {"user": "dmitry"}]}`,
			Then: func(t testing.TB, c *sim.Cloud) {
				a := c.Account("contoso")
				expect.Equal(t, "the account", fmt.Sprintln(a.Status, a.Email, a.Quiet, a.Quota.CPU,
					rightIn(a.ACL, "irina"), rightIn(a.ACL, "dmitry")), "DISABLED irina@example.com true -1 ARCXDU R\n")
			}},
		{Name: "with a new owner", Do: onboard, Writes: []string{"user/create", "account/create", "rg/create"},
			Input: `{"name": "contoso", "new_owner": true, "owner": "newcomer@decs3o", "email": "n@example.com", "location": "North"}`,
			Then: func(t testing.TB, c *sim.Cloud) {
				expect.Equal(t, "address and right", append(c.User(sim.Stranger).Emails,
					rightIn(c.Account("contoso").ACL, sim.Stranger)), []string{"n@example.com", "ARCXDU"})
			}},
		{Name: "a new owner needs an address", Do: create,
			Input:   `{"name": "contoso", "new_owner": true, "owner": "pavel@decs3o"}`,
			Refused: "email: This is required"},
		{Name: "a new owner needs an SSO", Do: create,
			Input:   `{"name": "contoso", "new_owner": true, "owner": "pavel", "email": "p@example.com"}`,
			Refused: "owner: For sign-in"},
		{Name: "an uplink kept for other accounts", Do: onboard, Input: customer, Refused: "uplink: internet ",
			Arrange: func(c *sim.Cloud) { c.Extnets.All()[0].Sharing = sim.Sharing{c.Account(retail)} }},
		{Name: "an unknown owner", Do: create, Input: `{"name": "contoso", "owner": "nobody"}`,
			Refused: "owner: nobody was not found"},
		{Name: "a bad address", Do: create,
			Input:   `{"name": "contoso", "owner": "irina", "email": "irina at example.com"}`,
			Refused: "email: Use an address"},
		{Name: "a name in the bin", Do: create, Input: `{"name": "helios-media", "owner": "irina"}`,
			Refused: "name: One in the recycle bin",
			Arrange: func(c *sim.Cloud) { c.Account("helios-media").Status = "DELETED" }},
		{Name: "onboarding on 3.8.8", Do: onboard, Input: customer, Version: sim.V388, Then: contosoIsOnboard},
		{Name: "onboarding with lost replies", Do: onboard, Input: customer, Version: sim.V46, Then: contosoIsOnboard,
			Faults: []sim.Fault{{Path: "account/create", Times: 1, Drop: true, AfterEffect: true},
				{Path: "rg/create", Times: 1, Status: 503, AfterEffect: true}},
			Writes: []string{"account/create", "rg/create", "account/addUser", "account/addUser"}},
		{Name: "a quota with no room for the uplink", Do: onboard,
			Input: strings.Replace(customer, `"gpus"`, `"public_ips"`, 1), Refused: "public_ips: The uplink needs"},
	}
	for i := range cases {
		cases[i].Only = "admin"
	}
	harness.RunActions(t, cases)
}

func TestAllowance(t *testing.T) {
	input := func(c *sim.Cloud) string {
		return fmt.Sprintf(
			`{"types": "VINS, lb", "cpu_allocation": "strict", "cpu_ratio": "1,5", "pools": "SEP%[1]d_ssd,\r\nsep%[1]d_hdd"}`, c.SEPs.All()[0].ID)
	}
	isSet := func(t testing.TB, c *sim.Cloud, got sim.Allowance) {
		sep := fmt.Sprint("sep", c.SEPs.All()[0].ID)
		expect.Equal(t, "allowance", got, sim.Allowance{StrictCPU: true, CPURatio: 1.5, Types: []string{"vins", "lb"},
			Pools: []string{sep + "_ssd", sep + "_hdd"}})
	}
	harness.RunActions(t, []harness.ActionCase{
		{Only: "admin", Do: theAccount + "/allowance", InputFrom: input, Then: func(t testing.TB, c *sim.Cloud) {
			isSet(t, c, c.Account(retail).Allowance)
			expect.Equal(t, "quiet and CPUs", fmt.Sprint(c.Account(retail).Quiet, c.Account(retail).Quota.CPU),
				"false 256")
		}},
		{Only: "admin", Do: staging + "/allowance", InputFrom: input, Then: func(t testing.TB, c *sim.Cloud) {
			isSet(t, c, c.Group("staging").Allowance)
		}},
		{Name: "clearing the pools", Only: "admin", Do: staging + "/allowance",
			First: []harness.ActionCase{{Do: staging + "/allowance", InputFrom: input}}, Input: `{"pools": []}`,
			Writes: []string{"rg/update"}, Then: func(t testing.TB, c *sim.Cloud) {
				expect.Equal(t, "pools", c.Group("staging").Pools, nil)
			}},
		{Name: "no type", Only: "admin", Do: staging + "/allowance", Input: `{"types": []}`,
			Refused: "types: This is required"},
		{Name: "a pool of another grid", Only: "admin", Do: staging + "/allowance",
			Refused: "_data01: It is no longer there",
			InputFrom: func(c *sim.Cloud) string {
				return fmt.Sprintf(`{"pools": "sep%d_data01"}`, c.SEPs.All()[1].ID)
			}},
		{Name: "a pool that is not listed stays", Only: "admin", Do: staging + "/allowance", Input: `{"cpu_ratio": 3}`,
			Writes:  []string{"rg/setCpuAllocationRatio"},
			Arrange: func(c *sim.Cloud) { c.Group("staging").Pools = []string{"sep9_old"} },
			Then: func(t testing.TB, c *sim.Cloud) {
				expect.Equal(t, "ratio", c.Group("staging").CPURatio, 3)
				expect.Equal(t, "pools", c.Group("staging").Pools, []string{"sep9_old"})
			}},
		{Name: "pools are typed if they cannot be listed", Only: "admin", Do: staging + "/allowance",
			Input: `{"pools": "ssd"}`, Refused: "pools: ssd: Use the SEP",
			Faults: []sim.Fault{{Path: "sep/consumption", Status: http.StatusServiceUnavailable}}},
		{Name: "not a ratio", Only: "admin", Do: staging + "/allowance", Input: `{"cpu_ratio": "NaN"}`,
			Refused: "cpu_ratio: Use a number"},
		{Name: "a type that is not allowed", Do: "vms/new/create",
			Input:   `{"name": "app-01", "group": "staging", "image": "Debian 12", "cpu": 1, "ram": 512}`,
			Arrange: func(c *sim.Cloud) { c.Account(retail).Types = []string{"vins"} },
			Fails:   "type compute are not allowed",
			Then:    func(t testing.TB, c *sim.Cloud) { expect.Equal(t, "no VM", c.VM("app-01") == nil, true) }},
	})
}

func TestATenantHasNoAdminActionsOnAccounts(t *testing.T) {
	w := harness.NewWorld(t)
	s := w.Session(w.As(sim.Tenant), "user")
	for _, action := range []string{"accounts/new/create", "accounts/new/onboard", theAccount + "/allowance",
		staging + "/allowance"} {
		s.Post("/api/v1"+s.Path(action), "{}").Expect(http.StatusNotFound)
	}
}

func TestOnboardingRetryRepeatsNothing(t *testing.T) {
	w := harness.NewWorld(t)
	olga := w.As(sim.Admin)
	w.Sim.Inject(harness.Refusal("rg/create"))
	w.Sim.Inject(sim.Fault{Path: "account/addUser", Times: 1}) // lets the first user through
	w.Sim.Inject(harness.Refusal("account/addUser"))
	id := olga.Submit("/api/v1/admin/accounts/new/onboard", customer).ID
	all := []string{"account/create", "rg/create", "account/addUser", "account/addUser"}
	for _, done := range []int{1, 3} {
		expect.Equal(t, "the failed step", slices.Index(olga.Await(id, "failed").StepStates(), "failed"), done)
		expect.Equal(t, "writes", w.Writes(), all[:done])
		w.Restart()
		olga.Decide(id, "retry")
	}
	olga.Await(id, "succeeded")
	expect.Equal(t, "writes", w.Writes(), all)
	w.Sim.With(func(c *sim.Cloud) { contosoIsOnboard(t, c) })
}

func TestBrowserOnboardsACustomer(t *testing.T) {
	w := harness.NewWorld(t)
	b := w.InBrowser(sim.Admin)
	b.Visit("/admin/accounts")
	b.Click("Onboard a customer")
	b.Fill("Name", "contoso")
	b.Pick("Owner", "irina@decs3o")
	b.Fill("vCPUs", "16")
	b.Fill("Memory", "64gb")
	b.Fill("GPUs", "0")
	b.Fill("Group name", "shop")
	b.Choose("Location", "Central")
	b.Fill("Address range", "10.60.0.0/24")
	b.TypeInto("Uplink", "internet")
	b.Click("internet")
	b.Click("Add")
	b.Pick("User", "dmitry@decs3o")
	b.Choose("Right", "Read and change")
	b.See("Create the account contoso", "Create the resource group shop in contoso",
		"Give dmitry@decs3o access to contoso", "A limit of 0 forbids GPUs")
	w.Sim.Inject(harness.Refusal("rg/create"))
	b.Create("Onboard a customer")
	b.See("not today")
	b.Click("Retry")
	b.See("Succeeded")
	b.Click("Open contoso")
	b.See("/ 16", "shop", "irina@decs3o")
	expect.Equal(t, "writes", w.Writes(), []string{"account/create", "rg/create", "account/addUser"})
	w.Sim.With(func(c *sim.Cloud) { contosoIsOnboard(t, c) })
}
