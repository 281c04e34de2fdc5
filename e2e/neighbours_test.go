package e2e

import (
	"fmt"
	"net/http"
	"net/url"
	"path"
	"strings"
	"testing"
	"time"

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
	"decort-console/internal/sim"
)

func tenantSession(t *testing.T) harness.Session {
	w := harness.NewWorld(t)
	return w.Session(w.As(sim.Tenant), "user")
}

func TestADestroyConfirmedInTheBinSparesWhatIsRestored(t *testing.T) {
	for _, named := range []string{"clusters/shop-prod", "vms/batch-01", "disks/spare-data",
		"load-balancers/shop-web"} {
		t.Run(named, func(t *testing.T) {
			w := harness.NewWorld(t)
			s, name := w.Session(w.SignedIn(sim.Tenant), "user"), path.Base(named)
			s.Act(named+"/delete", "{}")
			confirmation := s.Get(s.Path(named+"/delete")).Submit("#form", nil)
			later := s.Submit("/api/v1"+s.Path(named+"/delete"), runAt(time.Hour, `, "confirm": "`+name+`"`))
			s.Act(named+"/restore", "{}")
			sent := len(w.Writes())

			expect.Contains(t, "the open form", confirmation.Submit("#form", url.Values{"_confirm": {name}}).Text(),
				"changed since")
			s.Skip(time.Hour)
			expect.Contains(t, "the error", s.AwaitPast(later.ID, "failed").Error.Message,
				"no longer in the recycle bin")
			expect.Equal(t, "writes", w.Writes()[sent:], nil)
		})
	}
}

func TestARestoreThatWouldLeaveMoreUndoneSendsNothing(t *testing.T) {
	s := tenantSession(t)
	s.Act("vms/db-01/delete", "{}")
	later := s.Submit("/api/v1"+s.Path("vms/db-01/restore"), runAt(time.Hour, `, "start": true`))
	s.Act("vms/batch-01/attach-disk", `{"disk": "db-01-data"}`)
	s.Skip(time.Hour)
	expect.Contains(t, "the error", s.AwaitPast(later.ID, "failed").Error.Message, "Nothing was sent",
		"Another VM has it")
	expect.Equal(t, "the VM", s.VM("db-01").Status, "DELETED")
}

func TestLoweredRightsComeBackByAnyWay(t *testing.T) {
	const account = "accounts/tailspin-logistics/"
	for name, wayBack := range map[string]func(harness.Session){
		"through the recycle bin": func(s harness.Session) {
			s.Act(account+"delete", `{"with_contents": true, "confirm": "tailspin-logistics"}`)
			s.Act(account+"restore", `{"start": true}`)
		},
		"after a second disable": func(s harness.Session) {
			s.Sim.With(func(c *sim.Cloud) { c.Account("tailspin-logistics").Status = "CONFIRMED" })
			s.Act(account+"disable", "{}")
			s.Act(account+"enable", `{"start": true}`)
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := harness.NewWorld(t)
			s := w.Session(w.As(sim.Admin), "admin")
			s.Act(account+"disable", `{"lower_rights": true}`)
			wayBack(s)
			w.Sim.With(func(c *sim.Cloud) {
				grants := c.Account("tailspin-logistics").ACL
				expect.Equal(t, "rights", fmt.Sprint(len(grants), " ", grants[0].User.Name, " ", grants[0].Right),
					"1 marat@decs3o ARCXDU")
			})
		})
	}
}

// writerOf is the account's reader, with the right to change one VM.
func writerOf(t *testing.T, vm string) (anna, viktor harness.Session) {
	anna = tenantSession(t)
	anna.Sim.With(func(c *sim.Cloud) { c.VM(vm).ACL = sim.ACL{{User: c.User(sim.Reader), Right: sim.RightWrite}} })
	return anna, anna.Session(anna.As(sim.Reader), "user")
}

func TestAPlanLeavesAloneWhatItsAuthorMayOnlyRead(t *testing.T) {
	const reason = "you may only read"
	t.Run("a change of address", func(t *testing.T) {
		_, viktor := writerOf(t, "web-02")
		input := harness.Peek(viktor.World, nicOf("web-02", 0, `, "ip": "10.10.0.77", "repoint": true`))
		expect.Contains(t, "the preview", viktor.Preview("vms/web-02/change-ip", input).String(), "Left undone", reason)
		viktor.Act("vms/web-02/change-ip", input)
		expect.Equal(t, "writes", viktor.Writes(), []string{"compute/changeIp"})
	})
	t.Run("a delete", func(t *testing.T) {
		_, viktor := writerOf(t, "web-02")
		expect.Contains(t, "the preview", viktor.Preview("vms/web-02/delete", `{"tidy": true}`).String(), "Left undone",
			reason)
		viktor.Act("vms/web-02/delete", `{"tidy": true}`)
		expect.Equal(t, "the VM", viktor.VM("web-02").Status, "DELETED")
	})
	t.Run("a restore", func(t *testing.T) {
		anna, viktor := writerOf(t, "db-01")
		anna.Act("vms/db-01/delete", "{}")
		expect.Contains(t, "the preview", viktor.Preview("vms/db-01/restore", "{}").String(), "Attach db-01-data",
			reason)
		viktor.Act("vms/db-01/restore", `{"start": true}`)
		expect.Equal(t, "power", viktor.PowerOf("db-01"), []string{"STARTED"})
	})
	t.Run("a free disk, and a disk that would become one", func(t *testing.T) {
		_, viktor := writerOf(t, "db-01")
		viktor.Post("/api/v1"+viktor.Path("vms/db-01/attach-disk"), `{"disk": "spare-data"}`).
			Expect(http.StatusForbidden)
		viktor.Post("/api/v1"+viktor.Path("disks/db-01-data/delete"), "{}").Expect(http.StatusForbidden)
		viktor.Post(userAPI+"/images/new/create-virtual", `{"name": "zz", "target": "Debian 12"}`).
			Expect(http.StatusForbidden)
		expect.Equal(t, "writes", viktor.Writes(), nil)
	})
}

func TestADeleteSaysWhatItCannotTidy(t *testing.T) {
	for name, first := range map[string]string{"disabled": "disable", "in the recycle bin": "delete"} {
		t.Run(name, func(t *testing.T) {
			s := tenantSession(t)
			s.Act("load-balancers/shop-web/"+first, "{}")
			const input = `{"tidy": true, "permanently": true, "confirm": "web-02"}`
			expect.Contains(t, "the preview", s.Preview("vms/web-02/delete", input).String(),
				"Left undone: “Take the server web-02", name, "whatever gets the address next")
			s.Act("vms/web-02/delete", input)
			expect.Equal(t, "the VM", s.VM("web-02").Status, "DESTROYED")
		})
	}
}

func TestANetworksRestorePutsItsRoutesBack(t *testing.T) {
	s := tenantSession(t)
	s.Act("vins/stage-net/add-route", `{"destination": "172.20.0.0/16", "gateway": "10.20.0.2"}`)
	s.Act("vins/stage-net/delete", `{"detach": true, "confirm": "stage-net"}`)
	network := func(c *sim.Cloud) *sim.Vins {
		return c.Vins.Find(func(v *sim.Vins) bool { return v.Name == "stage-net" })
	}
	s.Sim.With(func(c *sim.Cloud) { network(c).Routes = nil }) // as a platform may have it
	s.Act("vins/stage-net/restore", `{"restart_vms": true}`)
	expect.Equal(t, "its routes", len(harness.Peek(s.World, network).Routes), 1)
}

func TestARestoreSaysThatAVMHasNoNetwork(t *testing.T) {
	s := tenantSession(t)
	s.Act("vms/stage-app/delete", "{}")
	expect.Lacks(t, "the preview", s.Preview("vms/stage-app/restore", "{}").String(), "no network")
	s.Act("vins/stage-net/delete", `{"detach": true, "confirm": "stage-net"}`)
	expect.Contains(t, "the preview", s.Preview("vms/stage-app/restore", "{}").String(),
		"stage-app comes back with no network")
}

func TestADisksRestoreAttachesItAgain(t *testing.T) {
	harness.InModes(t, "", func(t *testing.T, s harness.Session) {
		s.Act("disks/ledger-exchange/delete", "{}")
		s.Act("disks/ledger-exchange/restore", "{}")
		s.Sim.With(func(c *sim.Cloud) { expect.Equal(t, "its VMs", len(c.Disk("ledger-exchange").VMs), 2) })
	})
}

func TestWhatIsSuspendedIsNotRebuilt(t *testing.T) {
	s := tenantSession(t)
	s.Sim.With(func(c *sim.Cloud) { c.Group("production").Status = "DISABLED" })
	for action, input := range map[string]string{
		"vms/web-01/redeploy": `{"image": "Debian 12", "confirm": "web-01"}`, "vms/db-01/rollback": "{}",
		"disks/spare-data/attach": `{"vm": "batch-01"}`,
	} {
		expect.Contains(t, action, s.Post("/api/v1"+s.Path(action), input).Body, "production is disabled")
	}
	expect.Equal(t, "writes", s.Writes(), nil)
}

func TestABalancerThatStopsNamesItsPorts(t *testing.T) {
	s := tenantSession(t)
	for _, action := range []string{"disable", "stop"} {
		expect.Contains(t, action, s.Preview("load-balancers/shop-web/"+action, "{}").String(), "stops answering",
			"web-02")
	}
}

func TestARestoreShowsEachQuotaOnce(t *testing.T) {
	w := harness.NewWorld(t)
	s := w.Session(w.SignedIn(sim.Tenant), "user")
	s.Act("vms/db-01/delete", "{}")
	form := s.Get(s.Path("vms/db-01/restore")).Text()
	expect.Equal(t, "meters of disks", strings.Count(form, "Disks, full size (resource group production)"), 1)
	w.Sim.With(func(c *sim.Cloud) { c.Group("production").Quota.CPU = 1 })
	refusal := harness.Decode[harness.Problem](s.Post("/api/v1"+s.Path("vms/db-01/restore"), "{}"))
	expect.Equal(t, "how the refusal starts", refusal.Detail[:14], "Over the quota")
}
