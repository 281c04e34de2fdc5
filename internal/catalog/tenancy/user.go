package tenancy

import (
	"context"
	"net/url"
	"slices"
	"strings"

	"decort-console/internal/catalog/access"
	"decort-console/internal/catalog/kinds"
	"decort-console/internal/catalog/show"
	"decort-console/internal/catalog/state"
	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
)

// Users is the kind for the platform's users.
var Users = &resource.Kind[decort.PlatformUser]{
	Info: resource.Info{Slug: kinds.User, Title: "Users", Section: kinds.TenancySection, Icon: "users",
		Modes:   resource.AdminOnly,
		Filters: []resource.Filter{kinds.ByState("ENABLED", "DISABLED")}},
	Source: resource.Source[decort.PlatformUser]{List: (*decort.Client).Users, Get: (*decort.Client).PlatformUser},
	State:  state.StatusBadge[decort.PlatformUser],
	Columns: []resource.Column[decort.PlatformUser]{
		{Key: "description", Title: "Description", Value: func(u decort.PlatformUser) display.Value {
			return display.Text(u.Description)
		}},
		{Key: "email", Title: "E-mail", Value: func(u decort.PlatformUser) display.Value {
			return display.Each(u.Emails, display.Text)
		}},
		{Key: "type", Title: "Type", Value: userType},
		{Key: "groups", Title: "Portal groups", Value: portalGroupsOf},
	},
	Facts: func(_ context.Context, _ *decort.Client, u decort.PlatformUser) []display.Fact {
		return []display.Fact{
			display.Is("Description", display.Text(u.Description)),
			display.Is("E-mail", display.Each(u.Emails, display.Text)),
			display.Is("Type", userType(u)), display.Is("Portal groups", portalGroupsOf(u)),
			display.Is("In this console", consoleActivity(u)),
		}
	},
	Tabs: []resource.Tab[decort.PlatformUser]{
		{Slug: "api", Title: "API access",
			Panels: []resource.Panel[decort.PlatformUser]{apiGroupsPanel, openMethodsPanel}},
		rightsTab,
		{Slug: "audit", Title: "Audit",
			Panels: []resource.Panel[decort.PlatformUser]{{Title: "Calls recorded by the platform", Load: userAudit}}},
	},
	Creates: []resource.Operation[resource.New]{createUser},
	Actions: []resource.Operation[decort.PlatformUser]{joinAPIGroup, leaveAPIGroup, revokeRight, revokeAllRights,
		deleteUser},
	Bulk: []resource.Bulk[decort.PlatformUser]{{Slug: joinSlug}},
}

func userType(u decort.PlatformUser) display.Value {
	switch {
	case u.Protected:
		return display.Say("Protected user")
	case u.ServiceAccount:
		return display.Say("Service account")
	}
	return display.Say("Person")
}

func portalGroupsOf(u decort.PlatformUser) display.Value {
	return display.Text(strings.Join(u.Groups, ", "))
}

// consoleActivity has links that are relative to the user's page, so that they hold under a sub-path.
func consoleActivity(u decort.PlatformUser) display.Value {
	name := url.QueryEscape(u.Name)
	return display.Join(
		display.Value{Text: i18n.M("Jobs"), URL: "../../jobs?mode=admin&owner=" + name},
		display.Value{Text: i18n.M("Audit log"), URL: "../audit?person=" + name})
}

func userAudit(ctx context.Context, c *decort.Client, u decort.PlatformUser) (display.Content, error) {
	entries, err := c.UserAudit(ctx, u.Name, show.MaxAuditEntries)
	content := show.AuditContent(entries, show.Audited{})
	if len(entries) == show.MaxAuditEntries {
		content.Note = i18n.M("The first %s that the platform gives. There may be more.", show.MaxAuditEntries)
	}
	return content, err
}

// deleteUser keeps an account from losing its last administrator, as taking a user out of the account does.
var deleteUser = resource.Action[decort.PlatformUser, access.Rights]{
	Slug: "delete", Title: "Delete", Danger: true,
	Blocked: func(u decort.PlatformUser) i18n.Key {
		return state.OnlyIf(!u.Protected, "The platform protects this user.")
	},
	Form: loadAllRights,
	Plan: func(p *plan.Plan, u decort.PlatformUser, rights access.Rights) error {
		all := rights.Of(u.Name)
		if err := checkKeepsAdmins(u.Name, all...); err != nil {
			return err
		}
		for _, held := range all {
			held.AffectLost(p)
			if held.Kind != kinds.VM && !held.Status.Gone() { // stored jobs have consented to hold no more
				p.Touch(held.Kind, held.ID)
			}
		}
		rights.WarnOfGaps(p)
		if slices.Contains(rights.Unread, access.AccountsTitle) {
			p.Warn("Their rights could not be listed. An account may be left with no administrator.")
		}
		p.Irreversible = true
		p.Add(plan.Do(i18n.M("Delete the user %s", u.Name), decort.DeleteUser(u.Name),
			decort.UserActive(u.Name, false)).
			With(plan.Removal))
		return nil
	},
}
