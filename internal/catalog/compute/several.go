package compute

import (
	"context"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"decort-console/internal/catalog/fields"
	"decort-console/internal/catalog/kinds"
	"decort-console/internal/catalog/network"
	"decort-console/internal/decort"
	"decort-console/internal/form"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
)

const (
	maxVMsFromOneForm = 50
	vmsMadeAtOnce     = 4
)

// several is the part of the create form that makes it one for many like VMs, each made by a child job.
type several struct {
	names []string
	// input is the whole form, from which each child is planned again at its turn.
	input url.Values
}

func (s *several) declare(f *resource.Form, name *form.Input[string], first string, group decort.ID) {
	var count int
	field := f.Int(&count, "count", "How many").Default(1).Range(1, maxVMsFromOneForm)
	if count <= 1 || !name.OK() {
		fields.MustBeFree(f, name, decort.FindVM(group, first), 0)
		return
	}
	stem := strings.TrimRight(first, "0123456789")
	number, err := strconv.ParseInt(first[len(stem):], 10, 32)
	width := len(first) - len(stem)
	if err != nil {
		stem, number, width = strings.TrimSuffix(first, "-")+"-", 1, 2
	}
	for i := range count {
		s.names = append(s.names, fmt.Sprintf("%s%0*d", stem, width, number+int64(i)))
	}
	name.Must(func(string) bool { return utf8.RuneCountInString(s.names[count-1]) <= fields.MaxName },
		"With its number, the name would be longer than %s characters.", fields.MaxName)
	field.Hint("From %s to %s.", s.names[0], s.names[count-1])
	if group == 0 {
		return
	}
	taken, _ := resource.LoadIfAllowed(f,
		func(c *decort.Client, ctx context.Context, q decort.Query) ([]decort.VM, error) {
			return decort.All(ctx, c, (*decort.Client).VMs, q, func(vm decort.VM) bool {
				return vm.GroupID == group && slices.Contains(s.names, vm.Name) && !vm.Status.Final()
			})
		}, decort.Query{GroupID: group, Name: stem, WithDeleted: true})
	if len(taken) > 0 {
		f.Reject(form.Fault{Field: name.Field.Name,
			Message: i18n.M("These names are taken, perhaps in the recycle bin: %s.",
				plan.Some(taken, 5, func(vm decort.VM) string { return vm.Name }))})
	}
}

func planCreateVMs(p *plan.Plan, _ resource.New, in createVMInput) error {
	switch {
	case len(in.names) == 0:
		return planCreateVM(p, in)
	case len(in.disks) > 0:
		return form.Invalid("disks", "An existing disk can go to only one VM.")
	case slices.ContainsFunc(in.newDisks, func(disk decort.NewDisk) bool { return disk.Name != "" }):
		return form.Invalid("data_disks", "The disks of several VMs cannot share a name. Leave it empty.")
	case slices.ContainsFunc(in.nics, func(nic network.NICInput) bool { return nic.IP != "" }):
		return form.Invalid("nics", "Several VMs cannot share an address. Leave it empty.")
	}
	children := make([]plan.Child, len(in.names))
	for i, name := range in.names {
		input := maps.Clone(in.input)
		input.Set("name", name)
		input.Set("count", "1")
		children[i] = plan.Child{Request: plan.Request{Kind: kinds.VM, Action: "create", Input: input},
			Plan: plan.Plan{Title: p.Title}}
		in.Name = name
		if err := planCreateVM(&children[i].Plan, in); err != nil {
			return err
		}
	}
	err := p.RunMany(plan.Batch{AtOnce: vmsMadeAtOnce}, children)
	p.ShareClaims()
	p.Steps[0].Changes = children[0].Plan.Steps[0].Changes
	return err
}
