package sim

func init() {
	read(cloudapi, "sizes/list", "cloudspaceId:int location page:int size:int", listSizes)
}

// A Preset is a size of VM that the platform suggests. A platform may have none.
type Preset struct {
	ID     int    `json:"id"`
	Name   string `json:"name"`
	Desc   string `json:"desc"`
	VCPUs  int    `json:"vcpus"`
	Memory int    `json:"memory"`
	Disks  []int  `json:"disks"`
}

func listSizes(c *call) (any, error) {
	return paged(c, c.Sizes, func(s *Preset) Preset { return *s }), nil
}

func (s *seeder) seedSizes() {
	for i, size := range []Preset{
		{Name: "micro", VCPUs: 1, Memory: 1024}, {Name: "small", VCPUs: 2, Memory: 2048},
		{Name: "medium", VCPUs: 4, Memory: 8192}, {Name: "large", VCPUs: 8, Memory: 16384},
	} {
		size.ID, size.Disks = i+1, []int{10, 20, 50, 100}
		s.Sizes = append(s.Sizes, &size)
	}
}
