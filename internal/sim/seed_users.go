package sim

import "time"

func (s *seeder) seedUsers() {
	s.act(&User{Record: Record{Name: "installer"}}, 900)
	group := func(name, description string, methods ...string) *APIGroup {
		return insert(&s.call, &s.APIGroups,
			&APIGroup{Record: s.described(name, statusCreated, description), Methods: methods})
	}
	group("tenants", "The whole user API", "cloudapi/*/*").Default = true
	administrators := group("administrators", "The whole admin API", "cloudbroker/*/*")
	group("auditors", "Lists and audits of the admin API", "cloudbroker/*/list*", "cloudbroker/*/get",
		"cloudbroker/*/audits", "cloudbroker/user/getAudit")
	group("vm-operators", "The power of every tenant's VMs", "cloudbroker/compute/start", "cloudbroker/compute/stop",
		"cloudbroker/compute/reboot")

	add := func(login, description string) *User {
		user := s.AddUser(platformName(login), login+"@example.com")
		user.Description = description
		return user
	}
	for _, p := range people {
		if p.Login != Stranger {
			add(p.Login, p.Name)
		}
	}
	add("dmitry", "Dmitry Volkov")
	add("irina", "Irina Belova")
	add("ci-runner", "Build pipeline").ServiceAccount = true
	add("contractor", "Access has ended").Status = statusDisabled
	builtIn := s.AddUser("admin", "admin@example.com")
	builtIn.Description, builtIn.Protected = "Made by the installer", true
	for _, admin := range []*User{s.User(Admin), builtIn} {
		admin.Groups, admin.APIGroups = append(admin.Groups, adminGroup), append(admin.APIGroups, administrators)
	}
}

// seedStalledTask adds a task that was not started through the console, and never ends.
func (s *seeder) seedStalledTask() {
	s.user, s.now = s.User("irina"), s.born.Add(-40*time.Minute)
	task := insert(&s.call, &s.Tasks, &Task{Record: s.newRecord(guidOf("task", 1), taskScheduled)})
	for i, stage := range []string{"Checking the image's address", "Allocating space", "Downloading the image"} {
		task.Stage = stage
		task.note(s.now.Add(time.Duration(i)*4*time.Second), taskProcessing, stage)
	}
}
