package sim

import (
	"net/url"
	"strconv"
)

func (s *seeder) seedService() {
	s.act(s.User(Tenant), 75)
	group := s.Group("Бухгалтерия")
	service := insert(&s.call, &s.Services,
		&Service{Record: s.newRecord("docflow", statusEnabled), Group: group, SSHUser: "deploy", SSHKey: s.newSecret()})
	add := func(name, role, count, ram, disk string) *NodeGroup {
		s.params = url.Values{
			"serviceId": {strconv.Itoa(service.ID)}, "name": {name}, "role": {role}, "count": {count}, "cpu": {"2"},
			"ram": {ram}, "disk": {disk},
			"imageId": {strconv.Itoa(s.Image(debian).ID)}, "driver": {driverX86},
			"vinses": {strconv.Itoa(group.DefaultNet.ID)}, "storage_policy_id": {strconv.Itoa(group.Policies[0].ID)},
		}
		must(addServiceGroup(&s.call))
		service.NodeGroup(name).boot()
		return service.NodeGroup(name)
	}
	database := add("database", "postgres", "1", "4096", "40")
	add("app", "backend", "2", "2048", "20").Parents = []*NodeGroup{database}
	s.did("bservice/create")

	s.act(s.user, 9)
	s.params.Set("label", "before-upgrade")
	must(service, snapshotService(&s.call, service))
	s.did("bservice/snapshotCreate", &service.Record)
}
