package relation

import (
	"cmp"
	"slices"

	"decort-console/internal/catalog/kinds"
	"decort-console/internal/catalog/state"
	"decort-console/internal/decort"
	"decort-console/internal/i18n"
)

// rights are the access lists of the subject's account and its groups. The zero value settles nothing.
type rights struct {
	client    *decort.Client
	known     bool
	accountID decort.ID
	ofAccount []decort.Grant
	ofGroups  map[decort.ID][]decort.Grant
}

// readGroupRights reads the groups' lists only for a caller whose right on the account is not enough.
func (r *reader) readGroupRights() {
	if !r.rights.known || r.c.RightAmong(r.rights.ofAccount).Includes(decort.WriteRight) {
		return
	}
	r.Do("Resource groups", func() error {
		groups, err := r.c.Groups(r.ctx, decort.Query{AccountID: r.rights.accountID})
		r.rights.known, r.rights.ofGroups = err == nil, map[decort.ID][]decort.Grant{}
		for _, group := range groups.Items {
			r.rights.ofGroups[group.ID] = group.ACL
		}
		return err
	})
}

// mayOnlyRead reports whether the access lists keep the caller from changing a thing. A VM has a list of its own, and
// is left to the controller.
func (g Graph) mayOnlyRead(t Thing) bool {
	owned, ok := t.Record.(kinds.Owned)
	if !ok || !g.rights.known || t.Kind == kinds.VM {
		return false
	}
	group := owned.OwnedBy().GroupID
	// a list does not tell its group
	if subject, ok := g.Subject.Record.(kinds.Owned); ok && t.Kind == kinds.FloatingIP {
		group = cmp.Or(group, subject.OwnedBy().GroupID)
	}
	if t.Kind == kinds.Group {
		group = t.ID
	}
	return g.rights.client.RightAmong(slices.Concat(g.rights.ofAccount, g.rights.ofGroups[group])) == decort.ReadRight
}

// whyUnchangeable says why a step on a thing other than the subject would be refused, or nothing.
func (g Graph) whyUnchangeable(t Thing) i18n.Message {
	if reason := state.Unusable(t.Object); reason != "" {
		return i18n.M("%s: %s", t.Name, reason)
	}
	return unless(!g.mayOnlyRead(t), "%s is something that you may only read.", t.Name)
}
