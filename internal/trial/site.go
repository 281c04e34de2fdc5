package trial

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"decort-console/internal/catalog/kinds"
	"decort-console/internal/decort"
	"decort-console/internal/plan"
)

// A site is what a trial works in and with. It changes none of it.
type site struct {
	account decort.Account
	// host is the existing group to work in, and zero if the trial makes its own.
	host     decort.Group
	location decort.Grid
	image    decort.Image
	template decort.ClusterTemplate
	// policy is zero before API 4.6.
	policy decort.StoragePolicy
	// others are the names of other trials' groups.
	others []string
	// formerNetworks were there before the cluster, so none of them was made for it.
	formerNetworks []decort.Vins
}

func (t *Trial) ownsGroup() bool { return t.host.ID == 0 }

func (t *Trial) groupID() decort.ID { return cmp.Or(t.host.ID, t.group.id) }

func (t *Trial) findSite(ctx context.Context) error {
	for _, find := range []func(context.Context) error{
		t.findAccount, t.findGroup, t.findImage, t.findLocation, t.findPolicy, t.findTemplate,
		t.checkRight, t.checkRoom,
	} {
		if err := find(ctx); err != nil {
			return err
		}
	}
	return nil
}

// named finds a record by its name or ID, or else by its name in another case.
func named[T decort.Record](records []T, flag, name string) (none T, err error) {
	for _, matches := range []func(decort.Object) bool{
		func(o decort.Object) bool { return o.Name == name },
		func(o decort.Object) bool { return o.Key() == name },
		func(o decort.Object) bool { return strings.EqualFold(o.Name, name) },
	} {
		found := slices.DeleteFunc(slices.Clone(records), func(r T) bool { return !matches(r.Identity()) })
		if len(found) == 1 {
			return found[0], nil
		}
		if len(found) > 1 {
			return none, fmt.Errorf("%s: more than one is named %q; give its ID, such as %s", flag, name,
				found[0].Key())
		}
	}
	choices := plan.Some(records, 10, func(r T) string { return r.Identity().Name })
	return none, fmt.Errorf("%s: %q is not among those that you can use: %q", flag, name, choices)
}

func (t *Trial) findAccount(ctx context.Context) error {
	accounts, err := decort.All(ctx, t.client, (*decort.Client).Accounts, decort.Query{},
		func(a decort.Account) bool { return !a.Status.Gone() })
	if err != nil {
		return err
	}
	t.account, err = named(accounts, "--account", t.config.Account)
	return err
}

func (t *Trial) findGroup(ctx context.Context) error {
	groups, err := decort.All(ctx, t.client, (*decort.Client).Groups, decort.Query{AccountID: t.account.ID},
		func(g decort.Group) bool { return g.AccountID == t.account.ID && !g.Status.Gone() })
	if err != nil {
		return err
	}
	for _, g := range groups {
		if strings.HasPrefix(g.Name, namePrefix) {
			t.others = append(t.others, g.Name)
		}
	}
	if t.config.Group != "" {
		t.host, err = named(groups, "--group", t.config.Group)
	}
	return err
}

// findImage takes the smallest Linux image, and if it can, one that allows a resize of a running VM.
func (t *Trial) findImage(ctx context.Context) error {
	usable := kinds.BootImagesFor(t.account.ID).Keep
	images, err := decort.All(ctx, t.client, (*decort.Client).Images, decort.Query{}, usable)
	if err != nil {
		return err
	}
	if t.config.Image != "" {
		chosen, err := named(images, "--image", t.config.Image)
		if err != nil {
			return err
		}
		images = []decort.Image{chosen}
	} else {
		images = slices.DeleteFunc(images, func(i decort.Image) bool { return !plainLinux(i) })
	}
	slices.SortStableFunc(images, func(a, b decort.Image) int {
		return cmp.Or(cmp.Compare(coldRank(a), coldRank(b)), cmp.Compare(a.SizeGB, b.SizeGB))
	})
	for _, listed := range images {
		image, err := t.client.Image(ctx, listed.ID) // a list tells neither its location nor who shares it
		if decort.UnlessHidden(err) != nil {
			return err
		}
		fits := t.config.Image != "" || kinds.WhenElsewhere(image.GID, t.host.GID) == ""
		if err == nil && usable(image) && fits {
			t.image = image
			return nil
		}
	}
	return errors.New("there is no image for the trial's VM: it needs one of Linux for x86 that the account may use " +
		"in the group's location; name one with --image")
}

func plainLinux(i decort.Image) bool {
	x86 := len(i.Drivers) == 0 || slices.Contains(i.Drivers, decort.DriverX86)
	return strings.EqualFold(i.Type, "linux") && x86 && !i.IsVirtual()
}

func coldRank(i decort.Image) int {
	if i.HotResize {
		return 0
	}
	return 1
}

// findLocation takes that of the group, or else that of the image.
func (t *Trial) findLocation(ctx context.Context) error {
	gid := cmp.Or(t.host.GID, t.image.GID)
	grids, err := decort.All(ctx, t.client, (*decort.Client).Grids, decort.Query{},
		func(g decort.Grid) bool { return gid == 0 || g.GID == gid })
	if err != nil {
		return err
	}
	if len(grids) == 0 {
		return errors.New("the controller does not list the location of the image or the group")
	}
	t.location = grids[0]
	return nil
}

func (t *Trial) findTemplate(ctx context.Context) error {
	if !t.config.Cluster {
		return nil
	}
	templates, err := decort.All(ctx, t.client, (*decort.Client).ClusterTemplates, decort.Query{},
		func(c decort.ClusterTemplate) bool { return slices.Contains(decort.InService, c.Status) })
	if err != nil {
		return err
	}
	if len(templates) == 0 {
		return errors.New("--cluster: there is no cluster template that you can use")
	}
	t.template = templates[len(templates)-1]
	return nil
}

// checkRight previews the first change, which a reader, or anyone in a suspended account, is refused.
func (t *Trial) checkRight(ctx context.Context) error {
	first := t.groupCreation()
	if !t.ownsGroup() {
		first = t.networkCreation()
	}
	if err := t.engine.refusal(ctx, first); err != nil {
		return fmt.Errorf("the trial cannot work in %q: %w", cmp.Or(t.host.Name, t.account.Name), err)
	}
	return nil
}
