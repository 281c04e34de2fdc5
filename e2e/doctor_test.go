package e2e

import (
	"encoding/pem"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
	"decort-console/internal/catalog"
	"decort-console/internal/sim"
)

// doctor runs the real command, and returns what it printed with spaces folded.
func doctor(t *testing.T, env []string, args ...string) (output string, passed bool) {
	t.Helper()
	printed, err := harness.Command(t, env, append([]string{"doctor"}, args...)...).CombinedOutput()
	expect.Lacks(t, "the report", string(printed), harness.SecretMark, "eyJ", "-password")
	return regexp.MustCompile(` +`).ReplaceAllString(string(printed), " "), err == nil
}

func TestDoctorFindsEachVersionFit(t *testing.T) {
	for _, v := range []sim.Version{sim.V388, sim.V42, sim.V46} {
		t.Run(string(v), func(t *testing.T) {
			w := harness.NewWorld(t, harness.WithVersion(v))
			w.Sim.With(func(c *sim.Cloud) {
				account := c.Account("northwind-retail") // so that she has something of each kind in user mode too
				account.ACL = append(account.ACL, sim.Grant{User: c.User(sim.Admin), Right: sim.RightRead})
				c.VM("web-01").Tags["private-key-name"] = "x"
			})
			env := []string{"DECORT_CONTROLLER_URL=" + w.Controller.URL, "DECORT_JWT=Bearer " + w.Sim.Token(sim.Admin)}
			report, passed := doctor(t, env)
			if !passed {
				t.Errorf("it failed:\n%s", report)
			}
			expect.Contains(t, "the report", report, "use --api-version "+string(v), "warning TLS")
			for _, kind := range catalog.Kinds {
				for mode := range harness.ModeUsers {
					slug := kind.About().Slug
					if kind.About().Modes == "" || string(kind.About().Modes) == mode {
						expect.Contains(t, "the report", report, "fine "+mode+" "+slug+" list")
					}
				}
			}
			shapes, _ := doctor(t, env, "--json")
			expect.Contains(t, "the JSON", shapes, `"interfaces[].ipAddress": "string"`, `"tags": "object"`)
			expect.Lacks(t, "the JSON", shapes, "web-01", "northwind", "olga", "private-key-name",
				"10.10.0", "127.0.0.1")
			expect.Equal(t, "writes", w.Writes(), nil)
		})
	}
}

func TestDoctorSignsInEachWay(t *testing.T) {
	w := harness.NewWorld(t)
	id, secret := sim.AppKey(sim.Tenant)
	for method, variables := range map[string][]string{
		"decs3o": {"DECORT_APP_ID=" + id, "DECORT_APP_SECRET=" + secret},
		"legacy": {"DECORT_USER=anna", "DECORT_PASSWORD=" + sim.Password(sim.Tenant)},
		"bvs": {"DECORT_APP_ID=" + sim.AppID, "DECORT_APP_SECRET=" + sim.AppSecret, "DECORT_DOMAIN=" + sim.Domain,
			"DECORT_BVS_USER=anna", "DECORT_BVS_PASSWORD=" + sim.Password(sim.Tenant)},
	} {
		env := append([]string{"DECORT_CONTROLLER_URL=" + w.Controller.URL, "DECORT_OAUTH2_URL=" + w.Controller.URL},
			variables...)
		report, passed := doctor(t, env)
		expect.Contains(t, method, report, "fine sign-in through "+method, "a tenant", "fine user vms get")
		expect.Lacks(t, method, report, "admin vms")

		env[len(env)-1] += "x"
		refused, passedWithWrongSecret := doctor(t, env)
		expect.Contains(t, method, refused, "failed sign-in")
		expect.Equal(t, "passes of "+method, []bool{passed, passedWithWrongSecret}, []bool{true, false})
	}
}

func TestDoctorNamesWhatDoesNotFit(t *testing.T) {
	differing := func(controller http.Handler) http.Handler {
		renamed := harness.Rewriting(controller, "compute/list", `"techStatus"`, `"power"`)
		return harness.Rewriting(renamed, "compute/get", `"ram":4096`, `"ram":"4096"`)
	}
	w := harness.NewWorld(t, func(s *harness.Setup) { s.Proxy = differing })
	w.Sim.Inject(sim.Fault{Path: "k8s/list", Status: 404, Body: "Could not find method"})
	w.Sim.Inject(sim.Fault{Path: "image/list", Status: 403, Body: "Forbidden"})
	report, passed := doctor(t,
		[]string{"DECORT_CONTROLLER_URL=" + w.Controller.URL, "DECORT_JWT=" + w.Sim.Token(sim.Tenant)})
	expect.Equal(t, "passed", passed, false)
	expect.Contains(t, "the report", report, "failed user vms list cloudapi/compute/list: absent: techStatus",
		`field "ram" is not of type int`,
		"missing user clusters list", "forbidden user images list", "2 of")
}

func TestDoctorChecksReachAndTLS(t *testing.T) {
	t.Parallel()
	cloud := harness.StartSim(t, sim.Config{})
	server := httptest.NewTLSServer(cloud)
	defer server.Close()
	ca := filepath.Join(t.TempDir(), "ca.pem")
	expect.NoError(t,
		os.WriteFile(ca, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600))
	env := []string{"DECORT_CONTROLLER_URL=" + server.URL, "DECORT_JWT=" + cloud.Token(sim.Tenant)}

	for want, args := range map[string][]string{"failed TLS": nil, "fine TLS": {"--ca-file", ca},
		"warning TLS": {"--allow-unverified-ssl"}} {
		report, passed := doctor(t, env, args...)
		expect.Contains(t, "the report", report, want)
		expect.Equal(t, "passed with "+want, passed, args != nil)
	}
	cloud.RevokeTokens()
	report, _ := doctor(t, env, "--ca-file", ca)
	expect.Contains(t, "the report", report, "failed token")
	server.Close()
	report, _ = doctor(t, env)
	expect.Contains(t, "the report", report, "failed reach", "refused")
}
