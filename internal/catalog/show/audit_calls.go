package show

import (
	"cmp"
	"path"

	"decort-console/internal/catalog/kinds"
	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/i18n"
)

// This file words the calls in the platform's audit. That records no parameters, and refused calls too, so a sentence
// says only what was asked for.

// An Audited is the resource whose audit is shown. The zero value is none, as in a user's record of calls.
type Audited struct{ Kind, Name string }

// CallValue is a call's path, with a sentence to show in its place.
func CallValue(e decort.AuditEntry, of Audited) display.Value {
	return display.Value{Text: i18n.Raw(e.Method()), Sentence: new(callSentence(e.Method(), of))}
}

func callSentence(method string, of Audited) i18n.Message {
	section, verb := path.Base(path.Dir(method)), path.Base(method)
	subject, known := callSubjects[section]
	sentence := cmp.Or(sentencesByCall[section+"/"+verb], sentencesByVerb[verb])
	switch {
	case known && (verb == "list" || verb == "listDeleted"):
		return i18n.M("Look for %s in a list", subject.unnamed)
	case !known || sentence == "":
		return i18n.M("Call %s", method)
	case subject.kind != of.Kind, verb == "clone": // which is in the audit of the copy too
		return i18n.M(sentence, subject.unnamed)
	}
	return i18n.M(sentence, of.Name)
}

// callSubjects has what the calls of each section of the API act on. A resource's audit also has calls on others, such
// as the one that made a VM in a group. Russian has these words as direct objects.
var callSubjects = map[string]struct {
	kind    string
	unnamed i18n.Key
}{
	"compute":   {kinds.VM, "a VM"},
	"kvmx86":    {kinds.VM, "a VM"},
	"kvmppc":    {kinds.VM, "a VM"},
	"account":   {kinds.Account, "an account"},
	"rg":        {kinds.Group, "a resource group"},
	"vins":      {kinds.Vins, "a private network"},
	"extnet":    {kinds.Extnet, "an external network"},
	"flipgroup": {kinds.FloatingIP, "a floating IP"},
	"disks":     {kinds.Disk, "a disk"},
	"image":     {kinds.Image, "an image"},
	"k8s":       {kinds.Cluster, "a cluster"},
	"k8ci":      {kinds.ClusterTemplate, "a cluster template"},
	"lb":        {kinds.Balancer, "a load balancer"},
	"bservice":  {kinds.Service, "a service"},
	"sep":       {kinds.SEP, "a storage endpoint"},
	"grid":      {kinds.Grid, "a grid"},
	"node":      {kinds.Node, "a node"},
	"stack":     {kinds.Stack, "a stack"},
	"pcidevice": {kinds.PCIDevice, "a PCI device"},
	"vgpu":      {kinds.VGPU, "a virtual GPU"},
	"user":      {kinds.User, "a user"},
	"tasks":     {kinds.Task, "a task"},
}

// sentencesByVerb mean the same in every section.
var sentencesByVerb = map[string]i18n.Key{
	"get":                    "Read %s",
	"audits":                 "Read the audit of %s",
	"getAudits":              "Read the audit of %s",
	"getAudit":               "Read the audit of %s",
	"getResourceConsumption": "Read the usage of %s",
	"consumption":            "Read the usage of %s",
	"create":                 "Create %s",
	"createBlank":            "Create %s",
	"createInAccount":        "Create %s",
	"createInRG":             "Create %s",
	"createImage":            "Create %s",
	"createCDROMImage":       "Create %s",
	"createVirtual":          "Create %s",
	"update":                 "Edit %s",
	"edit":                   "Edit %s",
	"rename":                 "Rename %s",
	"delete":                 "Delete %s",
	"deleteCDROMImage":       "Delete %s",
	"destroy":                "Destroy %s",
	"restore":                "Restore %s",
	"enable":                 "Enable %s",
	"disable":                "Disable %s",
	"start":                  "Start %s",
	"stop":                   "Stop %s",
	"restart":                "Restart %s",
	"resize":                 "Resize %s",
	"resize2":                "Resize %s",
	"share":                  "Change the sharing of %s",
	"unshare":                "Stop sharing %s",
	"accessGrant":            "Grant access to %s",
	"accessAdd":              "Grant access to %s",
	"userGrant":              "Grant access to %s",
	"addUser":                "Grant access to %s",
	"userUpdate":             "Change access to %s",
	"updateUser":             "Change access to %s",
	"accessRevoke":           "Revoke access to %s",
	"accessRemove":           "Revoke access to %s",
	"userRevoke":             "Revoke access to %s",
	"deleteUser":             "Revoke access to %s",
	"userList":               "List who has access to %s",
	"snapshotCreate":         "Take a snapshot of %s",
	"snapshotDelete":         "Delete a snapshot of %s",
	"snapshotRollback":       "Roll %s back to a snapshot",
	"snapshotList":           "List the snapshots of %s",
	"snapshotUsage":          "List the snapshots of %s",
	"netQos":                 "Set traffic limits on %s",
	"defaultQosUpdate":       "Set traffic limits on %s",
	"staticRouteAdd":         "Add a route to %s",
	"staticRouteDel":         "Remove a route from %s",
	"staticRouteList":        "List the routes of %s",
	"dnsApply":               "Set the DNS servers of %s",
}

var sentencesByCall = map[string]i18n.Key{
	"compute/reboot":                  "Reboot %s",
	"compute/reset":                   "Reset %s",
	"compute/powerCycle":              "Power %s off and on",
	"compute/pause":                   "Pause %s",
	"compute/resume":                  "Resume %s",
	"compute/clone":                   "Clone %s",
	"compute/redeploy":                "Reinstall %s",
	"compute/createTemplate":          "Make an image of %s",
	"compute/createTemplateFromBlank": "Make an image of %s",
	"compute/moveToRg":                "Move %s to another resource group",
	"compute/migrate":                 "Move %s to another node",
	"compute/migrateStorage":          "Move the disks of %s",
	"compute/pinToStack":              "Pin %s to its node",
	"compute/unpinFromStack":          "Unpin %s from its node",
	"compute/affinityRuleAdd":         "Add a placement rule to %s",
	"compute/antiAffinityRuleAdd":     "Add a placement rule to %s",
	"compute/affinityRuleRemove":      "Remove a placement rule from %s",
	"compute/antiAffinityRuleRemove":  "Remove a placement rule from %s",
	"compute/affinityLabelSet":        "Change the affinity label of %s",
	"compute/affinityLabelRemove":     "Change the affinity label of %s",
	"compute/diskAdd":                 "Add a disk to %s",
	"compute/diskAttach":              "Attach a disk to %s",
	"compute/diskDetach":              "Detach a disk from %s",
	"compute/diskDel":                 "Delete a disk of %s",
	"compute/diskResize":              "Resize a disk of %s",
	"compute/cdInsert":                "Insert a CD into %s",
	"compute/cdEject":                 "Eject the CD of %s",
	"compute/bootOrderSet":            "Set the boot order of %s",
	"compute/bootOrderGet":            "Read the boot order of %s",
	"compute/netAttach":               "Connect %s to a network",
	"compute/netDetach":               "Disconnect %s from a network",
	"compute/changeIp":                "Change an address of %s",
	"compute/changeLinkState":         "Set a link of %s up or down",
	"compute/pfwAdd":                  "Forward a port to %s",
	"compute/pfwDel":                  "Remove a port forward from %s",
	"compute/pfwList":                 "List the port forwards of %s",
	"compute/tagAdd":                  "Set a tag on %s",
	"compute/tagRemove":               "Remove a tag from %s",
	"compute/setCustomFields":         "Change the custom fields of %s",
	"compute/deleteCustomFields":      "Change the custom fields of %s",
	"compute/attachGpu":               "Attach a device to %s",
	"compute/attachPciDevice":         "Attach a device to %s",
	"compute/detachGpu":               "Detach a device from %s",
	"compute/detachPciDevice":         "Detach a device from %s",
	"compute/listPciDevice":           "List the devices of %s",
	"compute/listVGpu":                "List the devices of %s",
	"compute/getConsoleUrl":           "Open the console of %s",
	"compute/getLog":                  "Read a guest log of %s",
	"rg/setDefNet":                    "Choose the default network of %s",
	"vins/extNetConnect":              "Connect %s to an external network",
	"vins/extNetDisconnect":           "Disconnect %s from its external network",
	"vins/ipReserve":                  "Reserve an address in %s",
	"vins/ipRelease":                  "Release an address in %s",
	"vins/natRuleAdd":                 "Add a NAT rule to %s",
	"vins/natRuleDel":                 "Remove a NAT rule from %s",
	"vins/vnfdevStart":                "Start the virtual router of %s",
	"vins/vnfdevStop":                 "Stop the virtual router of %s",
	"vins/vnfdevRestart":              "Restart the virtual router of %s",
	"vins/vnfdevReset":                "Reset the virtual router of %s",
	"vins/vnfdevRedeploy":             "Redeploy the virtual router of %s",
	"flipgroup/computeAdd":            "Add a VM to %s",
	"flipgroup/computeRemove":         "Remove a VM from %s",
	"disks/limitIO":                   "Limit the I/O of %s",
	"k8s/getConfig":                   "Download the kubeconfig of %s",
	"k8s/workersGroupAdd":             "Add workers to %s",
	"k8s/workerAdd":                   "Add workers to %s",
	"k8s/workersGroupDelete":          "Remove workers from %s",
	"k8s/deleteWorkerFromGroup":       "Remove workers from %s",
	"lb/backendCreate":                "Change the backends of %s",
	"lb/backendUpdate":                "Change the backends of %s",
	"lb/backendDelete":                "Change the backends of %s",
	"lb/backendServerAdd":             "Change the servers of %s",
	"lb/backendServerUpdate":          "Change the servers of %s",
	"lb/backendServerDelete":          "Change the servers of %s",
	"lb/frontendCreate":               "Change the frontends of %s",
	"lb/frontendDelete":               "Change the frontends of %s",
	"lb/frontendBind":                 "Change the frontends of %s",
	"lb/frontendBindingUpdate":        "Change the frontends of %s",
	"lb/frontendBindDelete":           "Change the frontends of %s",
	"bservice/groupAdd":               "Add a group of VMs to %s",
	"bservice/groupRemove":            "Remove a group of VMs from %s",
	"bservice/groupResize":            "Resize a group of VMs in %s",
}
