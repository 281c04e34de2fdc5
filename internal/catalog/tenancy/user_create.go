package tenancy

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"decort-console/internal/catalog/fields"
	"decort-console/internal/catalog/kinds"
	"decort-console/internal/decort"
	"decort-console/internal/form"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
)

const (
	shortestPassword = 8
	maxAPIGroups     = 20
)

var usernamePattern = regexp.MustCompile(`^[\pL\d][\pL\d._+@-]*$`)

// newUsernameField refuses a name that differs from another only in case, as people would take the two for one.
func newUsernameField(f *resource.Form, into *string, name string, label i18n.Key) *form.Input[string] {
	field := fields.LabelledName(f, into, name, label).Example("alice@decs3o").
		Hint("For sign-in through an SSO, end it with @ and the SSO's name.").
		Must(usernamePattern.MatchString, "Use letters, digits and . _ + @ -, starting with a letter or a digit.").
		Must(func(name string) bool { return name != resource.NewID && name != resource.BulkID },
			"The console keeps this name for its own pages.")
	if field.OK() {
		alike, _ := resource.LoadIfAllowed(f, (*decort.Client).UsersCalled, *into)
		field.Must(func(name string) bool {
			return !slices.ContainsFunc(alike, func(u decort.PlatformUser) bool {
				return strings.EqualFold(u.Name, name)
			})
		}, "This name is taken.")
	}
	return field
}

type createUserInput struct {
	decort.NewUser
	apiGroups []decort.APIGroup
}

var createUser = resource.Action[resource.New, createUserInput]{
	Slug: "create", Title: "Create user",
	Form: func(f *resource.Form, _ resource.New, in *createUserInput) {
		newUsernameField(f, &in.Name, "name", "Name")
		f.Password(&in.Password, "password", "Password").Optional().Hint("Not needed for sign-in through an SSO.").
			Must(func(password string) bool { return utf8.RuneCountInString(password) >= shortestPassword },
				"Use at least %s characters.", shortestPassword)
		f.Emails(&in.Emails, "emails", "E-mail addresses").Example("alice@example.com")

		f.Section("Groups. With none chosen, the platform gives its default ones")
		form.Rows(f.Form, &in.apiGroups, "api_groups", "API access groups", 0, maxAPIGroups,
			func(group *decort.APIGroup) {
				resource.Pick(f, group, "group", "API access group", apiGroupSource, resource.Scope[decort.APIGroup]{})
			})
		if portal, _ := resource.LoadIfAllowed(f, (*decort.Client).PortalGroups,
			decort.Query{}); len(portal.Items) > 0 {
			var names []string
			for _, group := range portal.Items {
				names = append(names, group.Name)
			}
			form.SomeOf(f.Form, &in.Groups, "portal_groups", "Portal groups", form.Literal(names...)...).Optional().
				Hint("Roles in the platform's own portal.")
		}
	},
	Plan: func(p *plan.Plan, _ resource.New, in createUserInput) error {
		var names []string
		for _, group := range in.apiGroups {
			if !slices.Contains(in.APIGroupIDs, group.ID) {
				in.APIGroupIDs, names = append(in.APIGroupIDs, group.ID), append(names, group.Name)
			}
		}
		if in.Password == "" && !strings.Contains(in.Name, "@") {
			p.Warn("With no password and no SSO in the name, this user may have no way to sign in.")
		}
		p.Subject = in.Name
		p.CreateNamed(kinds.User, in.Name, createUserStep(in.NewUser).
			Set("API access groups", i18n.Raw(strings.Join(names, ", "))).
			Set("Portal groups", i18n.Raw(strings.Join(in.Groups, ", "))))
		return nil
	},
}

func createUserStep(u decort.NewUser) plan.Step {
	return plan.Do(i18n.M("Create the user %s", u.Name), decort.CreateUser(u), decort.UserActive(u.Name, true)).
		Set("E-mail", i18n.Raw(strings.Join(u.Emails, ", ")))
}
