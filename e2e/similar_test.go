package e2e

import (
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"testing"

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
	"decort-console/internal/sim"
)

const similarControl = `#actions .item:contains("Create similar")`

// similarForm follows the link on a resource's page.
func similarForm(s harness.Session, named string) harness.Reply {
	s.World.T.Helper()
	link := s.Get(s.Path(named)).Find(similarControl)
	expect.Equal(s.World.T, "the link on "+named+" can be followed", link.Is("a:not([aria-disabled])"), true)
	form := s.Get(link.AttrOr("href", "")).Expect(http.StatusOK)
	expect.Lacks(s.World.T, "the form", form.Body, harness.SecretMark)
	return form
}

// settingsOf reads some values of a resource's record.
func settingsOf(s harness.Session, named string, paths ...string) (values []string) {
	record := []byte(s.Get("/api/v1" + s.Path(named)).Body)
	for _, path := range paths {
		values = append(values, path+"="+string(valueAt(record, path)))
	}
	return values
}

func TestCreateSimilarVM(t *testing.T) {
	settings := []string{"rgId", "imageId", "desc", "cpus", "ram", "driver", "chipset", "hpBacked", "numaAffinity", "tags",
		"disks.0.sizeMax", "disks.0.pool", "interfaces.0.netId", "interfaces.1.netId", "interfaces.2.netId"}
	for _, version := range []sim.Version{sim.V388, sim.V46} {
		t.Run(string(version), func(t *testing.T) {
			t.Parallel()
			harness.InModes(t, "", func(t *testing.T, s harness.Session) {
				s.Act("vms/web-03/delete", "{}")
				form := similarForm(s, "vms/web-01")
				expect.Contains(t, "the form", form.Text(), "filled in from web-01", "Not copied: the data on its disks", "affinity")
				expect.Lacks(t, "the form", form.Text(), "cannot stay", s.VM("web-01").NICs[0].IP.String())
				s.Await(form.Send(nil), "succeeded")
				expect.Equal(t, "the new VM", settingsOf(s, "vms/web-04", settings...), settingsOf(s, "vms/web-01", settings...))

				originals := map[string]string{
					"routed": `"image": "Debian 12", "ram": 1536, "sep": 1601, "pool": "hdd", "network": "custom", "nics": [` +
						`{"vins": "backbone", "ip": "10.100.0.77"}, {"type": "EXTNET", "extnet": 801}], "cloud_init": "password: ` +
						harness.SecretMark + `"`,
					"empty": `"blank": true, "boot_disk": 7, "sep": 1601, "pool": "ssd", "network": "none"`,
				}
				if version == sim.V46 {
					originals["tuned"] = `"diskless": true, "chipset": "Q35", "huge_pages": true, "numa": "loose"`
				}
				for name, input := range originals {
					s.Act("vms/new/create", fmt.Sprintf(`{"name": %q, "group": "production", %s}`, name, input))
					s.Await(similarForm(s, "vms/"+name).Send(nil), "succeeded")
					expect.Equal(t, "the VM like "+name, settingsOf(s, "vms/"+name+"-2", settings...), settingsOf(s, "vms/"+name, settings...))
					expect.Equal(t, "its cloud-init", s.VM(name+"-2").Userdata, "")
				}
			}, harness.WithVersion(version))
		})
	}
}

func TestCreateSimilarSaysWhatCannotBeHad(t *testing.T) {
	harness.InModes(t, "", func(t *testing.T, s harness.Session) {
		s.Sim.With(func(c *sim.Cloud) {
			c.VM("web-01").Image.Status = "DESTROYED"
			c.VM("web-01").Tags["owners"] = "anna, role=db"
		})
		form := similarForm(s, "vms/web-01")
		expect.Contains(t, "the form", form.Text(), "These cannot stay as they are: Image.", "the tag owners")
		form.Submit("#form", nil).Expect(http.StatusUnprocessableEntity)
		expect.Equal(t, "writes", s.Writes(), nil)

		s.Await(form.Send(url.Values{"image": {"Debian 12"}}), "succeeded")
		tags := maps.Clone(s.VM("web-01").Tags)
		delete(tags, "owners")
		expect.Equal(t, "the tags", s.VM("web-04").Tags, tags)
	})
}

func TestCreateSimilarClusterAndBalancer(t *testing.T) {
	harness.InModes(t, "", func(t *testing.T, s harness.Session) {
		s.Act("load-balancers/shop-web/sysctl", `{"sysctl": {"net.core.somaxconn": 8000}}`)
		s.Act("load-balancers/shop-web/make-highly-available", `{"confirm": "shop-web"}`)
		form := similarForm(s, "load-balancers/shop-web")
		expect.Contains(t, "the form", form.Text(), "Not copied: frontends and backends.")
		s.Await(form.Send(nil), "succeeded")
		settings := []string{"rgId", "desc", "extnetId", "vinsId", "HAmode", "sysctlParams"}
		expect.Equal(t, "the new balancer", settingsOf(s, "load-balancers/shop-web-2", settings...),
			settingsOf(s, "load-balancers/shop-web", settings...))

		settings = []string{"rgId", "desc", "ciId", "networkPlugin", "extnetId"}
		for _, group := range []string{"masters", "workers.0", "workers.1", "workers.2"} {
			for _, value := range []string{"name", "num", "cpu", "ram", "disk", "labels", "taints", "annotations"} {
				settings = append(settings, "k8sGroups."+group+"."+value)
			}
		}
		s.Act("clusters/new/create", newCluster("joined", `, "vins": "prod-net", "highly_available": true`))
		s.Act("clusters/new/create", newCluster("public", `, "extnet_only": true, "load_balancer": false, "control_plane_only": true`))
		for name, want := range map[string]string{"shop-prod": "own", "joined": "prod-net", "public": "none"} {
			s.Await(similarForm(s, "clusters/"+name).Send(nil), "succeeded")
			expect.Equal(t, "the cluster like "+name, settingsOf(s, "clusters/"+name+"-2", settings...),
				settingsOf(s, "clusters/"+name, settings...))
			s.Sim.With(func(c *sim.Cloud) {
				made, network := c.Cluster(name+"-2"), "none"
				if made.OwnsVins {
					network = "own"
				} else if made.Vins != nil {
					network = made.Vins.Name
				}
				expect.Equal(t, "its private network", network, want)
				expect.Equal(t, "it has a balancer", made.Balancer != nil, c.Cluster(name).Balancer != nil)
			})
		}
		expect.Equal(t, "the API's balancer is a pair",
			settingsOf(s, fmt.Sprintf("load-balancers/k8s-%d-lb", harness.Peek(s.World, func(c *sim.Cloud) int {
				return c.Cluster("joined-2").ID
			})), "HAmode"), []string{"HAmode=true"})
	})
}

func TestCreateSimilarIsNotForAReaderOrAManagedVM(t *testing.T) {
	w := harness.NewWorld(t)
	node := harness.Peek(w, func(c *sim.Cloud) string { return c.Cluster("shop-prod").Masters.VMs[0].Name })
	for _, c := range []struct {
		login, vm, why string
		status         int
	}{
		{sim.Reader, "web-01", "You may only read here", http.StatusForbidden},
		{sim.Tenant, node, "It is a part of", http.StatusConflict},
	} {
		person := w.As(c.login)
		control := person.Get("/user" + w.VMPath(c.vm)).Find(similarControl + "[aria-disabled]")
		expect.Contains(t, "the control", control.Text(), c.why)
		form := person.Get(fmt.Sprintf("/user/vms/new?_like=%d", w.VM(c.vm).ID))
		expect.Contains(t, "the form, by its address", form.Expect(c.status).Text(), c.why)
	}
	expect.Lacks(t, "a neighbour's form", w.As(sim.Neighbour).Get(fmt.Sprintf("/user/vms/new?_like=%d", w.VM("web-01").ID)).
		Expect(http.StatusForbidden).Body, "web-0")
	w.As(sim.Tenant).Get("/user/disks/new?_like=501").Expect(http.StatusNotFound)
}

func TestBrowserCreatesASimilarVM(t *testing.T) {
	w := harness.NewWorld(t)
	b := w.InBrowser(sim.Tenant)
	b.Visit("/user" + w.VMPath("web-01"))
	b.Click("Actions")
	b.Click("Create similar")
	b.See("This is filled in from web-01.", "Create web-04 in production", "Ubuntu 24.04", "Set the tag role=web")
	b.Fill("vCPUs", "3")
	b.Fill("Name", "web-10")
	b.See("Create web-10 in production")
	b.Create("Create VM")
	b.See("Succeeded")
	expect.Equal(t, "the size", w.SizeOf("web-10"), "3 4096")
	expect.Equal(t, "the tags", w.VM("web-10").Tags, w.VM("web-01").Tags)
}
