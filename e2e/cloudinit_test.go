package e2e

import (
	"fmt"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
	"decort-console/internal/sim"
)

// cloudConfig is the part of cloud-init that the console writes.
type cloudConfig struct {
	Password string
	Users    []struct {
		Name string
		Keys []string `yaml:"ssh_authorized_keys"`
	}
	Files  []struct{ Path, Permissions, Content string } `yaml:"write_files"`
	RunCmd [][]string
}

func cloudConfigOf(t testing.TB, vm *sim.VM) (config cloudConfig) {
	expect.NoError(t, yaml.Unmarshal([]byte(vm.Userdata), &config))
	return config
}

func TestCloudInitReachesThePlatformAsAMapping(t *testing.T) {
	const create, script = "vms/new/create", "#!/bin/sh\nset -e\n\techo 'a: b' # s3cr3t  \nexit 0"
	key := textField("ssh_keys", harness.PublicKey)
	runsScript := func(t testing.TB, vm *sim.VM) {
		config := cloudConfigOf(t, vm)
		expect.Equal(t, "the file", config.Files[0].Content, script+"\n")
		expect.Equal(t, "its mode", config.Files[0].Permissions, "0700")
		expect.Equal(t, "what is run", config.RunCmd, [][]string{{config.Files[0].Path}})
	}
	usersAre := func(want string) func(testing.TB, *sim.Cloud) {
		return func(t testing.TB, c *sim.Cloud) {
			got := fmt.Sprint(cloudConfigOf(t, c.VM("app-01")).Users)
			expect.Equal(t, "users", strings.ReplaceAll(got, harness.PublicKey, "KEY"), want)
		}
	}
	cases := []harness.ActionCase{
		{Name: "a script from Windows, with a key", Do: create,
			Input: newVM(key + textField("cloud_init", "\ufeff"+strings.ReplaceAll(script, "\n", "\r\n"))),
			Then: func(t testing.TB, c *sim.Cloud) {
				runsScript(t, c.VM("app-01"))
				usersAre("[{ubuntu [KEY]}]")(t, c)
			}},
		{Name: "a script for a service", Do: "services/docflow/add-group", Only: "user",
			InputFrom: newServiceGroup(textField("cloud_init", script)),
			Then:      func(t testing.TB, c *sim.Cloud) { runsScript(t, docflowGroup(c, "web").VMs[0]) }},
		{Name: "a script for workers", Do: "clusters/new/create",
			Input: newCluster("edge", textField("cloud_init", script)),
			Then:  func(t testing.TB, c *sim.Cloud) { runsScript(t, c.Cluster("edge").Workers[0].VMs[0]) }},
		{Name: "a chosen login", Do: create, Input: newVM(key + `, "ssh_login": "deploy"`),
			Then: usersAre("[{deploy [KEY]}]")},
		{Name: "a login that cloud-init has", Do: create, Then: usersAre("[{ops []} {ubuntu [old KEY]}]"),
			Input: newVM(key + textField("cloud_init",
				"users:\n- name: ops\n- name: ubuntu\n  ssh_authorized_keys: [old]"))},
		{Name: "a login that cloud-init only names", Do: create, Then: usersAre("[{ubuntu [KEY]}]"),
			Input: newVM(key + textField("cloud_init", "users: [ubuntu]"))},
		{Name: "a login with no key", Do: create, Input: newVM(`, "ssh_login": "deploy"`), Refused: "Give a key"},
		{Name: "indented YAML that ends with a file", Do: create,
			Input: newVM(textField("cloud_init",
				"\n  #cloud-config\n  password: x\n  write_files:\n  - content: |\n      * * * * * root sync\n")),
			Then: func(t testing.TB, c *sim.Cloud) {
				expect.Equal(t, "the file", cloudConfigOf(t, c.VM("app-01")).Files[0].Content, "* * * * * root sync\n")
			}},
		{Name: "a header alone", Do: create, Input: newVM(textField("cloud_init", "#cloud-config\n# later")),
			Then: func(t testing.TB, c *sim.Cloud) { expect.Equal(t, "cloud-init", c.VM("app-01").Userdata, "") }},
		{Name: "a login that a shell would read", Do: create, Input: newVM(key + `, "ssh_login": "a;b"`),
			Refused: "ssh_login: "},
	}
	for text, refusal := range map[string]string{
		"a: 1\n b: 2":                             "not valid YAML. Look near line 2",
		"#cloud-config\n- a":                      "keys and values",
		"\n\na: 1\n b: 2":                         "Look near line 4",
		"echo done: ok":                           "a script that starts",
		"apt update":                              "starts with #!",
		"a: 1\na: 2":                              "given twice",
		"a: 1\n---\nb: 2":                         "several documents",
		"Content-Type: multipart/mixed\na: b":     "MIME",
		"#include\nhttps://example.com/x":         "#include",
		"## template: jinja\n#cloud-config\na: b": "Jinja",
		"#ps1_sysnative\nNew-Item x":              "Windows",
	} {
		cases = append(cases, harness.ActionCase{Name: refusal, Do: create, Only: "user",
			Input: newVM(textField("cloud_init", text)), Refused: refusal})
	}
	harness.RunActions(t, cases)
}

func TestThePreviewAndTheJobSayHowCloudInitIsUsed(t *testing.T) {
	harness.InModes(t, "", func(t *testing.T, s harness.Session) {
		input := newVM(textField("ssh_keys", harness.PublicKey) + textField("cloud_init", "#!/bin/sh\necho s3cr3t"))
		preview := s.Post("/api/v1"+s.Path("vms/new/create")+"?dry_run=true", input).Body
		expect.Contains(t, "the preview", preview, "write_files", "runcmd", `"ubuntu"`)
		expect.Lacks(t, "the preview", preview, harness.SecretMark, "Windows")
		windows := strings.Replace(input, "ubuntu 24.04", "Windows Server 2022", 1)
		expect.Contains(t, "the preview", s.Preview("vms/new/create", windows).String(), "Windows guests get no")

		typed := newVM(textField("cloud_init", "runcmd: [sync]\nssh_authorized_keys: [k]"))
		expect.Contains(t, "the preview", s.Preview("vms/new/create", typed).String(), "Your runcmd", "reach no login")

		created := s.Act("vms/new/create", input)
		expect.Contains(t, "the job's page", s.Get("/jobs/"+created.ID+"?mode="+s.Mode).Text(),
			"ssh ubuntu@"+s.VM("app-01").NICs[0].IP.String(), "private address")
	})
}
