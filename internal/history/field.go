package history

import (
	"path"
	"regexp"
	"strconv"
	"strings"

	"decort-console/internal/decort"
	"decort-console/internal/i18n"
)

// A Field is something of a resource whose changes are kept.
type Field struct {
	// Key is stored, and is its name in JSON.
	Key string
	// label has a %s if a resource may have several, each with a name.
	label i18n.Key
	show  func(string) i18n.Message
	// setters are the controller's methods that are told its name or its value, and causes those that change it on
	// the way to something else.
	setters, causes *regexp.Regexp
}

var fields = map[string]Field{}

func field(key string, label i18n.Key, show func(string) i18n.Message, setters, causes string) Field {
	whole := func(methods string) *regexp.Regexp { return regexp.MustCompile("^(" + methods + ")$") }
	fields[key] = Field{key, label, show, whole(setters), whole(causes)}
	return fields[key]
}

const (
	// A service's or a cluster's calls on its groups make and remove VMs.
	groupMethods   = `group[A-Z]\w+|worker\w+|delete\w+FromGroup`
	removalMethods = `delete|diskDel|` + groupMethods
	ownMethods     = `update|rename`
	serverMethods  = `backendServer\w+`
)

// The fields.
var (
	Existence = field("exists", "", nil, "", `create\w*|clone|diskAdd|redeploy|fromPlatformDisk|`+removalMethods)

	Name        = field("name", "name", asItIs, ownMethods, "")
	Description = field("description", "description", asItIs, ownMethods, "")
	Status      = field("status", "status", asWord, "", `restore|enable|disable|`+removalMethods)
	Power       = field("power", "power", asWord, "",
		`start|stop|pause|resume|reboot|reset|powerCycle|redeploy|restore|enable|disable|`+removalMethods)
	Group = field("group", "resource group", asItIs, "", `moveToRg`)
	Right = field("right", "right of %s", asWord,
		`(add|update|delete)User|access(Grant|Revoke)|user(Grant|Update|Revoke)`, "")

	VCPUs     = field("cpu", "vCPUs", asItIs, `resize`, `groupUpdate`)
	Memory    = field("ram", "memory", asMB, `resize`, `groupUpdate`)
	Image     = field("image", "image", asItIs, "", `redeploy`)
	Tag       = field("tag", "tag %s", asItIs, `tagAdd|tagRemove`, "")
	Interface = field("interface", "interface %s", asItIs, "",
		`netAttach|netDetach|changeIp|restore|delete|groupUpdate\w+`)
	Snapshot   = field("snapshot", "snapshot %s", asWord, `snapshot(Create|Delete)`, `snapshotRollback|redeploy`)
	Size       = field("size", "size", asGB, `resize2?|diskResize`, `redeploy|groupUpdate`)
	AttachedTo = field("attached_to", "attached to", asItIs, "", `diskAttach|diskDetach|create|restore|redeploy|delete`)

	Uplink = field("uplink", "uplink", asItIs, "", `extNetConnect|extNetDisconnect|restore|delete`)
	NAT    = field("nat", "NAT rule %s", asItIs, `natRuleAdd|natRuleDel|pfwAdd|pfwDel`,
		`extNetDisconnect|netDetach|changeIp|delete`)
	Route = field("route", "route to %s", asItIs, `staticRouteAdd|staticRouteDel`, "")

	Frontend = field("frontend", "frontend %s", asItIs, `frontend(Create|Delete)`, `backendDelete|configReset`)
	Binding  = field("binding", "binding %s", asItIs, `frontendBind\w*`, `frontendDelete|backendDelete|configReset`)
	Backend  = field("backend", "backend %s", asItIs, `backend(Create|Update|Delete)`, `configReset`)
	Server   = field("server", "server %s", asItIs, serverMethods, `backendDelete|configReset`)
	Weight   = field("weight", "weight of %s", asItIs, serverMethods, `backendDelete|configReset`)
	Workers  = field("workers", "workers in %s", asItIs, "", groupMethods)

	CPUQuota     = field("cpu_quota", "vCPU quota", orUnlimited(asItIs), ownMethods, "")
	RAMQuota     = field("ram_quota", "memory quota", orUnlimited(asMB), ownMethods, "")
	DiskQuota    = field("disk_quota", "disk quota", orUnlimited(asGB), ownMethods, "")
	AddressQuota = field("public_ip_quota", "quota of public addresses", orUnlimited(asItIs), ownMethods, "")
	TrafficQuota = field("traffic_quota", "traffic quota", orUnlimited(asGB), ownMethods, "")
	GPUQuota     = field("gpu_quota", "GPU quota", orUnlimited(asItIs), ownMethods, "")
)

// The values of Status, and that of a Snapshot.
const (
	Active   = "active"
	Disabled = "disabled"
	InBin    = "deleted"
	Taken    = "taken"
)

// Of is the key of one of several, such as a tag.
func (f Field) Of(name string) string { return f.Key + ":" + name }

// Has reports whether a key of a Record's Values is the field's.
func (f Field) Has(key string) bool { return key == f.Key || strings.HasPrefix(key, f.Key+":") }

// ChangedBy reports whether a call, such as cloudapi/compute/resize, can make a difference like this one.
func (d Difference) ChangedBy(endpoint string) bool {
	key, _, _ := strings.Cut(d.Field, ":")
	method := path.Base(endpoint)
	if d.Appeared() && method == "delete" || d.Gone() && strings.HasPrefix(method, "create") {
		return false
	}
	return fields[key].setters.MatchString(method) || fields[key].causes.MatchString(method)
}

// Cascades reports whether a call on what holds the resource can make the difference. Each has its own name and quota.
func (d Difference) Cascades() bool { return !d.ChangedBy("update") }

// Words says it, such as "vCPUs 2 → 4".
func (d Difference) Words() i18n.Message {
	key, name, several := strings.Cut(d.Field, ":")
	f := fields[key]
	label := i18n.M(f.label)
	if several {
		label = i18n.M(f.label, name)
	}
	switch {
	case d.Appeared():
		return i18n.M("appeared")
	case d.Gone():
		return i18n.M("is gone for good")
	case several && d.Before == "":
		return i18n.M("%s added (%s)", label, f.show(d.After))
	case several && d.After == "":
		return i18n.M("%s removed (%s)", label, f.show(d.Before))
	}
	return i18n.M("%s %s → %s", label, f.showOrNone(d.Before), f.showOrNone(d.After))
}

func (f Field) showOrNone(value string) i18n.Message {
	if value == "" {
		return i18n.Raw("—")
	}
	return f.show(value)
}

var words = map[string]i18n.Key{
	Active: "active", Disabled: "disabled", InBin: "in the recycle bin", Taken: "taken",
	"started": "running", "stopped": "stopped", "paused": "paused", "down": "down",
	string(decort.ReadRight): "read", string(decort.WriteRight): "write", string(decort.AdminRight): "administer",
}

func asItIs(value string) i18n.Message { return i18n.Raw(value) }

func asWord(value string) i18n.Message {
	if word, ok := words[value]; ok {
		return i18n.M(word)
	}
	return i18n.Raw(value)
}

func asMB(value string) i18n.Message { return i18n.MB(number(value)) }
func asGB(value string) i18n.Message { return i18n.GB(number(value)) }

func number(value string) float64 {
	n, _ := strconv.ParseFloat(value, 64) // the collector wrote it
	return n
}

func orUnlimited(show func(string) i18n.Message) func(string) i18n.Message {
	return func(value string) i18n.Message {
		if number(value) < 0 {
			return i18n.M("unlimited")
		}
		return show(value)
	}
}

// Words says what changed, without the resource's name.
func (c Change) Words() i18n.Message {
	all := c.Differences[0].Words()
	for _, d := range c.Differences[1:] {
		all = i18n.M("%s, %s", all, d.Words())
	}
	return all
}

// Words says who made a change, and where.
func (a Author) Words() i18n.Message {
	where := map[Source]i18n.Key{Console: "in the console", Outside: "outside the console",
		Both: "partly outside the console"}[a.Source]
	if a.By == "" {
		return i18n.M(where)
	}
	return i18n.M("by %s, %s", a.By, where)
}
