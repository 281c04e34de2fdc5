package storage

import (
	"net/url"
	"slices"
	"strings"

	"decort-console/internal/catalog/fields"
	"decort-console/internal/catalog/kinds"
	"decort-console/internal/catalog/state"
	"decort-console/internal/decort"
	"decort-console/internal/form"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
)

type createImageInput struct {
	decort.NewImage
	account decort.Account
	grid    decort.Grid
}

var createImage = resource.Action[resource.New, createImageInput]{
	Slug: "create", Title: "Add image from URL",
	Form: func(f *resource.Form, _ resource.New, in *createImageInput) {
		in.sourceFields(f)
		guestSystemFields(f, &in.NewImage)
		downloadLoginFields(f, &in.NewImage)
		f.Folded("More options")
		guestLoginFields(f, &in.NewImage)
		imageDriverFields(f, &in.NewImage)
		fields.OptionalPool(f, &in.SEPID, &in.Pool)
		kinds.OnlySEPsFor(f, 0, in.GID)
	},
	Plan: func(p *plan.Plan, _ resource.New, in createImageInput) error {
		in.plan(p, decort.CreateImage(in.NewImage))
		return nil
	},
}

var createCDImage = resource.Action[resource.New, createImageInput]{
	Slug: "create-cd", Title: "Add CD image", Modes: resource.AdminOnly,
	Form: func(f *resource.Form, _ resource.New, in *createImageInput) {
		in.sourceFields(f)
		f.Field("url").Placeholder = "https://…/debian-12.iso"
		downloadLoginFields(f, &in.NewImage)
		f.Folded("More options")
		imageDriverFields(f, &in.NewImage)
		fields.OptionalPool(f, &in.SEPID, &in.Pool)
		kinds.OnlySEPsFor(f, 0, in.GID)
	},
	Plan: func(p *plan.Plan, _ resource.New, in createImageInput) error {
		in.plan(p, decort.CreateCDImage(in.NewImage))
		return nil
	},
}

func (in *createImageInput) sourceFields(f *resource.Form) {
	name := fields.Name(f, &in.Name)
	imageURLField(f, &in.URL)
	account := resource.Pick(f, &in.account, "account", "Account", kinds.AccountSource,
		resource.Scope[decort.Account]{Keep: state.Usable[decort.Account]})
	if f.Admin() {
		account.Optional().Hint("With no account, everyone can use the image.")
	} else {
		account.Suggested()
	}
	imageGridField(f, &in.grid)
	in.AccountID, in.GID = in.account.ID, in.grid.GID
	WarnOfImagesNamed(f, name, in.AccountID, 0)
}

func guestSystemFields(f *resource.Form, in *decort.NewImage) {
	f.Section("Guest system")
	form.OneOf(f.Form, &in.Type, "type", "Operating system",
		form.Choice[string]{Value: "linux", Key: "linux", Fixed: true, Label: kinds.ImageTypes["linux"].Text},
		form.Choice[string]{Value: "windows", Key: "windows", Fixed: true, Label: kinds.ImageTypes["windows"].Text},
		form.Named("other", "Other OS")).Default("linux")
	form.OneOf(f.Form, &in.BootType, "firmware", "Firmware", form.Named("bios", "BIOS"), form.Named("uefi", "UEFI")).
		Default("bios")
	f.Bool(&in.HotResize, "hot_resize", "Its VMs can be resized while they run")
}

func downloadLoginFields(f *resource.Form, in *decort.NewImage) {
	f.Folded("Sign-in for the download")
	f.Text(&in.DownloadUser, "download_user", "User name").Optional()
	f.Password(&in.DownloadPassword, "download_password", "Password").Optional().
		Must(func(string) bool { return in.DownloadUser != "" }, "Give the user name too.")
}

func guestLoginFields(f *resource.Form, in *decort.NewImage) {
	f.Text(&in.Username, "username", "Guest user name").Optional()
	f.Password(&in.Password, "password", "Guest password").Optional()
}

func imageDriverFields(f *resource.Form, in *decort.NewImage) {
	form.OneOf(f.Form, &in.Architecture, "architecture", "Architecture", form.Literal("X86_64", decort.ArchPPC)...).
		Default("X86_64")
	form.SomeOf(f.Form, &in.Drivers, "drivers", "Drivers", form.Named(decort.DriverX86, "Ordinary VMs (KVM_X86)"),
		form.Named(decort.DriverStateless, "Stateless VMs (SVA_KVM_X86)")).Default([]string{decort.DriverX86})
}

// imageURLField takes an address that only the platform fetches. It may be signed, so the browser does not keep it.
func imageURLField(f *resource.Form, into *string) {
	var hasPassword bool
	field := f.Text(into, "url", "URL").Example("https://…/debian-12.qcow2").
		Check(func(text string) error {
			address, err := url.Parse(text)
			switch {
			case err != nil || address.Hostname() == "" || strings.Contains(text, " ") ||
				!slices.Contains([]string{"http", "https", "ftp"}, address.Scheme):
				return i18n.M("Use an address that starts with https://, http:// or ftp:// and has no spaces.")
			case address.User != nil:
				hasPassword = true
				return i18n.M(
					"Leave the user name and password out of the address. They have fields of their own below.")
			}
			return nil
		}).Field
	field.Secret = true
	if hasPassword {
		field.Values = nil
	}
}

func imageGridField(f *resource.Form, into *decort.Grid) {
	var choices []form.Choice[decort.Grid]
	for _, grid := range resource.Load(f, (*decort.Client).Grids, decort.Query{}).Items {
		choices = append(choices, fields.ChoiceOf(grid))
	}
	field := form.OneOf(f.Form, into, "grid", "Grid", choices...)
	if len(choices) == 1 {
		field.Suggest(choices[0].Value)
	}
}

func (in createImageInput) plan(p *plan.Plan, download decort.Call) {
	source, _, _ := strings.Cut(in.URL, "?") // the query may be a signature
	// A download that fails ends too, so the job waits for either end and then looks which it was.
	ended := decort.ImageStatus(p.NextID(), append(decort.Removed(false), decort.Created)...)
	id := p.Create(kinds.Image, decort.FindImage(in.AccountID, in.Name),
		plan.Do(i18n.M("Download the image %s", in.Name), download, ended).
			Set("URL", i18n.Raw(source)).Set("Available to", imageAudience(in.account)).
			Set("Grid", i18n.Raw(in.grid.Name)).
			Set("Operating system", kinds.ImageTypes[in.Type].Text).Set("Firmware", i18n.Raw(strings.ToUpper(in.BootType))))
	p.Add(plan.Verify(i18n.M("Check that the download gave a usable image"), decort.ImageStatus(id, decort.Created)))
}

type virtualImageInput struct {
	name   string
	target decort.Image
}

var createVirtualImage = resource.Action[resource.New, virtualImageInput]{
	Slug: "create-virtual", Title: "Create virtual image",
	Form: func(f *resource.Form, _ resource.New, in *virtualImageInput) {
		name := fields.Name(f, &in.name).
			Hint("A virtual image is a lasting name for another image. Point it at each new build.")
		WarnOfImagesNamed(f, name, 0, 0)
		resource.NeedRight(f, kinds.StandingAnywhere, resource.New{}) // the platform picks its account
		imageTargetField(f, &in.target)
	},
	Plan: func(p *plan.Plan, _ resource.New, in virtualImageInput) error {
		p.Touch(kinds.Image, in.target.ID)
		p.Create(kinds.Image, decort.FindVirtualImage(in.target.ID, in.name),
			plan.Do(i18n.M("Create the virtual image %s", in.name), decort.CreateVirtualImage(in.name, in.target.ID),
				decort.ImageLinked(p.NextID(), in.target.ID)).
				Set("Points at", i18n.Raw(in.target.Name)))
		return nil
	},
}

func imageTargetField(f *resource.Form, into *decort.Image) {
	resource.Pick(f, into, "target", "Points at", kinds.ImageSource, resource.Scope[decort.Image]{
		Keep: func(i decort.Image) bool { return i.Status == decort.Created && !i.IsCD() && !i.IsVirtual() }})
}
