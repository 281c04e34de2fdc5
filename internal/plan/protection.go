package plan

import (
	"errors"
	"slices"
	"strings"
	"time"

	"decort-console/internal/decort"
	"decort-console/internal/i18n"
)

// A Protection keeps a resource, and what is in it, from being lost through the console.
// It is stored, so its JSON must stay readable.
type Protection struct {
	// ID is new each time that a protection is set or changed, so an approval does not outlast a change.
	ID       int64  `json:"id,omitempty"`
	Resource string `json:"resource"`
	Name     string `json:"name"`
	Reason   string `json:"reason"`
	// With SecondPerson, what it would forbid waits for approval instead.
	SecondPerson bool      `json:"secondPerson,omitempty"`
	By           string    `json:"by,omitempty"`
	At           time.Time `json:"at,omitzero"`
	// Place is where the resource was when it was protected.
	Place
}

// A Place is where a resource is. Both fields name resources as Resource does.
type Place struct {
	// Within is all that holds it, such as a disk's VM, that VM's group, and the account.
	Within []string `json:"within,omitempty"`
	// Account is empty for what belongs to the platform.
	Account string `json:"account,omitempty"`
	// Unseen is set if it is a part of something that the caller cannot see.
	Unseen Unseen `json:"-"`
}

// An Unseen holder may be any of some kinds that is within a resource. The protections of them all count.
type Unseen struct {
	Kinds  []string
	Within string
}

// Refusal says why something that the protection forbids is not done.
func (p Protection) Refusal() i18n.Message {
	return i18n.M("This cannot be done while %s is protected. The reason given: %s", p.Name, p.Reason)
}

// RefusedByProtection reports whether an error is a protection's Refusal.
func RefusedByProtection(err error) bool {
	refusal, _ := errors.AsType[i18n.Message](err)
	return refusal.Key == Protection{}.Refusal().Key
}

// Request says why a job waits for approval.
func (p Protection) Request() i18n.Message {
	return i18n.M("%s is protected, so a second person must approve this. The reason given: %s", p.Name, p.Reason)
}

// Forbidding returns the first of the protections that no approval can overrule, or nil.
func Forbidding(protections []Protection) *Protection {
	if i := slices.IndexFunc(protections, func(p Protection) bool { return !p.SecondPerson }); i >= 0 {
		return &protections[i]
	}
	return nil
}

// A Loss is a resource whose protection stands in a plan's way. Jobs store it, so its JSON must stay readable.
type Loss struct {
	Resource string `json:"resource"`
	Reach    Reach  `json:"reach,omitempty"`
}

// Reach says which other protections bear on a Loss.
type Reach string

// The reaches.
const (
	// WithHolders adds those of all that holds the resource.
	WithHolders Reach = ""
	// Alone adds none.
	Alone Reach = "alone"
	// WithContents adds those of anything in it. It is for the subject alone.
	WithContents Reach = "contents"
)

// Guards are the protections that stand in a plan's way.
type Guards struct {
	Protections []Protection
	// Accounts are those in which the plan loses something. An approver must administer them all.
	Accounts []string `json:"-"`
}

// IsZero leaves the accounts out, so that protecting something else does not change a plan's Digest.
func (g Guards) IsZero() bool { return len(g.Protections) == 0 }

// Add takes in other guards, without repeats.
func (g *Guards) Add(more Guards) {
	for _, p := range more.Protections {
		if !slices.ContainsFunc(g.Protections, func(known Protection) bool { return known.ID == p.ID }) {
			g.Protections = append(g.Protections, p)
		}
		g.Accounts = append(g.Accounts, p.Account)
	}
	g.Accounts = slices.Compact(slices.Sorted(slices.Values(slices.Concat(g.Accounts, more.Accounts))))
}

// NeedsApproval reports whether the plan's job waits for a second person.
func (p Plan) NeedsApproval() bool { return !p.Guards.IsZero() }

// LoseSubject declares that the plan deletes, destroys, rebuilds or rolls back its subject, or a part of it.
func (p *Plan) LoseSubject() {
	if subject := (Loss{Resource: p.Resources[0]}); !slices.Contains(p.Losses, subject) {
		p.Losses = slices.Insert(p.Losses, 0, subject)
	}
}

// LosePart is LoseSubject with something that only the subject holds.
func (p *Plan) LosePart(kind string, id decort.ID) { p.lose(Resource(kind, id.String()), Alone) }

// Lose is LoseSubject with something that others may hold too.
func (p *Plan) Lose(kind string, id decort.ID) { p.lose(Resource(kind, id.String()), WithHolders) }

// LoseContents is LoseSubject with all that is in it, even what its lists leave out, such as the recycle bin.
func (p *Plan) LoseContents() { p.lose(p.Resources[0], WithContents) }

func (p *Plan) lose(resource string, reach Reach) {
	p.LoseSubject()
	p.Losses = append(p.Losses, Loss{resource, reach})
}

// TakeOutOf declares that something leaves a holder, whose protection would then no longer cover it.
func (p *Plan) TakeOutOf(kind string, id decort.ID) {
	p.Losses = append(p.Losses, Loss{Resource(kind, id.String()), Alone})
}

// A ProtectionChange is what a step does in the console's own database.
type ProtectionChange struct {
	Resource string `json:"resource"`
	// To is nil for lifting the protection.
	To *Protection `json:"to,omitempty"`
}

// ChangesProtection reports whether that is all that the plan does.
func (p Plan) ChangesProtection() bool { return len(p.Steps) == 1 && p.Steps[0].Kind() == ProtectStep }

// SplitResource is the inverse of Resource.
func SplitResource(resource string) (kind, id string) {
	kind, id, _ = strings.Cut(resource, "/")
	return kind, id
}
