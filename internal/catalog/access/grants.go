package access

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"decort-console/internal/catalog/kinds"
	"decort-console/internal/catalog/state"
	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/form"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
)

// This file has the fields and steps that give users rights, on something that exists or is being made.

const maxGrants = 50

// rights are in ascending order.
var rights = []form.Choice[decort.Right]{
	{Value: decort.ReadRight, Key: "read", Label: i18n.M("Read")},
	{Value: decort.WriteRight, Key: "write", Label: i18n.M("Read and change")},
	{Value: decort.AdminRight, Key: "admin", Label: i18n.M("Administer")},
}

func rank(right decort.Right) int {
	return slices.IndexFunc(rights, func(c form.Choice[decort.Right]) bool { return c.Value == right })
}

func compareRights(a, b decort.Right) int { return cmp.Compare(rank(a), rank(b)) }

// RightValue words a right.
func RightValue(right decort.Right) display.Value {
	if i := rank(right); i >= 0 {
		return display.Value{Text: rights[i].Label}
	}
	return display.Text(right)
}

func rightField(f *resource.Form, into *decort.Right) *form.Input[decort.Right] {
	field := form.OneOf(f.Form, into, "right", "Right", rights...)
	for _, right := range rights {
		field.Synonym(string(right.Value), right.Key)
	}
	return field
}

// UserField is a picker for an admin. Users have no list to pick from, so they type a name,
// and may leave out the issuer that all their peers share.
func UserField(f *resource.Form, into *string, name string, label i18n.Key, peers []decort.Grant) {
	if f.Admin() {
		var user decort.PlatformUser
		resource.Pick(f, &user, name, label, kinds.UserPicker,
			resource.Scope[decort.PlatformUser]{Keep: state.Usable[decort.PlatformUser]})
		*into = user.Name
		return
	}
	issuer := commonIssuer(peers)
	field := f.Text(into, name, label).Example("alice"+issuer).
		Hint("The name with which they sign in to the platform.").
		Must(func(user string) bool { return !strings.ContainsFunc(user, partsNames) },
			"Give one name, with no spaces.")
	if field.OK() && !strings.Contains(*into, "@") {
		*into += issuer
	}
}

func partsNames(r rune) bool { return r == ',' || r == ';' || unicode.IsSpace(r) }

// commonIssuer is the ending, such as "@decs3o", that every user's name has, or "".
func commonIssuer(grants []decort.Grant) string {
	var issuer string
	for _, g := range grants {
		at := strings.LastIndex(g.User, "@")
		if at < 0 || issuer != "" && g.User[at:] != issuer {
			return ""
		}
		issuer = g.User[at:]
	}
	return issuer
}

// GrantsField asks for rows of a user and a right.
func GrantsField(f *resource.Form, into *[]decort.Grant, least int, peers []decort.Grant) {
	form.Rows(f.Form, into, "users", "Users", least, maxGrants, func(g *decort.Grant) {
		UserField(f, &g.User, "user", "User", peers)
		rightField(f, &g.Right).Default(decort.ReadRight)
	})
}

func grantStep(guard decort.Guard, on decort.Object, g decort.Grant) plan.Step {
	return plan.Do(i18n.M("Give %s access to %s", g.User, on.Name), guard.Grant(on.ID, g), guard.Holds(on.ID, g)).
		Set("Right", RightValue(g.Right).Text)
}

// AddGrants skips the users who are present already, as the platform would refuse them.
func AddGrants(p *plan.Plan, guard decort.Guard, on decort.Object, present, grants []decort.Grant) error {
	for i, g := range grants {
		if decort.RightOf(grants[:i], g.User) != decort.NoRight {
			return form.Invalid("users", "%s is given twice.", g.User)
		}
		if right := decort.RightOf(present, g.User); right != decort.NoRight {
			p.Warn("%s has access already, and keeps the right: %s.", g.User, RightValue(right).Text)
		} else {
			p.Add(grantStep(guard, on, g))
		}
	}
	return nil
}

// IsOnlyAdmin reports whether the user is an administrator, and nobody else is.
func IsOnlyAdmin(acl []decort.Grant, user string) bool {
	otherAdmin := func(g decort.Grant) bool { return g.Right == decort.AdminRight && !strings.EqualFold(g.User, user) }
	return decort.RightOf(acl, user) == decort.AdminRight && !slices.ContainsFunc(acl, otherAdmin)
}

// Administrators links to the users who may administer.
func Administrators(acl []decort.Grant) display.Value {
	return display.Each(acl, func(g decort.Grant) display.Value {
		if g.Right != decort.AdminRight {
			return display.Value{}
		}
		return kinds.UserLink(g.User)
	})
}
