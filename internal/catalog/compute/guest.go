package compute

import (
	"cmp"
	"net/netip"
	"regexp"
	"slices"
	"strings"

	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/form"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
)

const (
	// loginLabel also finds the login again among a job's changes.
	loginLabel i18n.Key = "SSH login"
	// plainLogin is for an image that names none.
	plainLogin = "user"
)

var loginForm = regexp.MustCompile(`^[a-z_][a-z0-9_.-]{0,31}$`)

// A Guest is what new VMs are set up with at their first boot.
type Guest struct {
	keys                  []string
	typedLogin, cloudInit string
	// These follow from the image.
	usualLogin string
	windows    bool
}

// For is the same set-up for the VMs of an image.
func (g Guest) For(image decort.Image) Guest {
	g.usualLogin, g.windows = plainLogin, strings.EqualFold(image.Type, "windows")
	if loginForm.MatchString(image.Username) {
		g.usualLogin = image.Username
	}
	return g
}

func (g Guest) login() string { return cmp.Or(g.typedLogin, g.usualLogin) }

// Declare asks for SSH keys, their login and cloud-init.
func (g *Guest) Declare(f *resource.Form, image decort.Image) {
	*g = g.For(image)
	keyFields(f, &g.keys)
	f.Text(&g.typedLogin, "ssh_login", loginLabel).Optional().Example(g.usualLogin).
		Hint("It gets the keys. If your cloud-init does not declare it, it may use sudo.").
		Must(loginForm.MatchString, "Use up to 32 small Latin letters, digits and - _ . starting with a letter.").
		Must(func(string) bool {
			return len(g.keys) > 0
		}, "This login is made for SSH keys. Give a key, or leave it empty.")
	cloudInitFields(f, &g.cloudInit)
}

// carryGuestFields keeps what Declare was given while a VM has no image, as the person may go back to one.
func carryGuestFields(f *resource.Form) {
	f.Carry("saved_keys", false)
	f.Carry("ssh_keys", true)
	f.Carry("ssh_login", false)
	f.Carry("saved_cloud_init", false)
	f.Carry("cloud_init", true)
}

// CloudInitField takes what UserData can turn into a mapping.
func CloudInitField(f *resource.Form, into *string) *form.Input[string] {
	return f.ExactDocument(into, "cloud_init", "Cloud-init").Example(CloudConfigHeader).Check(CheckCloudInit)
}

// CheckCloudInit says why the platform could not be given a text.
func CheckCloudInit(text string) error {
	_, err := parseCloudInit(text)
	return err
}

// UserData joins the keys and cloud-init, since the platform has no parameter for keys.
func (g Guest) UserData() (string, error) {
	if len(g.keys) == 0 {
		return UserData(g.cloudInit), nil
	}
	config, err := parseCloudInit(g.cloudInit)
	if err == nil {
		err = addKeys(config, g.login(), g.keys)
	}
	if err != nil {
		return "", form.Invalid("cloud_init", "%s", err)
	}
	return encodeConfig(config), nil
}

// Describe shows, on the step that makes the VMs, what becomes of the keys and cloud-init.
func (g Guest) Describe(p *plan.Plan, step plan.Step) plan.Step {
	if g.windows {
		if len(g.keys) > 0 || g.cloudInit != "" {
			p.Warn("Windows guests get no user data, so SSH keys and cloud-init are likely to have no effect.")
		}
		return step
	}
	if len(g.keys) > 0 {
		step = step.Set("SSH keys", i18n.M("%s {key|keys}", len(g.keys))).Set(loginLabel, i18n.Raw(g.login()))
	}
	if hasSetting(g.cloudInit, "ssh_authorized_keys") {
		p.WarnOnce("Keys at the top level of cloud-init may reach no login on this platform. Give them as SSH public keys.")
	}
	return ShowCloudInit(step, g.cloudInit)
}

// ShowCloudInit says on a step how a script is sent. It never shows the text, which may hold secrets.
func ShowCloudInit(step plan.Step, cloudInit string) plan.Step {
	switch {
	case strings.TrimSpace(cloudInit) == "":
		return step
	case isScript(cloudInit):
		return step.Set("Cloud-init", i18n.M("The script is saved as %s (write_files), and run once as root (runcmd)",
			scriptPath)).
			Warn("The script takes the place of any commands that the platform itself runs at the first boot.")
	case hasSetting(cloudInit, "runcmd"):
		step = step.Warn("Your runcmd takes the place of any commands that the platform itself runs at the first boot.")
	}
	return step.Set("Your cloud-init", i18n.M("%s {line|lines}", strings.Count(strings.TrimSpace(cloudInit), "\n")+1))
}

// sshLine says how to reach a new VM with the keys that its job gave it.
func sshLine(vm decort.VM, made []plan.Change) []display.Fact {
	i := slices.IndexFunc(made, func(c plan.Change) bool { return c.Label == loginLabel })
	if i < 0 || vm.Status.Gone() {
		return nil
	}
	login := made[i].After.Error()
	facts := []display.Fact{display.Is(loginLabel, display.Mono(login))}
	for _, way := range []struct {
		network decort.NetType
		label   i18n.Key
	}{{decort.NetExtnet, "Connect"}, {decort.NetVins, "Connect, by its private address"}} {
		for _, nic := range vm.NICs {
			if address, err := netip.ParseAddr(nic.IP); err == nil && nic.NetType == way.network {
				return append(facts, display.Is(way.label, display.Mono("ssh "+login+"@"+address.String())))
			}
		}
	}
	return facts
}
