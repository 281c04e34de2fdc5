package plan

import (
	"slices"

	"decort-console/internal/decort"
	"decort-console/internal/i18n"
)

// A Limit is one limit of one quota. Jobs store it, so its JSON must stay readable.
type Limit struct {
	AccountID decort.ID `json:"account"`
	// GroupID is 0 for a limit of the account's own.
	GroupID decort.ID `json:"group,omitempty"`
	Measure i18n.Key  `json:"measure"`
}

// A Claim is an amount that a job is to take of a limit. Until it has, other previews count it as taken.
type Claim struct {
	Limit
	Amount float64 `json:"amount"`
	// Room is what the limit had left at the preview. It is infinite if none is set.
	Room float64 `json:"-"`
}

// Claimed adds up the claims on one limit.
func Claimed(claims []Claim, limit Limit) (amount float64) {
	for _, claim := range claims {
		if claim.Limit == limit {
			amount += claim.Amount
		}
	}
	return amount
}

// Fit reports whether claims still have room beside others that their preview did not count.
func Fit(claims, others []Claim) bool {
	return !slices.ContainsFunc(claims, func(c Claim) bool {
		return Claimed(claims, c.Limit)+Claimed(others, c.Limit) > c.Room
	})
}

// AllClaims is the plan's Claims, and those of its children.
func (p Plan) AllClaims() []Claim {
	all := slices.Clone(p.Claims)
	for _, child := range p.Children {
		all = append(all, child.Plan.Claims...)
	}
	return all
}

// ShareClaims passes the plan's claims on to its children in equal parts, so that each part ends with its child.
func (p *Plan) ShareClaims() {
	for _, claim := range p.Claims {
		claim.Amount /= float64(len(p.Children))
		for i := range p.Children {
			p.Children[i].Plan.Claims = append(p.Children[i].Plan.Claims, claim)
		}
	}
	p.Claims = nil
}
