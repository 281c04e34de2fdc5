package trial

// A Guess is something that the console or its simulator takes to be true of the platform.
type Guess struct {
	Name string `json:"name"`
	// Page is where it is documented.
	Page  string `json:"page"`
	Claim string `json:"claim"`
	// Method is how a trial observes it, and empty if none can.
	Method string `json:"method,omitempty"`
}

const (
	platformPage  = "docs/platform.md"
	simulatorPage = "docs/simulator.md"
)

// The guesses that a trial can meet.
var (
	replyForms = &Guess{"reply-forms", platformPage, "Each reply has the form that the client expects",
		"Watches every call of the trial"}
	firstPage = &Guess{"first-page", platformPage, "Pages count from 1",
		"Reads page 1 of the images, as large as their whole list"}
	entryCount = &Guess{"entry-count", platformPage, "entryCount is the total of all pages",
		"Reads a page of one image"}
	createdBy = &Guess{"created-by", platformPage, "createdBy is the signed-in name",
		"Reads the new network"}
	clock = &Guess{"clock", platformPage, "The controller's clock agrees with this machine's",
		"Compares the new network's time of creation with that of its job"}
	groupPolicy = &Guess{"group-policy", platformPage,
		"API 4.6 refuses a VM in a new group, which has no storage policy",
		"Creates a VM in its own group, on API 4.6"}
	quotaCount = &Guess{"quota-count", platformPage, "A quota counts the greater of consumed and reserved",
		"Gives the stopped VM more memory, under a limit that is just too low and one that just fits"}
	diskUse = &Guess{"disk-use", platformPage, "Disks count by their full size",
		"Compares what its own group uses with the sizes of the VM's disks"}
	taskUser = &Guess{"task-user", platformPage, "A task's updatedBy is who started it",
		"Reads the task that made the cluster"}
	clusterNetwork = &Guess{"cluster-network", platformPage,
		"A cluster's delete takes along a network that was made for it",
		"Reads that network after the cluster is destroyed"}
	clusterDisks = &Guess{"cluster-disks", platformPage, "A cluster's delete keeps its nodes' data disks",
		"Attaches the data disk to a worker, and reads it after the cluster is destroyed"}

	lessMemory = &Guess{"less-memory", simulatorPage, "Less memory needs a stopped VM",
		"Asks for less on the running VM"}
	deferredSize = &Guess{"deferred-size", simulatorPage, "After a resize that answers 202, a VM shows its new size",
		"Reads the VM after such a resize, which takes an --image with no hot resize"}
	diskDetach = &Guess{"disk-detach", simulatorPage, "A running VM can give up a data disk",
		"Detaches the data disk from the running VM"}
	runningDelete = &Guess{"running-delete", simulatorPage, "A VM must be stopped to be deleted",
		"Destroys the running VM"}
	forwardFollows = &Guess{"forward-follows", simulatorPage, "A change of address moves a VM's forwards",
		"Reads the network's rules after the change, from API 4.2"}
	forwardStays = &Guess{"forward-stays", simulatorPage, "A destroyed VM's forwards stay",
		"Reads the network's rules after the VM is destroyed"}
	stoppedUse = &Guess{"stopped-use", simulatorPage, "A stopped VM is reserved, and not consumed",
		"Reads what its own group uses while the VM is stopped"}
	deletedUse = &Guess{"deleted-use", simulatorPage, "A deleted VM takes no quota",
		"Reads what its own group uses while the VM is in the recycle bin"}
	limitsKept = &Guess{"limits-kept", simulatorPage, "A group's update keeps the limits that it leaves out",
		"Sets a limit on its own group, and then sends only a description"}
	zeroLimit = &Guess{"zero-limit", simulatorPage, "A limit of 0 allows nothing",
		"Gives the stopped VM more memory, under a limit of 0 on its own group"}
)

// guesses is the order of the report. It ends with those that no trial meets, so that none is taken for checked.
var guesses = []*Guess{
	replyForms, firstPage, entryCount, createdBy, clock, groupPolicy, quotaCount, diskUse, taskUser, clusterNetwork,
	clusterDisks, lessMemory, deferredSize, diskDetach, runningDelete, forwardFollows, forwardStays, stoppedUse,
	deletedUse, limitsKept, zeroLimit,

	{Name: "guest-keys", Page: platformPage, Claim: "SSH keys in cloud-init reach a login in the guest"},
	{Name: "sign-in", Page: platformPage, Claim: "The browser's sign-in and the refresh of a token work as assumed"},
	{Name: "rights", Page: platformPage, Claim: "Each right allows what is assumed, and hides what it does not"},
	{Name: "admin", Page: platformPage, Claim: "Nodes, SEPs, grids, external networks and users behave as assumed"},
	{Name: "others", Page: simulatorPage, Claim: "The guesses on defaults, pauses, tuning, devices and account limits"},
}
