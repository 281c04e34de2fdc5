package tenancy

import (
	"context"
	"net/url"
	"slices"
	"strings"

	"decort-console/internal/catalog/fields"
	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/form"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
)

// This file has a user's API access groups, which decide the methods that they may call.

const (
	joinSlug  = "join-api-group"
	leaveSlug = "leave-api-group"
	// methodsInRow keeps a row of the table of methods within the page.
	methodsInRow = 6
)

var apiGroupSource = resource.Source[decort.APIGroup]{
	List: (*decort.Client).APIGroups, Get: resource.ByID((*decort.Client).APIGroup),
	Describe: func(g decort.APIGroup) i18n.Message { return i18n.Raw(g.Description()) },
}

var apiGroupsPanel = resource.Panel[decort.PlatformUser]{Title: "API access groups", Actions: []string{joinSlug},
	Load: func(ctx context.Context, c *decort.Client, u decort.PlatformUser) (display.Content, error) {
		groups, err := c.APIGroupsOf(ctx, u.Name)
		table := display.NewTable("This user is in no group.", "Name", "Description")
		for _, g := range groups {
			table.Add(display.Text(g.Name), display.Text(g.Description())).
				Offer(url.Values{"group": {g.Key()}}, leaveSlug)
		}
		return display.Content{Table: table}, err
	}}

var openMethodsPanel = resource.Panel[decort.PlatformUser]{Title: "What the groups allow",
	Load: func(ctx context.Context, c *decort.Client, u decort.PlatformUser) (display.Content, error) {
		open, err := c.MethodsOf(ctx, u.Name)
		table := display.NewTable("No method is open to this user.", "Part of the API", "Methods")
		for _, in := range open {
			if len(in.Methods) == 0 {
				table.Add(display.Text(in.Part), display.Say("Every method"))
			}
			for methods := range slices.Chunk(in.Methods, methodsInRow) {
				table.Add(display.Text(in.Part), display.Text(strings.Join(methods, ", ")))
			}
		}
		return display.Content{Table: table}, err
	}}

var joinAPIGroup = resource.Action[decort.PlatformUser, decort.APIGroup]{
	Slug: joinSlug, Title: "Add to an API access group",
	Form: func(f *resource.Form, _ decort.PlatformUser, group *decort.APIGroup) {
		resource.Pick(f, group, "group", "API access group", apiGroupSource, resource.Scope[decort.APIGroup]{})
	},
	Plan: func(p *plan.Plan, u decort.PlatformUser, group decort.APIGroup) error {
		if !slices.Contains(u.APIGroupIDs, group.ID) {
			p.Add(plan.Do(i18n.M("Add %s to the group %s", u.Name, group.Name), decort.JoinAPIGroup(u.Name, group.ID),
				decort.UserIn(u.Name, group.ID)))
			p.Warn("They will be able to call every method of the group, on any tenant's resources if it has admin methods.")
		}
		return nil
	},
}

var leaveAPIGroup = resource.Action[decort.PlatformUser, decort.APIGroup]{
	Slug: leaveSlug, Title: "Remove from the group", Place: display.InPanel, Danger: true,
	Form: func(f *resource.Form, u decort.PlatformUser, group *decort.APIGroup) {
		var choices []form.Choice[decort.APIGroup]
		for _, g := range resource.Load(f, (*decort.Client).APIGroupsOf, u.Name) {
			choices = append(choices, fields.ChoiceOf(g))
		}
		form.OneOf(f.Form, group, "group", "API access group", choices...)
	},
	Plan: func(p *plan.Plan, u decort.PlatformUser, group decort.APIGroup) error {
		p.Add(plan.Do(i18n.M("Remove %s from the group %s", u.Name, group.Name), decort.LeaveAPIGroup(u.Name, group.ID),
			decort.UserNotIn(u.Name, group.ID)).With(plan.Removal))
		if len(u.APIGroupIDs) == 1 {
			p.Warn("This is their last group. They may be unable to use the platform at all.")
		} else {
			p.Warn("If you are %s, you may lose the right to undo this.", u.Name)
		}
		return nil
	},
}
