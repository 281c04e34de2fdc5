package e2e

import (
	"fmt"
	"net/http"
	"net/url"
	"testing"

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
	"decort-console/internal/sim"
)

// newImage is the input for the image shop-2, with more fields.
func newImage(more string) string {
	return `{"name": "shop-2", "account": "northwind-retail", "grid": "201"` + more + `}`
}

const imageURL = `, "url": "https://files.example.com/shop.qcow2"`

func imageStatusIs(name, want string) func(testing.TB, *sim.Cloud) {
	return func(t testing.TB, c *sim.Cloud) { expect.Equal(t, "status of "+name, c.Image(name).Status, want) }
}

func TestImageCreate(t *testing.T) {
	const create = "images/new/create"
	harness.RunActions(t, []harness.ActionCase{
		{Name: "every option, and no secret shows", Do: create,
			Input: newImage(
				`, "url": " https://files.example.com/shop.qcow2?signature=s3cr3t-url\r\n", "type": "Windows", "firmware": "UEFI", "hot_resize": true,
				"download_user": "ci", "download_password": "s3cr3t download ", "username": "admin", "password": "s3cr3t-guest", "drivers": "kvm_x86, SVA_KVM_X86"`),
			Then: func(t testing.TB, c *sim.Cloud) {
				i := c.Image("shop-2")
				expect.Equal(t, "source", i.Source,
					sim.ImageSource{URL: "https://files.example.com/shop.qcow2?signature=s3cr3t-url", Username: "ci",
						Password: "s3cr3t download "})
				expect.Equal(t, "settings", fmt.Sprintln(i.Status, i.Account.Name, i.Type, i.BootType, i.HotResize,
					i.Drivers, i.Username, i.Password),
					"CREATED northwind-retail windows uefi true [KVM_X86 SVA_KVM_X86] admin s3cr3t-guest\n")
			}},
		{Name: "a chosen pool on 3.8.8", Do: create, Version: sim.V388,
			InputFrom: func(c *sim.Cloud) string {
				return newImage(fmt.Sprintf(`%s, "sep": %d, "pool": "hdd"`, imageURL, c.SEPs.All()[0].ID))
			},
			Then: func(t testing.TB, c *sim.Cloud) { expect.Equal(t, "pool", c.Image("shop-2").Pool.Name, "hdd") }},
		{Name: "a VM boots from it on 4.6", Do: "vms/new/create", Version: sim.V46,
			First: []harness.ActionCase{{Do: create, Input: newImage(imageURL)}},
			Input: `{"name": "app-01", "group": "production", "image": "shop-2"}`,
			Then:  func(t testing.TB, c *sim.Cloud) { expect.Equal(t, "image", c.VM("app-01").Image.Name, "shop-2") }},
		{Name: "public", Do: create, Only: "admin", Input: newImage(imageURL + `, "account": ""`),
			Then: func(t testing.TB, c *sim.Cloud) {
				expect.Equal(t, "public", c.Image("shop-2").Account == nil, true)
			}},
		{Name: "a failed download fails the job", Do: create,
			Input: newImage(`, "url": "https://files.example.com/doomed.qcow2"`),
			Fails: "did not make the change", Then: imageStatusIs("shop-2", "DESTROYED")},
		{Name: "a refusal that quotes the password", Do: create,
			Input: newImage(imageURL + `, "download_user": "ci", "download_password": "s3cr3t-dl"`),
			Faults: []sim.Fault{{Path: "image/create", Status: 400, Body: `"cannot sign in with s3cr3t-dl"`},
				{Path: "image/createImage", Status: 400, Body: `"cannot sign in with s3cr3t-dl"`}},
			Fails: "cannot sign in", Then: func(t testing.TB, c *sim.Cloud) {
				expect.Equal(t, "made", c.Image("shop-2") != nil, false)
			}},

		{Name: "a user's image is private", Do: create, Only: "user", Input: newImage(imageURL + `, "account": ""`),
			Refused: "account: This is required"},
		{Name: "no scheme", Do: create, Input: newImage(`, "url": "files.example.com/a.qcow2"`),
			Refused: "url: Use an address"},
		{Name: "no driver", Do: create, Input: newImage(imageURL + `, "drivers": []`),
			Refused: "drivers: This is required"},
		{Name: "a password with no user", Do: create, Input: newImage(imageURL + `, "download_password": "x"`),
			Refused: "download_password: Give the user name"},
	})
}

func TestImageURLWithAPasswordIsNotShownAgain(t *testing.T) {
	w := harness.NewWorld(t)
	page := w.SignedIn(sim.Tenant).Get("/user/images/new").
		Submit("#form", url.Values{"name": {"shop-2"}, "url": {"https://ci:s3cr3t@files.example.com/a.qcow2"}})
	expect.Contains(t, "the form", page.Expect(http.StatusUnprocessableEntity).Text(),
		"Leave the user name and password out")
	expect.Lacks(t, "the form", page.Body, harness.SecretMark)
}

func TestImageLinkRenameAndDelete(t *testing.T) {
	pointsAt := func(name, target string) func(testing.TB, *sim.Cloud) {
		return func(t testing.TB, c *sim.Cloud) { expect.Equal(t, "target", c.Image(name).Target.Name, target) }
	}
	harness.RunActions(t, []harness.ActionCase{
		{Do: "images/new/create-virtual", Input: `{"name": "stable", "target": "debian 12"}`,
			Writes: []string{"image/createVirtual"}, Then: pointsAt("stable", "Debian 12")},
		{Name: "new VMs follow the link", Do: "vms/new/create",
			Input: `{"name": "app-01", "group": "production", "image": "northwind-current"}`,
			First: []harness.ActionCase{{Do: "images/northwind-current/link", Input: `{"target": "Debian 12"}`}},
			Then: func(t testing.TB, c *sim.Cloud) {
				pointsAt("northwind-current", "Debian 12")(t, c)
				expect.Equal(t, "image", c.VM("app-01").Image.Name, "Debian 12")
			}},
		{Name: "only a virtual image links", Do: "images/northwind-base/link", Input: `{"target": "Debian 12"}`,
			Refused: "Only a virtual image"},
		{Name: "a CD is no target", Do: "images/northwind-current/link", Input: `{"target": "SystemRescue 11"}`,
			Refused: "target: "},

		{Do: "images/northwind-base/rename", Input: `{"name": " Базовый образ "}`, Writes: []string{"image/rename"},
			Then: imageStatusIs("Базовый образ", "CREATED")},
		{Name: "the platform's own", Do: "images/Debian 12/rename", Only: "user", Input: `{"name": "mine"}`,
			Refused: "belongs to the platform"},

		{Name: "even the bin needs the name", Do: "images/northwind-base/delete",
			Refused: "confirm: This cannot be undone"},
		{Name: "to the bin", Do: "images/northwind-base/delete", Input: `{"confirm": "northwind-base"}`,
			Then: imageStatusIs("northwind-base", "DELETED")},
		{Name: "from the bin", Do: "images/northwind-current/delete", Input: `{"confirm": "northwind-current"}`,
			First: []harness.ActionCase{{Do: "images/northwind-current/delete",
				Input: `{"confirm": "northwind-current"}`}}, Then: imageStatusIs("northwind-current", "DESTROYED")},
		{Name: "a CD has its own call", Do: "images/VirtIO drivers/delete", Only: "admin",
			Input:  `{"permanently": true, "confirm": "VirtIO drivers"}`,
			Writes: []string{"image/deleteCDROMImage"}, Then: imageStatusIs("VirtIO drivers", "DESTROYED")},
		{Name: "a CD in use", Do: "images/VirtIO drivers/delete", Only: "admin",
			Input:   `{"permanently": true, "confirm": "VirtIO drivers"}`,
			Arrange: func(c *sim.Cloud) { c.VM("ad-01").CD = c.Image("VirtIO drivers") },
			Refused: "permanently: It is in the drive of ad-01"},
	})
}

// The filters by image and stack are unknown to API 3.8.8, which then lists every VM.
func TestImageAndStackPages(t *testing.T) {
	t.Parallel()
	for _, v := range []sim.Version{sim.V388, sim.V42} {
		t.Run(string(v), func(t *testing.T) {
			t.Parallel()
			harness.InModes(t, "", func(t *testing.T, s harness.Session) {
				base := s.Get(s.Path("images/northwind-base")).Text()
				expect.Contains(t, "the image", base, "northwind-retail", "bastion", "northwind-current")
				expect.Lacks(t, "the image", base, "web-01")
				expect.Contains(t, "the virtual image", s.Get(s.Path("images/northwind-current")).Text(), "Points at",
					"northwind-base")
				expect.Contains(t, "the delete's preview",
					s.Post("/api/v1"+s.Path("images/northwind-base/delete")+"?dry_run=true", "{}").Body, "bastion",
					"northwind-current")

				path := s.Path("stacks/" + s.VM("web-01").Stack.Name)
				stack := s.Get(path)
				expect.Contains(t, "the stack", stack.Text(), "4 : 1", "KVM_X86")
				expect.Lacks(t, "the stack", stack.Body+s.Get("/api/v1"+path).Body+
					s.Get("/api/v1/"+s.Mode+"/stacks").Body, harness.SecretMark, "web-02")
				if s.Mode == "admin" {
					expect.Contains(t, "the stack", stack.Text(), "web-01", "Central")
					expect.Contains(t, "its software", s.Get(path+"?tab=software").Text(), "qemu-system-x86")
				}
				s.KeptToItsAPIGroup()
			}, harness.WithVersion(v))
		})
	}
}

func TestImagesAndServicesAreReadOnlyToAReader(t *testing.T) {
	w := harness.NewWorld(t)
	s := w.Session(w.As(sim.Reader), "user")
	for action, input := range map[string]string{
		"images/northwind-base/rename": `{"name": "mine"}`, "services/docflow/stop": "{}",
	} {
		s.Forbidden("/api/v1"+s.Path(action), input)
	}
	s.Forbidden("/api/v1/user/images/new/create-virtual", `{"name": "mine", "target": "Debian 12"}`)
}
