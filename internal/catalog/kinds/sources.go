package kinds

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"decort-console/internal/catalog/state"
	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/i18n"
	"decort-console/internal/resource"
)

// AccountSource lists and reads accounts.
var AccountSource = resource.Source[decort.Account]{List: (*decort.Client).Accounts,
	Get: resource.ByID((*decort.Client).Account), Admits: AccountStanding}

// GroupSource lists and reads resource groups.
var GroupSource = resource.Source[decort.Group]{
	List: (*decort.Client).Groups, Get: resource.ByID((*decort.Client).Group),
	Describe: func(g decort.Group) i18n.Message { return i18n.Raw(g.AccountName) },
	Admits:   GroupStanding,
}

// VMSource lists and reads VMs.
var VMSource = resource.Source[decort.VM]{
	List: (*decort.Client).VMs, Get: resource.ByID((*decort.Client).VM),
	Describe: func(vm decort.VM) i18n.Message { return i18n.Raw(vm.GroupName) },
}

var (
	// DiskSource lists and reads disks.
	DiskSource = resource.Source[decort.Disk]{List: (*decort.Client).Disks, Get: resource.ByID((*decort.Client).Disk),
		Describe: describeDisk}

	// UnattachedDiskSource lists and reads the disks that no VM holds.
	UnattachedDiskSource = resource.Source[decort.Disk]{
		List: (*decort.Client).UnattachedDisks, Get: resource.ByID((*decort.Client).UnattachedDisk),
		Describe: describeDisk, Admits: StandingOf[decort.Disk]}

	// DiskToAttachSource is DiskSource for a form that changes the disk.
	DiskToAttachSource = resource.Source[decort.Disk]{List: DiskSource.List, Get: DiskSource.Get,
		Describe: describeDisk,
		Admits:   DiskStanding}

	// VMToChangeSource is VMSource for a form that changes the VM.
	VMToChangeSource = resource.Source[decort.VM]{List: VMSource.List, Get: VMSource.Get, Describe: VMSource.Describe,
		Admits: func(ctx context.Context, c *decort.Client, vm decort.VM) resource.Standing {
			return StandingIn(ctx, c, vm.Owner, vm.Grants)
		}}
)

func describeDisk(d decort.Disk) i18n.Message { return i18n.GB(d.SizeGB) }

// ImageSource lists and reads images.
var ImageSource = resource.Source[decort.Image]{
	List: (*decort.Client).Images, Get: resource.ByID((*decort.Client).Image),
	Describe: describeImage,
}

// ImageTypes words the types of image, by their names in lower case.
var ImageTypes = map[string]display.Value{
	"linux": display.Text("Linux"), "windows": display.Text("Windows"), "other": display.Say("Other OS"),
	"cdrom": display.Say("CD image"),
}

func describeImage(i decort.Image) i18n.Message {
	system, known := ImageTypes[strings.ToLower(i.Type)]
	if !known {
		return i18n.GB(i.SizeGB)
	}
	return i18n.M("%s · %s", system.Text, i18n.GB(i.SizeGB))
}

// VinsSource lists and reads private networks.
var VinsSource = resource.Source[decort.Vins]{
	List: (*decort.Client).VinsList, Get: resource.ByID((*decort.Client).Vins),
	Describe: func(v decort.Vins) i18n.Message { return i18n.Raw(v.Network) },
}

// ExtnetSource lists and reads external networks.
var ExtnetSource = resource.Source[decort.Extnet]{
	List: (*decort.Client).Extnets, Get: resource.ByID((*decort.Client).Extnet),
	Describe: func(e decort.Extnet) i18n.Message { return i18n.Raw(e.CIDR) },
}

// WholeExtnetSource is ExtnetSource with the network's addresses.
var WholeExtnetSource = resource.Source[decort.Extnet]{
	List: ExtnetSource.List, Get: resource.ByID((*decort.Client).ExtnetDetail), Describe: ExtnetSource.Describe,
}

// StackSource lists and reads stacks.
var StackSource = resource.Source[decort.Stack]{
	List: (*decort.Client).Stacks, Get: resource.ByID((*decort.Client).Stack),
	Describe: func(s decort.Stack) i18n.Message { return state.Badge(s.Status).Text },
}

// UserPicker is the users' source for forms, in which a name may be typed in any case and without its issuer.
var UserPicker = resource.Source[decort.PlatformUser]{
	List: (*decort.Client).Users, Get: userAsTyped,
	Describe: func(u decort.PlatformUser) i18n.Message {
		return i18n.Raw(cmp.Or(u.Description, strings.Join(u.Emails, ", ")))
	},
}

func userAsTyped(c *decort.Client, ctx context.Context, name string) (decort.PlatformUser, error) {
	user, err := c.PlatformUser(ctx, name)
	if !errors.Is(err, decort.ErrNotFound) && !errors.Is(err, decort.ErrForbidden) {
		return user, err
	}
	found, err := c.UsersCalled(ctx, name)
	switch exact := slices.IndexFunc(found, func(u decort.PlatformUser) bool { return u.Name == name }); {
	case err != nil:
		return user, err
	case len(found) == 0:
		return user, i18n.M("%s was not found, or you have no access to it.", name)
	case len(found) > 1 && exact < 0:
		return user, i18n.M("This may be %s or %s. Give the whole name.", found[0].Name, found[1].Name)
	default:
		return found[max(exact, 0)], nil
	}
}
