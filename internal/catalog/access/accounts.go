package access

import (
	"slices"

	"decort-console/internal/catalog/survey"

	"decort-console/internal/catalog/kinds"
	"decort-console/internal/decort"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
)

// ListAccounts includes those in the recycle bin, as the grants to them remain.
func ListAccounts(s *survey.Survey, into *[]decort.Account) {
	survey.List(s, AccountsTitle, into, (*decort.Client).AccountsAndBin, decort.Query{},
		func(decort.Account) bool { return true })
}

// AffectAccounts names accounts by their IDs. One that is not among those listed goes by its number.
func AffectAccounts(p *plan.Plan, listed []decort.Account, ids []decort.ID, effect i18n.Key) {
	for _, id := range slices.Compact(slices.Sorted(slices.Values(ids))) {
		account := decort.Object{ID: id, Name: "#" + id.String()}
		if i := slices.IndexFunc(listed, func(a decort.Account) bool { return a.ID == id }); i >= 0 {
			account = listed[i].Object
		}
		if id != 0 {
			p.Affect(kinds.Account, account, effect)
		}
	}
}
