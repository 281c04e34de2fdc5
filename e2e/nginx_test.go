package e2e

import (
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/security"
	"github.com/chromedp/chromedp"

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
	"decort-console/internal/sim"
)

func freeAddress(t *testing.T) string {
	port, err := harness.FreePort()
	expect.NoError(t, err)
	return fmt.Sprint("127.0.0.1:", port)
}

// pemOf is a test server's certificate, which is for 127.0.0.1, and its key.
func pemOf(t *testing.T, server *httptest.Server) (certificate, key []byte) {
	key, err := x509.MarshalPKCS8PrivateKey(server.TLS.Certificates[0].PrivateKey)
	expect.NoError(t, err)
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}),
		pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})
}

// shipped is a file of deploy/ with a site's own values, given in pairs, in place of the example's.
func shipped(t *testing.T, name string, changes ...string) string {
	content, err := os.ReadFile(filepath.Join("../deploy", name))
	expect.NoError(t, err)
	for i := 0; i < len(changes); i += 2 {
		if !strings.Contains(string(content), changes[i]) {
			t.Fatalf("%s has no %q", name, changes[i])
		}
	}
	return strings.NewReplacer(changes...).Replace(string(content))
}

// startNginx runs nginx with a site that listens on address. It changes no default but where files are kept.
func startNginx(t *testing.T, address, site string) {
	nginx, dir := harness.Program(t, "nginx", "/usr/sbin/nginx"), t.TempDir()
	config := "daemon off; master_process off; pid nginx.pid; events {}\nhttp {\naccess_log off;\n"
	for _, use := range []string{"client_body", "proxy", "fastcgi", "uwsgi", "scgi"} {
		config += use + "_temp_path " + use + ";\n"
	}
	expect.NoError(t, os.WriteFile(filepath.Join(dir, "nginx.conf"), []byte(config+site+"}\n"), 0o600))
	cmd := exec.CommandContext(t.Context(), nginx, "-p", dir, "-c", "nginx.conf", "-e", "stderr")
	cmd.Stderr = t.Output()
	expect.NoError(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() }) // the test's context has killed it by now
	expect.Eventually(t, "nginx to listen", func() bool {
		conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", address)
		return err == nil && conn.Close() == nil
	})
}

// behindTheExample is the real program with the shipped settings, behind nginx
// with the shipped site. The transport trusts it.
func behindTheExample(t *testing.T) (*harness.World, http.RoundTripper) {
	w, _ := harness.Serving(t)
	front := freeAddress(t)
	settings := shipped(t, "decort-console.env", "https://cloud.example.com", w.Controller.URL,
		"https://sso.example.com", w.Controller.URL,
		"portal.example.com", front, "APP_ID=", "APP_ID="+sim.AppID, "APP_SECRET=", "APP_SECRET="+sim.AppSecret)
	var env []string
	for line := range strings.Lines(settings) {
		if strings.Contains(line, "=") {
			env = append(env, strings.TrimSpace(line))
		}
	}
	back := strings.TrimSuffix(strings.TrimPrefix(harness.StartProcess(t, env, "serve").URL, "http://"), "/console")

	lender := httptest.NewTLSServer(nil)
	t.Cleanup(lender.Close)
	certificate, key := pemOf(t, lender)
	both := filepath.Join(t.TempDir(), "site.pem")
	expect.NoError(t, os.WriteFile(both, append(certificate, key...), 0o600))
	startNginx(t, front, shipped(t, "nginx.conf", "127.0.0.1:8080", back, "listen 443", "listen "+front,
		"/etc/ssl/certs/portal.example.com.pem", both, "/etc/ssl/private/portal.example.com.key", both))
	w.URL = "https://" + front + "/console"
	return w, lender.Client().Transport
}

func TestBrowserThroughNginxUnderASubPath(t *testing.T) {
	w, _ := behindTheExample(t)
	b := harness.OpenBrowser(t, w.URL)
	_, err := chromedp.Call(b.Ctx, security.SetIgnoreCertificateErrors,
		security.SetIgnoreCertificateErrorsParams{Ignore: true})
	expect.NoError(t, err)
	b.Visit("")
	b.SignIn(sim.Admin)
	b.Click("Admin")
	b.Until(`document.documentElement.dataset.mode === "admin"`)
	expect.Equal(t, "the protocol",
		harness.WaitFor[string](b, `performance.getEntriesByType("navigation")[0].nextHopProtocol`), "h2")

	b.Visit("/admin" + w.VMPath("web-01"))
	b.Click("Actions")
	b.Click("Edit")
	b.Fill("vCPUs", "1")
	b.See("This causes downtime")
	release := w.Hold("compute/start", false)
	b.Confirm("Edit")
	b.Until(`document.querySelector("#running .badge") && (window.notReloaded = true)`)
	release()
	b.See("Edit · web-01: succeeded")
	b.Until(`window.notReloaded && !document.querySelector("#running .badge")`)
	expect.Equal(t, "the VM", fmt.Sprint(w.VM("web-01").CPU, w.VM("web-01").TechStatus), fmt.Sprint(1, "STARTED"))

	b.Click("Grids")
	b.ClickOn(`location.pathname === "/console/admin/grids" && document.querySelector("tbody a")`)
	b.Click("Download diagnosis")
	expect.Equal(t, "has files", readArchive(t, b.Downloaded(".tar.gz")) > 0, true)
}

func TestTheNginxExamplePassesLargeTokensAndBrokenDownloads(t *testing.T) {
	w, transport := behindTheExample(t)
	olga := harness.Stranger(t, w.URL).WithToken(w.Sim.TokenWith(sim.Admin, sim.TokenOptions{Padding: 12 << 10}))
	olga.Client.Transport = transport
	olga.Get(adminAPI + "/grids").Expect(http.StatusOK)

	w.Sim.Inject(sim.Fault{Path: "getDiagnosis", CutAt: 50_000})
	resp := olga.Open(http.MethodGet, diagnosisPath(olga), "", "")
	defer resp.Body.Close()
	if _, err := io.ReadAll(resp.Body); err == nil || resp.StatusCode != http.StatusOK {
		t.Errorf("status %d, error %v; want a download that begins and then fails", resp.StatusCode, err)
	}
}

func TestEventsAreNotBufferedByNginxsDefaults(t *testing.T) {
	w, front := harness.NewWorld(t, harness.WithConfig(noHeartbeat)), freeAddress(t)
	startNginx(t, front, fmt.Sprintf("server { listen %s; location / { proxy_pass %s; } }", front, w.URL))
	anna := w.As(sim.Tenant).At("http://" + front)
	anna.Client.Timeout = expect.Patience
	events, _ := anna.Listen()
	release := w.Hold("compute/stop", false)
	anna.Submit(userAPI+w.VMPath("web-01")+"/stop", "{}")
	events.Until(func(e harness.Event) bool { return e.Job.Steps[0].State == "sent" })
	release()
	events.Until(succeeded)
}
