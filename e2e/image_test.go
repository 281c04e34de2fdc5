package e2e

import (
	"fmt"
	"net/http"
	"net/url"
	"testing"

	"decort-console/internal/sim"
)

// newImage is the input for the image shop-2, with more fields.
func newImage(more string) string {
	return `{"name": "shop-2", "account": "northwind-retail", "grid": "201"` + more + `}`
}

const imageURL = `, "url": "https://files.example.com/shop.qcow2"`

func imageStatusIs(name, want string) func(testing.TB, *sim.Cloud) {
	return func(t testing.TB, c *sim.Cloud) { equal(t, "status of "+name, c.Image(name).Status, want) }
}

func TestImageCreate(t *testing.T) {
	const create = "images/new/create"
	runActions(t, []actionCase{
		{name: "every option, and no secret shows", do: create,
			input: newImage(`, "url": " https://files.example.com/shop.qcow2?signature=s3cr3t-url\r\n", "type": "Windows", "firmware": "UEFI", "hot_resize": true,
				"download_user": "ci", "download_password": "s3cr3t download ", "username": "admin", "password": "s3cr3t-guest", "drivers": "kvm_x86, SVA_KVM_X86"`),
			then: func(t testing.TB, c *sim.Cloud) {
				i := c.Image("shop-2")
				equal(t, "source", i.Source, sim.ImageSource{URL: "https://files.example.com/shop.qcow2?signature=s3cr3t-url", Username: "ci", Password: "s3cr3t download "})
				equal(t, "settings", fmt.Sprintln(i.Status, i.Account.Name, i.Type, i.BootType, i.HotResize, i.Drivers, i.Username, i.Password),
					"CREATED northwind-retail windows uefi true [KVM_X86 SVA_KVM_X86] admin s3cr3t-guest\n")
			}},
		{name: "a chosen pool on 3.8.8", do: create, version: sim.V388,
			inputFrom: func(c *sim.Cloud) string {
				return newImage(fmt.Sprintf(`%s, "sep": %d, "pool": "hdd"`, imageURL, c.SEPs.All()[0].ID))
			},
			then: func(t testing.TB, c *sim.Cloud) { equal(t, "pool", c.Image("shop-2").Pool.Name, "hdd") }},
		{name: "a VM boots from it on 4.6", do: "vms/new/create", version: sim.V46, first: []actionCase{{do: create, input: newImage(imageURL)}},
			input: `{"name": "app-01", "group": "production", "image": "shop-2"}`,
			then:  func(t testing.TB, c *sim.Cloud) { equal(t, "image", c.VM("app-01").Image.Name, "shop-2") }},
		{name: "public", do: create, only: "admin", input: newImage(imageURL + `, "account": ""`),
			then: func(t testing.TB, c *sim.Cloud) { equal(t, "public", c.Image("shop-2").Account == nil, true) }},
		{name: "a failed download fails the job", do: create, input: newImage(`, "url": "https://files.example.com/doomed.qcow2"`),
			fails: "did not make the change", then: imageStatusIs("shop-2", "DESTROYED")},
		{name: "a refusal that quotes the password", do: create, input: newImage(imageURL + `, "download_user": "ci", "download_password": "s3cr3t-dl"`),
			faults: []sim.Fault{{Path: "image/create", Status: 400, Body: `"cannot sign in with s3cr3t-dl"`}, {Path: "image/createImage", Status: 400, Body: `"cannot sign in with s3cr3t-dl"`}},
			fails:  "cannot sign in", then: func(t testing.TB, c *sim.Cloud) { equal(t, "made", c.Image("shop-2") != nil, false) }},

		{name: "a user's image is private", do: create, only: "user", input: newImage(imageURL + `, "account": ""`), refused: "account: This is required"},
		{name: "no scheme", do: create, input: newImage(`, "url": "files.example.com/a.qcow2"`), refused: "url: Use an address"},
		{name: "no driver", do: create, input: newImage(imageURL + `, "drivers": []`), refused: "drivers: This is required"},
		{name: "a password with no user", do: create, input: newImage(imageURL + `, "download_password": "x"`), refused: "download_password: Give the user name"},
	})
}

func TestImageURLWithAPasswordIsNotShownAgain(t *testing.T) {
	w := newWorld(t)
	page := w.signedIn(sim.Tenant).get("/user/images/new").submit("#form", url.Values{"name": {"shop-2"}, "url": {"https://ci:s3cr3t@files.example.com/a.qcow2"}})
	contains(t, "the form", page.expect(http.StatusUnprocessableEntity).text(), "Leave the user name and password out")
	lacks(t, "the form", page.body, secretMark)
}

func TestImageLinkRenameAndDelete(t *testing.T) {
	pointsAt := func(name, target string) func(testing.TB, *sim.Cloud) {
		return func(t testing.TB, c *sim.Cloud) { equal(t, "target", c.Image(name).Target.Name, target) }
	}
	runActions(t, []actionCase{
		{do: "images/new/create-virtual", input: `{"name": "stable", "target": "debian 12"}`, writes: []string{"image/createVirtual"}, then: pointsAt("stable", "Debian 12")},
		{name: "new VMs follow the link", do: "vms/new/create", input: `{"name": "app-01", "group": "production", "image": "northwind-current"}`,
			first: []actionCase{{do: "images/northwind-current/link", input: `{"target": "Debian 12"}`}},
			then: func(t testing.TB, c *sim.Cloud) {
				pointsAt("northwind-current", "Debian 12")(t, c)
				equal(t, "image", c.VM("app-01").Image.Name, "Debian 12")
			}},
		{name: "only a virtual image links", do: "images/northwind-base/link", input: `{"target": "Debian 12"}`, refused: "Only a virtual image"},
		{name: "a CD is no target", do: "images/northwind-current/link", input: `{"target": "SystemRescue 11"}`, refused: "target: "},

		{do: "images/northwind-base/rename", input: `{"name": " Базовый образ "}`, writes: []string{"image/rename"}, then: imageStatusIs("Базовый образ", "CREATED")},
		{name: "the platform's own", do: "images/Debian 12/rename", only: "user", input: `{"name": "mine"}`, refused: "belongs to the platform"},

		{name: "even the bin needs the name", do: "images/northwind-base/delete", refused: "confirm: This cannot be undone"},
		{name: "to the bin", do: "images/northwind-base/delete", input: `{"confirm": "northwind-base"}`, then: imageStatusIs("northwind-base", "DELETED")},
		{name: "from the bin", do: "images/northwind-current/delete", input: `{"confirm": "northwind-current"}`,
			first: []actionCase{{do: "images/northwind-current/delete", input: `{"confirm": "northwind-current"}`}}, then: imageStatusIs("northwind-current", "DESTROYED")},
		{name: "a CD has its own call", do: "images/VirtIO drivers/delete", only: "admin", input: `{"permanently": true, "confirm": "VirtIO drivers"}`,
			writes: []string{"image/deleteCDROMImage"}, then: imageStatusIs("VirtIO drivers", "DESTROYED")},
		{name: "a CD in use", do: "images/VirtIO drivers/delete", only: "admin", input: `{"permanently": true, "confirm": "VirtIO drivers"}`,
			arrange: func(c *sim.Cloud) { c.VM("ad-01").CD = c.Image("VirtIO drivers") }, refused: "permanently: It is in the drive of ad-01"},
	})
}

// The filters by image and stack are unknown to API 3.8.8, which then lists every VM.
func TestImageAndStackPages(t *testing.T) {
	t.Parallel()
	for _, v := range []sim.Version{sim.V388, sim.V42} {
		t.Run(string(v), func(t *testing.T) {
			t.Parallel()
			inModes(t, "", func(t *testing.T, s session) {
				base := s.get(s.path("images/northwind-base")).text()
				contains(t, "the image", base, "northwind-retail", "bastion", "northwind-current")
				lacks(t, "the image", base, "web-01")
				contains(t, "the virtual image", s.get(s.path("images/northwind-current")).text(), "Points at", "northwind-base")
				contains(t, "the delete's preview", s.post("/api/v1"+s.path("images/northwind-base/delete")+"?dry_run=true", "{}").body, "bastion", "northwind-current")

				path := s.path("stacks/" + s.vm("web-01").Stack.Name)
				stack := s.get(path)
				contains(t, "the stack", stack.text(), "4 : 1", "KVM_X86")
				lacks(t, "the stack", stack.body+s.get("/api/v1"+path).body+s.get("/api/v1/"+s.mode+"/stacks").body, secretMark, "web-02")
				if s.mode == "admin" {
					contains(t, "the stack", stack.text(), "web-01", "Central")
					contains(t, "its software", s.get(path+"?tab=software").text(), "qemu-system-x86")
				}
				s.keptToItsAPIGroup()
			}, version(v))
		})
	}
}

func TestImagesAndServicesAreReadOnlyToAReader(t *testing.T) {
	w := newWorld(t)
	s := session{w, w.as(sim.Reader), "user"}
	for action, input := range map[string]string{
		"images/northwind-base/rename": `{"name": "mine"}`, "images/new/create-virtual": `{"name": "mine", "target": "Debian 12"}`, "services/docflow/stop": "{}",
	} {
		contains(t, action, s.await(s.submit("/api/v1"+s.path(action), input).ID, "failed").Error.Message, "do not have the right")
	}
}
