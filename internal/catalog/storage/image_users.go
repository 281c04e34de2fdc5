package storage

import (
	"slices"

	"decort-console/internal/catalog/survey"

	"decort-console/internal/catalog/access"
	"decort-console/internal/catalog/kinds"
	"decort-console/internal/decort"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
)

const (
	losesImage     i18n.Key = "can no longer use the image"
	pointsAtIt     i18n.Key = "points at it, and will stop working"
	makesNodesOfIt i18n.Key = "makes nodes from it, and may be unable to make more"
)

// imageUsers is what rests on an image.
type imageUsers struct {
	vms   []decort.VM
	links []decort.Image
	// Only an admin is told which images a template has, and the names of other accounts.
	templates []decort.ClusterTemplate
	accounts  []decort.Account
	unread    survey.Unread
	// drivesUnknown is set for a CD, if the platform does not tell which VMs hold one.
	drivesUnknown bool
}

func (u *imageUsers) load(f *resource.Form, i decort.Image) {
	reads := survey.For(f)
	survey.Read(reads, "Virtual machines", &u.vms, (*decort.Client).ImageVMs, i)
	survey.Read(reads, "Virtual images", &u.links, (*decort.Client).ImageLinks, i.ID)
	if f.Admin() {
		access.ListAccounts(reads, &u.accounts)
		survey.List(reads, "Cluster templates", &u.templates, (*decort.Client).ClusterTemplates, decort.Query{},
			func(t decort.ClusterTemplate) bool {
				return survey.Live(t) && (t.MasterImageID == i.ID || t.WorkerImageID == i.ID)
			})
	}
	u.unread, u.drivesUnknown = reads.Finish(f), i.IsCD() && !f.Has(decort.V42)
}

func (u imageUsers) warnOfGaps(p *plan.Plan) {
	u.unread.Warn(p)
	if u.drivesUnknown {
		p.Warn("This platform does not tell which VMs have a CD in their drive.")
	}
}

func effectOnVM(i decort.Image) i18n.Key {
	if i.IsCD() {
		return "has it in its drive, and may be unable to start from it"
	}
	return "was made from it, and cannot be redeployed from it"
}

// affectAll names all that rests on an image which everyone loses.
func (u imageUsers) affectAll(p *plan.Plan, i decort.Image, onVM i18n.Key) {
	for _, link := range u.links {
		p.Affect(kinds.Image, link.Object, pointsAtIt)
	}
	for _, t := range u.templates {
		p.Affect(kinds.ClusterTemplate, t.Object, makesNodesOfIt)
	}
	if len(u.accounts) > 0 {
		access.AffectAccounts(p, u.accounts, i.SharedWith, losesImage)
	} else if len(i.SharedWith) > 0 {
		p.Warn("The accounts that it is shared with lose it too.")
	}
	for _, vm := range u.vms {
		p.Affect(kinds.VM, vm.Object, onVM)
	}
	u.warnOfGaps(p)
}

// affectShutOut names the accounts that may use an image as it is and not as it will be, and what they have of it.
func (u imageUsers) affectShutOut(p *plan.Plan, was, now decort.Image) {
	loses := func(account decort.ID) bool { return was.OpenTo(account) && !now.OpenTo(account) }
	accounts := append([]decort.ID{was.AccountID}, was.SharedWith...)
	for _, vm := range u.vms {
		accounts = append(accounts, vm.AccountID)
	}
	access.AffectAccounts(p, u.accounts, slices.DeleteFunc(accounts, func(id decort.ID) bool { return !loses(id) }),
		losesImage)
	for _, link := range u.links {
		if loses(link.AccountID) {
			p.Affect(kinds.Image, link.Object, "points at it, and may stop working")
		}
	}
	for _, t := range u.templates {
		if len(t.SharedWith) == 0 || slices.ContainsFunc(t.SharedWith, loses) {
			p.Affect(kinds.ClusterTemplate, t.Object, makesNodesOfIt)
		}
	}
	for _, vm := range u.vms {
		if loses(vm.AccountID) {
			p.Affect(kinds.VM, vm.Object, effectOnVM(was))
		}
	}
	u.warnOfGaps(p)
}
