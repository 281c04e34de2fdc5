package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"testing"

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
	"decort-console/internal/sim"
)

const (
	labelFields  = "name description=desc"
	quotaFields  = "cpu=resourceLimits.CU_C ram=resourceLimits.CU_M disk=resourceLimits.CU_DM public_ips=resourceLimits.CU_I traffic=resourceLimits.CU_NP"
	allowedTerms = "types=resourceTypes cpu_allocation=cpu_allocation_parameter cpu_ratio=cpu_allocation_ratio pools=uniqPools"
	qosFields    = "egress_rate=defaultQos.eRate ingress_rate=defaultQos.inRate ingress_burst=defaultQos.inBurst"
)

// editable says, for each action that edits a record, where in the record each field's value is.
var editable = map[string]string{
	"vms/edit": labelFields + " cpu=cpus ram boot_disk=disks.0.sizeMax cpu_pin=cpupin huge_pages=hpBacked " +
		"numa=numaAffinity chipset preferred_cpus=preferredCpu auto_start=autoStart",
	"vms/tag":              "tags",
	"vms/set-custom-field": "key=name value=customFields.web-01",
	"vms/affinity-label":   "label=affinityLabel",
	"vms/boot-order":       "first=bootOrder.0 second=bootOrder.1 third=bootOrder.2",
	"vms/compute-ci":       "compute_ci=computeciId",
	"vms/qos": "nic=interfaces.0.mac egress_rate=interfaces.0.qos.eRate ingress_rate=interfaces.0.qos.inRate " +
		"ingress_burst=interfaces.0.qos.inBurst",
	"clusters/edit":  labelFields,
	"clusters/scale": "group=k8sGroups.workers.0.id workers=k8sGroups.workers.0.num",
	"disks/rename":   "name",
	"disks/limit": "total_iops=iotune.total_iops_sec read_iops=iotune.read_iops_sec total_speed=iotune.total_bytes_sec " +
		"write_speed=iotune.write_bytes_sec burst_total_speed=iotune.total_bytes_sec_max operation_bytes=iotune.size_iops_sec",
	"images/edit":                 "name account=accountId bootable hot_resize=hotResize username",
	"images/compute-ci":           "compute_ci=computeciId",
	"seps/consumers":              "nodes=consumedBy",
	"vins/qos":                    qosFields,
	"extnets/rename":              labelFields,
	"extnets/dns":                 "dns",
	"extnets/qos":                 qosFields,
	"floating-ips/rename":         labelFields,
	"load-balancers/describe":     "description=desc",
	"load-balancers/sysctl":       "sysctl=sysctlParams",
	"load-balancers/edit-backend": "backend=backends.0.name algorithm=backends.0.algorithm weight=backends.0.serverDefaultSettings.weight",
	"load-balancers/edit-server": "backend=backends.0.name server=backends.0.servers.0.name address=backends.0.servers.0.address " +
		"port=backends.0.servers.0.port check=backends.0.servers.0.check rise=backends.0.servers.0.serverSettings.rise",
	"accounts/edit":             "name send_access_emails=sendAccessEmails",
	"accounts/quota":            quotaFields + " gpus=resourceLimits.gpu_units",
	"accounts/allowance":        allowedTerms,
	"accounts/change-access":    "user=acl.1.userGroupId right=acl.1.right",
	"resource-groups/edit":      labelFields + " register_vms=registerComputes",
	"resource-groups/quota":     quotaFields,
	"resource-groups/allowance": allowedTerms,
	"grids/rename":              "name",
}

// notAsItWas are the edits that rightly do not answer "nothing to change".
var notAsItWas = []string{
	"vms/edit of ad-01",              // it has no hot resize, so naming its size takes back one saved for its next start
	"images/edit of SystemRescue 11", // a CD has no guest settings
}

// valueAt follows a path such as disks.0.sizeMax into JSON. It is nil where there is nothing.
func valueAt(value json.RawMessage, path string) json.RawMessage {
	for key := range strings.SplitSeq(path, ".") {
		var object map[string]json.RawMessage
		var list []json.RawMessage
		i, _ := strconv.Atoi(key)
		if json.Unmarshal(value, &list) == nil && i < len(list) {
			value = list[i]
		} else if json.Unmarshal(value, &object) == nil {
			value = object[key]
		} else {
			return nil
		}
	}
	return value
}

func TestWhatARecordShowsCanBeWrittenBack(t *testing.T) {
	w := harness.NewWorld(t)
	olga := w.As(sim.Admin)
	w.Sim.With(func(c *sim.Cloud) { // as other tools may have left them
		maps.Copy(c.VM("web-01").Tags, map[string]string{"owners": "anna, role=db", "empty": "", "a.b/c": "x=y"})
	})
	s := w.Session(olga, "admin")
	s.Act("vms/web-01/set-custom-field", `{"key": "web-01", "value": "1.50", "json": true}`)
	s.Act("disks/spare-data/limit", `{"total_iops": 0, "total_speed": "100 MB/s", "burst_total_speed": "104857601 B/s"}`)
	s.Act("load-balancers/shop-web/sysctl", `{"sysctl": "net.ipv4.ip_local_port_range = 1024 65000"}`)

	for named, fields := range editable {
		kind, action, _ := strings.Cut(named, "/")
		list, taken := "/api/v1/admin/"+kind, 0
		for _, item := range harness.Decode[harness.List[harness.Item]](olga.Get(list + "?size=8&sort=id")).Items {
			path := list + "/" + url.PathEscape(item.Key())
			record, input := json.RawMessage(olga.Get(path).Body), map[string]json.RawMessage{}
			for field := range strings.FieldsSeq(fields) {
				name, source, renamed := strings.Cut(field, "=")
				if !renamed {
					source = name
				}
				if value := valueAt(record, source); value != nil {
					input[name] = value
				}
			}
			body, err := json.Marshal(input)
			expect.NoError(t, err)
			reply := olga.Post(path+"/"+action+"?dry_run=true", string(body))
			code, what := harness.Decode[harness.Problem](reply).Code, named+" of "+item.Name
			lacksThePart := len(input) < len(strings.Fields(fields)) && strings.Contains(reply.Body, "is required")
			if code == "nothing_to_change" {
				taken++
			} else if code != "not_possible" && !lacksThePart && !slices.Contains(notAsItWas, what) {
				t.Errorf("%s, given %s: %.300s", what, body, reply.Body)
			}
		}
		expect.Equal(t, named+" was tried", taken > 0, true)
	}
}

func TestTagsAndKernelSettingsAsObjects(t *testing.T) {
	harness.InModes(t, "", func(t *testing.T, s harness.Session) {
		api, tag := "/api/v1/"+s.Mode, "/api/v1"+s.Path("vms/web-01/tag")
		s.Run(tag, `{"tags": {"role": "Витрина 2", "k8s.io/tier": 1}}`)
		want := map[string]string{"env": "production", "role": "Витрина 2", "k8s.io/tier": "1"}
		expect.Equal(t, "the tags", s.VM("web-01").Tags, want)
		for _, tags := range []string{`{"a": "b c=d"}`, `{"a": "b\nc=d"}`, `{"a=b": "c"}`, `{"a": ["b"]}`, `{"a": ""}`, `{"": "b"}`} {
			problem := harness.Decode[harness.Problem](s.Post(tag, `{"tags": `+tags+`}`).Expect(http.StatusUnprocessableEntity))
			expect.Equal(t, "the field at fault in "+tags, fmt.Sprint(len(problem.Errors), problem.Errors[0].Field), "1tags")
		}

		s.Run(api+"/vms/bulk/tag", `{"match": "q=web-0", "tags": {"batch": "one"}}`)
		expect.Equal(t, "a tag set in bulk", s.VM("web-02").Tags["batch"], "one")

		s.Post("/api/v1/standing-access", "{}").Expect(http.StatusOK)
		const schedule = `{"name": %q, "kind": "vms", "action": %q, "match": "q=web-0", "cron": "@yearly", "time_zone": "UTC", "input": %s}`
		expect.Contains(t, "a schedule", s.Post(api+"/schedules", fmt.Sprintf(schedule, "tags", "tag", `{"tags": {"batch": "two"}}`)).
			Expect(http.StatusCreated).Body, "batch=two")
		s.Post(api+"/schedules", fmt.Sprintf(schedule, "stops", "stop", `{}`)).Expect(http.StatusCreated)

		balancer := "/api/v1" + s.Path("load-balancers/shop-web")
		for _, settings := range []string{`{"net.core.somaxconn":"4096","net.ipv4.ip_local_port_range":"1024 65000"}`, `{}`} {
			s.Run(balancer+"/sysctl", `{"sysctl": `+settings+`}`)
			expect.Equal(t, "the settings", string(valueAt([]byte(s.Get(balancer).Body), "sysctlParams")), settings)
		}

		expect.Contains(t, "a speed in bytes with no unit", s.Post("/api/v1"+s.Path("disks/spare-data/limit"),
			`{"total_speed": 52428800}`).Expect(http.StatusUnprocessableEntity).Body, "52428800 B/s")
	})
}
