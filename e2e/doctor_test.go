package e2e

import (
	"bytes"
	"encoding/pem"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"decort-console/internal/catalog"
	"decort-console/internal/sim"
)

// doctor runs the real command, and returns what it printed with spaces folded.
func doctor(t *testing.T, env []string, args ...string) (output string, passed bool) {
	t.Helper()
	printed, err := command(t, env, append([]string{"doctor"}, args...)...).CombinedOutput()
	lacks(t, "the report", string(printed), secretMark, "eyJ", "-password")
	return regexp.MustCompile(` +`).ReplaceAllString(string(printed), " "), err == nil
}

func TestDoctorFindsEachVersionFit(t *testing.T) {
	for _, v := range []sim.Version{sim.V388, sim.V42, sim.V46} {
		t.Run(string(v), func(t *testing.T) {
			w := newWorld(t, version(v))
			w.sim.With(func(c *sim.Cloud) {
				account := c.Account("northwind-retail") // so that she has something of each kind in user mode too
				account.ACL = append(account.ACL, sim.Grant{User: c.User(sim.Admin), Right: sim.RightRead})
				c.VM("web-01").Tags["private-key-name"] = "x"
			})
			env := []string{"DECORT_CONTROLLER_URL=" + w.controller.URL, "DECORT_JWT=Bearer " + w.sim.Token(sim.Admin)}
			report, passed := doctor(t, env)
			if !passed {
				t.Errorf("it failed:\n%s", report)
			}
			contains(t, "the report", report, "use --api-version "+string(v), "warning TLS")
			for _, kind := range catalog.Kinds {
				for mode := range modeUsers {
					if slug := kind.About().Slug; kind.About().Modes == "" || string(kind.About().Modes) == mode {
						contains(t, "the report", report, "fine "+mode+" "+slug+" list")
					}
				}
			}
			shapes, _ := doctor(t, env, "--json")
			contains(t, "the JSON", shapes, `"interfaces[].ipAddress": "string"`, `"tags": "object"`)
			lacks(t, "the JSON", shapes, "web-01", "northwind", "olga", "private-key-name", "10.10.0", "127.0.0.1")
			equal(t, "writes", w.writes(), nil)
		})
	}
}

func TestDoctorSignsInEachWay(t *testing.T) {
	w := newWorld(t)
	id, secret := sim.AppKey(sim.Tenant)
	for method, variables := range map[string][]string{
		"decs3o": {"DECORT_APP_ID=" + id, "DECORT_APP_SECRET=" + secret},
		"legacy": {"DECORT_USER=anna", "DECORT_PASSWORD=" + sim.Password(sim.Tenant)},
		"bvs": {"DECORT_APP_ID=" + sim.AppID, "DECORT_APP_SECRET=" + sim.AppSecret, "DECORT_DOMAIN=" + sim.Domain,
			"DECORT_BVS_USER=anna", "DECORT_BVS_PASSWORD=" + sim.Password(sim.Tenant)},
	} {
		env := append([]string{"DECORT_CONTROLLER_URL=" + w.controller.URL, "DECORT_OAUTH2_URL=" + w.controller.URL}, variables...)
		report, passed := doctor(t, env)
		contains(t, method, report, "fine sign-in through "+method, "a tenant", "fine user vms get")
		lacks(t, method, report, "admin vms")

		env[len(env)-1] += "x"
		refused, passedWithWrongSecret := doctor(t, env)
		contains(t, method, refused, "failed sign-in")
		equal(t, "passes of "+method, []bool{passed, passedWithWrongSecret}, []bool{true, false})
	}
}

func TestDoctorNamesWhatDoesNotFit(t *testing.T) {
	differing := func(controller http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			reply := httptest.NewRecorder()
			controller.ServeHTTP(reply, r)
			body := reply.Body.Bytes()
			if strings.HasSuffix(r.URL.Path, "compute/list") {
				body = bytes.ReplaceAll(body, []byte(`"techStatus"`), []byte(`"power"`))
			} else if strings.HasSuffix(r.URL.Path, "compute/get") {
				body = bytes.ReplaceAll(body, []byte(`"ram":4096`), []byte(`"ram":"4096"`))
			}
			w.WriteHeader(reply.Code)
			_, _ = w.Write(body)
		})
	}
	w := newWorld(t, func(s *setup) { s.proxy = differing })
	w.sim.Inject(sim.Fault{Path: "k8s/list", Status: 404, Body: "Could not find method"})
	w.sim.Inject(sim.Fault{Path: "image/list", Status: 403, Body: "Forbidden"})
	report, passed := doctor(t, []string{"DECORT_CONTROLLER_URL=" + w.controller.URL, "DECORT_JWT=" + w.sim.Token(sim.Tenant)})
	equal(t, "passed", passed, false)
	contains(t, "the report", report, "failed user vms list cloudapi/compute/list: absent: techStatus", `field "ram" is not of type int`,
		"missing user clusters list", "forbidden user images list", "2 of")
}

func TestDoctorChecksReachAndTLS(t *testing.T) {
	t.Parallel()
	cloud := startSim(t, sim.Config{})
	server := httptest.NewTLSServer(cloud)
	defer server.Close()
	ca := filepath.Join(t.TempDir(), "ca.pem")
	must(t, os.WriteFile(ca, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600))
	env := []string{"DECORT_CONTROLLER_URL=" + server.URL, "DECORT_JWT=" + cloud.Token(sim.Tenant)}

	for want, args := range map[string][]string{"failed TLS": nil, "fine TLS": {"--ca-file", ca}, "warning TLS": {"--allow-unverified-ssl"}} {
		report, passed := doctor(t, env, args...)
		contains(t, "the report", report, want)
		equal(t, "passed with "+want, passed, args != nil)
	}
	cloud.RevokeTokens()
	report, _ := doctor(t, env, "--ca-file", ca)
	contains(t, "the report", report, "failed token")
	server.Close()
	report, _ = doctor(t, env)
	contains(t, "the report", report, "failed reach", "refused")
}
