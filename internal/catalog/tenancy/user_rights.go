package tenancy

import (
	"context"
	"net/url"
	"slices"
	"strings"

	"decort-console/internal/catalog/survey"

	"decort-console/internal/catalog/access"
	"decort-console/internal/catalog/kinds"
	"decort-console/internal/catalog/state"
	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/form"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
)

const (
	revokeRightSlug = "revoke-right"
	revokeAllSlug   = "revoke-all-rights"
)

var rightsTab = resource.Tab[decort.PlatformUser]{Slug: "rights", Title: "Rights",
	Panels: []resource.Panel[decort.PlatformUser]{
		rightsPanel("Accounts", (*access.Rights).OnAccounts, revokeAllSlug),
		rightsPanel("Resource groups", func(r *access.Rights, s *survey.Survey) { r.OnGroups(s, 0) }),
		rightsPanel("Virtual machines", func(r *access.Rights, s *survey.Survey) { r.OnVMs(s, decort.Owner{}) }),
	}}

func rightsPanel(
	title i18n.Key, read func(*access.Rights, *survey.Survey), actions ...string,
) resource.Panel[decort.PlatformUser] {
	return resource.Panel[decort.PlatformUser]{Title: title, Actions: actions,
		Load: func(ctx context.Context, c *decort.Client, u decort.PlatformUser) (_ display.Content, err error) {
			var rights access.Rights
			reads := survey.New(ctx, c)
			read(&rights, reads)
			rights.Unread, err = reads.Wait()
			content := display.Content{Note: rights.Gaps(),
				Table: display.NewTable("No right has been given here.", "Name", "Right")}
			for _, h := range rights.Of(u.Name) {
				name := display.Link(h.Kind, h.ID, heldName(h))
				if h.Status.Gone() {
					content.Table.Add(display.Join(name, state.Badge(h.Status)), access.RightValue(h.Right))
				} else {
					content.Table.Add(name, access.RightValue(h.Right)).
						Offer(url.Values{"on": {heldKey(h)}}, revokeRightSlug)
				}
			}
			if len(content.Table.Rows) == 0 && !content.Note.IsZero() {
				content.Table = nil // it would say that there is none
			}
			return content, err
		}}
}

func heldKey(h access.Held) string { return plan.Resource(h.Kind, h.Key()) }

// heldName includes what it is in, as names repeat among accounts and groups.
func heldName(h access.Held) string {
	switch h.Kind {
	case kinds.Group:
		return h.Owner.AccountName + " / " + h.Name
	case kinds.VM:
		return h.Owner.AccountName + " / " + h.Owner.GroupName + " / " + h.Name
	}
	return h.Name
}

func loadAllRights(f *resource.Form, _ decort.PlatformUser, rights *access.Rights) {
	reads := survey.For(f)
	rights.OnAccounts(reads)
	rights.OnGroups(reads, 0)
	rights.OnVMs(reads, decort.Owner{})
	rights.Unread = reads.Finish(f)
}

// checkKeepsAdmins refuses to take rights that leave an account with no administrator, and names every such account.
func checkKeepsAdmins(user string, lost ...access.Held) error {
	var names []string
	for _, h := range lost {
		if h.OnlyAdmin {
			names = append(names, h.Name)
		}
	}
	if len(names) == 0 {
		return nil
	}
	return i18n.M("%s is the only administrator of %s. Make another one first.", user, strings.Join(names, ", "))
}

type revokeRightInput struct {
	rights access.Rights
	key    string
}

var revokeRight = resource.Action[decort.PlatformUser, revokeRightInput]{
	Slug: revokeRightSlug, Title: "Revoke access", Place: display.InPanel, Danger: true,
	Form: func(f *resource.Form, u decort.PlatformUser, in *revokeRightInput) {
		loadAllRights(f, u, &in.rights)
		var choices []form.Choice[string]
		for _, h := range in.rights.Of(u.Name) {
			if !h.Status.Gone() {
				key := heldKey(h)
				choices = append(choices, form.Choice[string]{Value: key, Key: key, Label: i18n.Raw(heldName(h))})
			}
		}
		form.OneOf(f.Form, &in.key, "on", "Given on", choices...)
	},
	Plan: func(p *plan.Plan, u decort.PlatformUser, in revokeRightInput) error {
		all := in.rights.Of(u.Name)
		at := slices.IndexFunc(all, func(h access.Held) bool { return heldKey(h) == in.key })
		if at < 0 {
			return nil
		}
		lost := all[at]
		p.Add(lost.RevokeStep(u.Name, false))
		p.Touch(lost.Kind, lost.ID)
		lost.AffectLost(p)
		var below []access.Held
		for _, other := range all {
			if lost.Contains(other) {
				below = append(below, other)
			} else if other.Contains(lost) {
				p.Warn("%s keeps a right that comes from the resource group or the account: %s.", u.Name,
					access.RightValue(other.Right).Text)
			}
		}
		access.AffectKeptBelow(p, below, u.Name, decort.NoRight)
		in.rights.WarnOfGaps(p)
		return checkKeepsAdmins(u.Name, lost)
	},
}

// revokeAllRights takes one call for an account with all that is in it, and one for each right outside those.
var revokeAllRights = resource.Action[decort.PlatformUser, access.Rights]{
	Slug: revokeAllSlug, Title: "Revoke all rights", Danger: true, Form: loadAllRights,
	Plan: func(p *plan.Plan, u decort.PlatformUser, rights access.Rights) error {
		all := rights.Of(u.Name)
		swept := map[decort.ID]bool{}
		for _, h := range all {
			switch {
			case swept[h.Owner.AccountID]:
			case h.Status.Gone():
				p.Affect(h.Kind, h.Object,
					"is in the recycle bin, and if it is restored, has the user with the right: %s",
					access.RightValue(h.Right).Text)
				continue
			default:
				p.Add(h.RevokeStep(u.Name, true))
				p.Touch(h.Kind, h.ID)
				if h.Kind == kinds.Account {
					swept[h.ID] = true
				}
			}
			h.AffectLost(p)
		}
		if gaps := rights.Gaps(); !gaps.IsZero() {
			if len(p.Steps) == 0 {
				return gaps // which is not the same as having no rights
			}
			rights.WarnOfGaps(p)
			p.Warn("Rights that are not named here may remain.")
		}
		return checkKeepsAdmins(u.Name, all...)
	},
}
