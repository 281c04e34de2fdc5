package sim_test

import (
	"fmt"
	"mime/multipart"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"go.yaml.in/yaml/v3"

	"decort-console/internal/sim"
)

func (b *bench) newCluster(name string) string {
	return fmt.Sprintf("name=%s&rgId=%d&k8ciId=%d&workerGroupName=workers&networkPlugin=calico",
		name, state(b, (*sim.Cloud).Group, "production").ID,
		state(b, (*sim.Cloud).ClusterTemplate, "Kubernetes 1.31").ID)
}

func (b *bench) cluster(name string) sim.Cluster { return state(b, (*sim.Cloud).Cluster, name) }

type task struct {
	Completed     bool
	Status, Error string
	Log           []string
	Result        any
}

func (c caller) await(started reply) (done task) {
	c.t.Helper()
	id := decode[string](started)
	eventually(c.t, "the task completes", func() bool {
		done = decode[task](c.call("tasks/get", "auditId=%s", id))
		return done.Completed
	})
	return done
}

func (c caller) consumption() string {
	return c.call("rg/getResourceConsumption", "rgId=%d", state(c.bench, (*sim.Cloud).Group, "production").ID).
		is(200).body
}

func TestAClusterIsMadeByATaskAndLeavesNothingBehind(t *testing.T) {
	b := start(t, sim.Config{Pace: time.Millisecond})
	anna := b.user(sim.Tenant)
	before := anna.consumption()

	done := anna.await(anna.call("k8s/create", "%s&workerNum=2", b.newCluster("apps")))
	equal(t, "the task", done.Status, "OK")
	equal(t, "the lines of its log", len(done.Log), 7)
	cluster := b.cluster("apps")
	equal(t, "the second worker", cluster.Workers[0].VMs[1].TechStatus, "STARTED")
	anna.call("lb/get", "lbId=%d", cluster.Balancer.ID).is(200, `"partK8s":true`)
	anna.call("k8s/create", "%s", b.newCluster("apps")).is(409)

	anna.call("k8s/delete", "k8sId=%d&permanently=false", cluster.ID).is(200)
	anna.call("k8s/listDeleted", "").is(200, `"name":"apps"`)
	anna.call("k8s/delete", "k8sId=%d&permanently=true", cluster.ID).is(200)
	equal(t, "the consumption", anna.consumption(), before)

	failed := anna.await(anna.call("k8s/create", "%s", b.newCluster("doomed-1")))
	equal(t, "the doomed task", failed.Status, "ERROR")
	equal(t, "its error names kubeadm", strings.Contains(failed.Error, "kubeadm"), true)
	equal(t, "the consumption after a failure", anna.consumption(), before)
}

func TestARunningTask(t *testing.T) {
	b := start(t, sim.Config{Pace: time.Hour})
	anna := b.user(sim.Tenant)
	id := decode[string](anna.call("k8s/create", "%s", b.newCluster("slow")))
	anna.call("tasks/list", "").is(200, id, "PROCESSING")
	anna.call("k8s/delete", "k8sId=%d&permanently=true", b.cluster("slow").ID).is(409, "busy")
	b.user(sim.Neighbour).call("tasks/get", "auditId=%s", id).is(404)
}

func TestTaskResultsVaryInShape(t *testing.T) {
	anna := start(t, sim.Config{}).user(sim.Tenant)
	shapes := map[string]bool{}
	for _, name := range []string{"one", "two", "three"} {
		shapes[fmt.Sprintf("%T", anna.await(anna.call("k8s/create", "%s", anna.newCluster(name))).Result)] = true
	}
	equal(t, "the count of shapes", len(shapes), 3)
}

func TestCreateClusterRefusals(t *testing.T) {
	anna := start(t, sim.Config{}).user(sim.Tenant)
	for extra, says := range map[string]string{
		"masterNum=2": "1 or 3", "workerNum=51": "workerNum", "workerNum=40&workerCpu=8": "quota",
		"workerDisk=1":              "too small",
		"labels=workersGroupName=x": "key=value", "taints=a=b": "Effect", "oidcCertificate=text": "PEM",
	} {
		anna.call("k8s/create", "%s&%s", anna.newCluster("apps"), extra).is(400, says)
	}
}

func TestCreateClusterTakesMultipart(t *testing.T) {
	b := start(t, sim.Config{})
	const certificate = "-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n"
	var body strings.Builder
	form := multipart.NewWriter(&body)
	fields, _ := url.ParseQuery(b.newCluster("apps") + "&withLB=false")
	for name := range fields {
		_ = form.WriteField(name, fields.Get(name))
	}
	file, _ := form.CreateFormFile("oidcCertificate", "ca.crt")
	_, _ = file.Write([]byte(certificate))
	_ = form.Close()

	b.send(http.MethodPost, "/restmachine/cloudapi/k8s/create", body.String(),
		"Content-Type", form.FormDataContentType(), "Authorization", "bearer "+b.Token(sim.Tenant)).is(200)
	cluster := b.cluster("apps")
	equal(t, "the certificate", cluster.OIDCCertificate, certificate)
	equal(t, "the balancer", cluster.Balancer, nil)
	equal(t, "a master's second network", cluster.Masters.VMs[0].NICs[1].Network.Type, "EXTNET")
}

func TestKubeconfigComesInBothEncodings(t *testing.T) {
	for version, unwrap := range map[sim.Version]func(reply) string{
		sim.V42: func(r reply) string { return r.is(200).body },
		sim.V46: decode[string],
	} {
		b := start(t, sim.Config{Version: version})
		id := b.cluster("shop-prod").ID
		var config struct {
			Context string `yaml:"current-context"`
		}
		if err := yaml.Unmarshal([]byte(unwrap(b.user(sim.Tenant).call("k8s/getConfig", "k8sId=%d", id))),
			&config); err != nil {
			t.Fatal(err)
		}
		equal(t, "the context", config.Context, "shop-prod")
		b.user(sim.Reader).call("k8s/getConfig", "k8sId=%d", id).is(403)
	}
}
