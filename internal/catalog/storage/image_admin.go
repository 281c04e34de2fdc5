package storage

import (
	"cmp"
	"context"
	"net/url"
	"slices"

	"decort-console/internal/catalog/survey"

	"decort-console/internal/catalog/actions"
	"decort-console/internal/catalog/fields"
	"decort-console/internal/catalog/kinds"
	"decort-console/internal/catalog/show"
	"decort-console/internal/catalog/state"
	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/form"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
)

var imageReachTab = resource.Tab[decort.Image]{Slug: "availability", Title: "Availability", Modes: resource.AdminOnly,
	Panels: []resource.Panel[decort.Image]{
		{Title: "Shared with", Actions: []string{"share"},
			Load: func(ctx context.Context, c *decort.Client, i decort.Image) (display.Content, error) {
				table := display.NewTable("It is not shared with another account.", "Account")
				if i.AccountID == 0 {
					table.Empty = "Every account may use it."
				}
				known := rollFor(ctx, c, (*decort.Client).AccountsAndBin, i.SharedWith)
				for _, account := range known.only(i.SharedWith) {
					table.Add(display.Link(kinds.Account, account.ID, account.Name)).
						Offer(url.Values{"account": {account.Key()}}, "unshare")
				}
				return display.Content{Table: table}, nil
			}},
		{Title: "Stacks", Actions: []string{"stacks"},
			Load: func(ctx context.Context, c *decort.Client, i decort.Image) (display.Content, error) {
				found, err := c.ImageStacks(ctx, i.ID)
				table := display.NewTable("No stack has it.", "Stack", "State")
				for _, stack := range found {
					table.Add(display.Link(kinds.Stack, stack.ID, stack.Name), state.Badge(stack.Status))
				}
				return display.Content{Table: table}, err
			}},
	}}

// whenImageGone lets an admin prepare an image while it is disabled.
func whenImageGone(i decort.Image) i18n.Key {
	return cmp.Or(state.Unsettled(i), state.OnlyIf(i.Status != decort.Deleted, "It has been deleted."))
}

var enableImage = resource.Limited(resource.AdminOnly,
	actions.Enable[decort.Image](decort.ImageStatus, decort.EnableImage))

// disableImage causes no downtime: the VMs made from it go on.
var disableImage = resource.Action[decort.Image, imageUsers]{
	Slug: "disable", Title: "Disable", Modes: resource.AdminOnly,
	Blocked: func(i decort.Image) i18n.Key {
		return cmp.Or(whenImageGone(i), state.OnlyIf(i.Status != decort.Disabled, "It is disabled already."))
	},
	Form: func(f *resource.Form, i decort.Image, users *imageUsers) { users.load(f, i) },
	Plan: func(p *plan.Plan, i decort.Image, users imageUsers) error {
		p.Add(plan.Do(i18n.M("Stop offering %s for new VMs", i.Name), decort.DisableImage(i.ID),
			decort.ImageStatus(i.ID, decort.Disabled)).WithReadBack())
		users.affectAll(p, i, effectOnVM(i))
		if len(p.Affected) > 0 {
			p.Warn(vmsGoOn)
		}
		return nil
	},
}

// vmsGoOn also has the plan confirmed, which a step with no impact would not.
const vmsGoOn i18n.Key = "The VMs that were made from it keep running."

type editImageInput struct {
	decort.ImageSettings
	password      string
	owner, former decort.Account
	users         imageUsers
}

func imageAudience(owner decort.Account) i18n.Message {
	if owner.ID == 0 {
		return i18n.M("Everyone")
	}
	return i18n.Raw(cmp.Or(owner.Name, "#"+owner.Key()))
}

var editImage = resource.Action[decort.Image, editImageInput]{
	Slug: "edit", Title: "Edit", Modes: resource.AdminOnly, Blocked: whenImageGone,
	Form: func(f *resource.Form, i decort.Image, in *editImageInput) {
		name := fields.Name(f, &in.Name).Default(i.Name)
		reads := survey.For(f)
		if i.AccountID != 0 {
			survey.Read(reads, "Accounts", &in.former, (*decort.Client).Account, i.AccountID)
		}
		owner := resource.Pick(f, &in.owner, "account", "Account", kinds.AccountSource,
			resource.Scope[decort.Account]{})
		owner.Optional().Hint("With no account, everyone can use the image.")
		reads.Finish(f)
		if i.AccountID != 0 {
			in.former.ID = i.AccountID // an owner that cannot be read must not turn into everyone
			owner.Default(in.former)
		}
		in.AccountID = in.owner.ID
		WarnOfImagesNamed(f, name, in.AccountID, i.ID)
		if in.AccountID != 0 && in.AccountID != i.AccountID {
			in.users.load(f, i)
		}
		f.Bool(&in.Bootable, "bootable", "A VM can boot from it").Default(i.Bootable)
		in.Username, in.HotResize = i.Username, i.HotResize
		if i.IsCD() {
			return
		}
		f.Bool(&in.HotResize, "hot_resize", "Its VMs can be resized while they run").Default(i.HotResize)
		f.Text(&in.Username, "username", "Guest user name").Default(i.Username).Optional()
		if i.Username != "" && in.Username == "" {
			f.Reject(form.Fault{Field: "username", Message: fields.CannotClear})
		}
		f.Password(&in.password, "password", "Guest password").Optional().Hint("Empty keeps the present one.")
	},
	Plan: func(p *plan.Plan, i decort.Image, in editImageInput) error {
		step := plan.Do(i18n.M("Update %s", i.Name), decort.EditImage(i.ID, in.ImageSettings, in.password),
			decort.ImageSet(i.ID, in.ImageSettings)).WithReadBack().
			Change("Name", i18n.Raw(i.Name), i18n.Raw(in.Name)).
			Change("Available to", imageAudience(in.former), imageAudience(in.owner)).
			Change("Bootable", i18n.YesNo(i.Bootable), i18n.YesNo(in.Bootable)).
			Change("Resize while running", i18n.YesNo(i.HotResize), i18n.YesNo(in.HotResize)).
			Change("User name", i18n.Raw(i.Username), i18n.Raw(in.Username))
		if in.password != "" {
			step = step.Set("Changed", i18n.M("Guest password"))
		}
		switch {
		case in.ImageSettings == i.Settings() && in.password == "":
			return nil
		case in.AccountID == i.AccountID:
		case in.AccountID == 0:
			p.Warn("Every account will be able to read what is on the disk, with any keys and passwords.")
		default:
			p.Warn("Other accounts lose it, unless it is shared with them.")
			moved := i
			moved.AccountID = in.AccountID
			in.users.affectShutOut(p, i, moved)
		}
		p.Add(step)
		return nil
	},
}

// imageShareStep sends the whole list, as the method replaces it.
func imageShareStep(title i18n.Message, i decort.Image, accounts []decort.ID) plan.Step {
	return plan.Do(title, decort.ShareImage(i.ID, accounts), decort.ImageSharedWith(i.ID, accounts)).WithReadBack()
}

var shareImage = resource.Action[decort.Image, decort.Account]{
	Slug: "share", Title: "Share with an account", Modes: resource.AdminOnly,
	Blocked: func(i decort.Image) i18n.Key {
		return cmp.Or(whenImageGone(i), state.OnlyIf(i.AccountID != 0, "Every account may use it."))
	},
	Form: func(f *resource.Form, i decort.Image, account *decort.Account) {
		resource.Pick(f, account, "account", "Account", kinds.AccountSource, resource.Scope[decort.Account]{}).
			Must(func(a decort.Account) bool { return a.ID != i.AccountID && !slices.Contains(i.SharedWith, a.ID) },
				"It has access already.")
	},
	Plan: func(p *plan.Plan, i decort.Image, account decort.Account) error {
		p.Add(imageShareStep(i18n.M("Let %s use %s", account.Name, i.Name), i,
			append(slices.Clone(i.SharedWith), account.ID)))
		return nil
	},
}

type unshareImageInput struct {
	account decort.Object
	users   imageUsers
}

var unshareImage = resource.Action[decort.Image, unshareImageInput]{
	Slug: "unshare", Title: "Revoke access", Modes: resource.AdminOnly, Place: display.InPanel, Danger: true,
	Blocked: func(i decort.Image) i18n.Key {
		return cmp.Or(whenImageGone(i), state.OnlyIf(len(i.SharedWith) > 0, "It is not shared with another account."))
	},
	Form: func(f *resource.Form, i decort.Image, in *unshareImageInput) {
		in.users.load(f, i)
		in.account, _ = listedField(f, "account", "Account", rollOf(in.users.accounts).only(i.SharedWith))
	},
	Plan: func(p *plan.Plan, i decort.Image, in unshareImageInput) error {
		unshared := i
		unshared.SharedWith = except(i.SharedWith, []decort.ID{in.account.ID})
		p.Add(imageShareStep(i18n.M("Stop %s from using %s", in.account.Name, i.Name), i, unshared.SharedWith))
		p.Warn(vmsGoOn)
		in.users.affectShutOut(p, i, unshared)
		return nil
	},
}

type imageStacksInput struct {
	stacks          roll
	present, wanted []decort.ID
}

var setImageStacks = resource.Action[decort.Image, imageStacksInput]{
	Slug: "stacks", Title: "Choose stacks", Modes: resource.AdminOnly, Blocked: whenImageGone,
	Form: func(f *resource.Form, i decort.Image, in *imageStacksInput) {
		in.present = rollOf(resource.Load(f, (*decort.Client).ImageStacks, i.ID)).ids()
		all := resource.Load(f, (*decort.Client).Stacks, decort.Query{}).Items
		in.stacks = rollOf(slices.DeleteFunc(all, func(s decort.Stack) bool { return s.GID != i.GID })).
			including(in.present)
		form.SomeOf(f.Form, &in.wanted, "stacks", "Stacks", fields.IDChoices(in.stacks)...).
			Default(in.present).Optional()
	},
	Plan: func(p *plan.Plan, i decort.Image, in imageStacksInput) error {
		step := plan.Do(i18n.M("Set the stacks that have %s", i.Name), decort.SetImageStacks(i.ID, in.wanted),
			decort.ImageOnStacks(i.ID, in.wanted)).WithReadBack().
			Set("Added", in.stacks.only(except(in.wanted, in.present)).words())
		if dropped := except(in.present, in.wanted); len(dropped) > 0 {
			step = step.Set("Taken off", in.stacks.only(dropped).words()).With(plan.Removal)
		}
		if len(step.Changes) > 0 {
			p.Add(step)
		}
		return nil
	},
}

var setImageComputeCI = resource.Action[decort.Image, int]{
	Slug: "compute-ci", Title: "Set compute CI", Modes: resource.AdminOnly, Blocked: whenImageGone,
	Form: func(f *resource.Form, i decort.Image, item *int) {
		f.Int(item, "compute_ci", "Compute CI").Default(int(max(i.ComputeCI, 0))).Optional().Min(0).
			Hint("An ID, as the platform does not list these. 0 means none.")
	},
	Plan: func(p *plan.Plan, i decort.Image, item int) error {
		if id := decort.ID(item); id != max(i.ComputeCI, 0) {
			p.Add(plan.Do(i18n.M("Update %s", i.Name), decort.SetImageComputeCI(i.ID, id),
				decort.ImageHasComputeCI(i.ID, id)).
				Change("Compute CI", show.UnlistedID(i.ComputeCI).Text, show.UnlistedID(id).Text))
		}
		return nil
	},
}
