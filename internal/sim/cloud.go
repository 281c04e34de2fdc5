package sim

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"time"
)

// secretMark starts every secret that the controller gives away, so that a test can look for leaks.
const secretMark = "s3cr3t-"

// A Cloud is all that the controller knows. Reach it through Sim.With.
type Cloud struct {
	Users            Table[User]
	APIGroups        Table[APIGroup]
	Grids            Table[Grid]
	Nodes            Table[Node]
	Stacks           Table[Stack]
	SEPs             Table[SEP]
	StoragePolicies  Table[StoragePolicy]
	Accounts         Table[Account]
	Groups           Table[Group]
	Images           Table[Image]
	Extnets          Table[Extnet]
	Vins             Table[Vins]
	VMs              Table[VM]
	Disks            Table[Disk]
	PCIDevices       Table[PCIDevice]
	Balancers        Table[Balancer]
	ClusterTemplates Table[ClusterTemplate]
	Clusters         Table[Cluster]
	Services         Table[Service]
	NodeGroups       Table[NodeGroup]
	Tasks            Table[Task]
	FloatingIPs      Table[FloatingIP]
	VGPUs            Table[VGPU]
	DirectNets       Table[Network]
	Sizes            []*Preset

	// DiagnosisSize is how many bytes of a grid's diagnosis cannot be compressed.
	DiagnosisSize int64

	version      Version
	quirks       Quirks
	now          time.Time
	pace         time.Duration
	events       []event
	tasksStalled bool
	stalledTasks []func()   // each resumes one task
	random       *rand.Rand // only a write that succeeds may draw from it, or a replay would differ
	issueAuthkey func(login string) string
}

func newCloud(config Config, born time.Time) *Cloud {
	return &Cloud{version: config.Version, quirks: config.Quirks, pace: config.Pace, now: born,
		DiagnosisSize: 200 << 10}
}

// lastIDs lists each table's counter. Its order sets the IDs, so a new kind goes at the end.
func (cloud *Cloud) lastIDs() []*int {
	return []*int{
		&cloud.VMs.lastID, &cloud.Grids.lastID, &cloud.Accounts.lastID, &cloud.Groups.lastID,
		&cloud.Disks.lastID, &cloud.Images.lastID, &cloud.Vins.lastID, &cloud.Extnets.lastID,
		&cloud.Clusters.lastID, &cloud.ClusterTemplates.lastID, &cloud.Services.lastID, &cloud.NodeGroups.lastID,
		&cloud.Balancers.lastID, &cloud.Nodes.lastID, &cloud.Stacks.lastID, &cloud.SEPs.lastID,
		&cloud.StoragePolicies.lastID, &cloud.PCIDevices.lastID, &cloud.Users.lastID, &cloud.Tasks.lastID,
		&cloud.FloatingIPs.lastID, &cloud.VGPUs.lastID, &cloud.DirectNets.lastID,
	}
}

func (cloud *Cloud) reseed(seed int64) {
	cloud.random = rand.New(rand.NewPCG(uint64(seed), 0)) // it has to repeat
}

func (cloud *Cloud) newSecret() string {
	return fmt.Sprintf("%s%08x", secretMark, cloud.random.Uint32())
}

func (cloud *Cloud) newGUID() string {
	a, b := cloud.random.Uint64(), cloud.random.Uint64()
	return fmt.Sprintf("%08x-%04x-4%03x-a%03x-%012x", a>>32, a>>16&0xffff, a&0xfff, b>>52, b&(1<<48-1))
}

// latest returns the newest row with that name, or nil.
func latest[T any, P row[T]](t *Table[T], name string) *T {
	for _, candidate := range slices.Backward(t.rows) {
		if P(candidate).record().Name == name {
			return candidate
		}
	}
	return nil
}
