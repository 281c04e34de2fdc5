package groupcopy

import (
	"strconv"

	"decort-console/internal/catalog/fields"
	"decort-console/internal/decort"
	"decort-console/internal/resource"
)

// takenNames are those of one kind in an account. Disks and floating IPs are named there, and not in a group.
type takenNames map[string]bool

func (c *Copy) readTakenNames(f *resource.Form) {
	c.diskNames, c.ipNames = takenNames{}, takenNames{}
	if c.group.AccountID == 0 {
		return
	}
	inAccount := decort.Query{AccountID: c.group.AccountID}
	resource.Prefetch(f, (*decort.Client).FloatingIPs, inAccount)
	disks, _ := resource.LoadIfAllowed(f, (*decort.Client).Disks, inAccount)
	floatingIPs, _ := resource.LoadIfAllowed(f, (*decort.Client).FloatingIPs, inAccount)
	c.diskNames, c.ipNames = namesIn(disks.Items), namesIn(floatingIPs.Items)
}

func namesIn[T decort.Record](records []T) takenNames {
	taken := takenNames{}
	for _, record := range records {
		if object := record.Identity(); !object.Status.Final() {
			taken[object.Name] = true
		}
	}
	return taken
}

// take returns the name itself if it is free, and else the name with the group's after it.
func (taken takenNames) take(name, group string) string {
	free := name
	for n := 1; taken[free]; n++ {
		number := ""
		if n > 1 {
			number = "-" + strconv.Itoa(n)
		}
		stem := []rune(name + "-" + group)
		free = string(stem[:min(len(stem), fields.MaxName-len(number))]) + number
	}
	taken[free] = true
	return free
}
