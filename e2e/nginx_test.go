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

	"decort-console/internal/sim"
)

func freeAddress(t *testing.T) string {
	port, err := freePort()
	must(t, err)
	return fmt.Sprint("127.0.0.1:", port)
}

// pemOf is a test server's certificate, which is for 127.0.0.1, and its key.
func pemOf(t *testing.T, server *httptest.Server) (certificate, key []byte) {
	key, err := x509.MarshalPKCS8PrivateKey(server.TLS.Certificates[0].PrivateKey)
	must(t, err)
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})
}

// shipped is a file of deploy/ with a site's own values, given in pairs, in place of the example's.
func shipped(t *testing.T, name string, changes ...string) string {
	content, err := os.ReadFile(filepath.Join("../deploy", name))
	must(t, err)
	for i := 0; i < len(changes); i += 2 {
		if !strings.Contains(string(content), changes[i]) {
			t.Fatalf("%s has no %q", name, changes[i])
		}
	}
	return strings.NewReplacer(changes...).Replace(string(content))
}

// startNginx runs nginx with a site that listens on address. It changes no default but where files are kept.
func startNginx(t *testing.T, address, site string) {
	nginx, dir := program(t, "nginx", "/usr/sbin/nginx"), t.TempDir()
	config := "daemon off; master_process off; pid nginx.pid; events {}\nhttp {\naccess_log off;\n"
	for _, use := range []string{"client_body", "proxy", "fastcgi", "uwsgi", "scgi"} {
		config += use + "_temp_path " + use + ";\n"
	}
	must(t, os.WriteFile(filepath.Join(dir, "nginx.conf"), []byte(config+site+"}\n"), 0o600))
	cmd := exec.CommandContext(t.Context(), nginx, "-p", dir, "-c", "nginx.conf", "-e", "stderr")
	cmd.Stderr = t.Output()
	must(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() }) // the test's context has killed it by now
	eventually(t, "nginx to listen", func() bool {
		conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", address)
		return err == nil && conn.Close() == nil
	})
}

// behindTheExample is the real program with the shipped settings, behind nginx with the shipped site. The transport trusts it.
func behindTheExample(t *testing.T) (*world, http.RoundTripper) {
	w, _ := serving(t)
	front := freeAddress(t)
	settings := shipped(t, "decort-console.env", "https://cloud.example.com", w.controller.URL, "https://sso.example.com", w.controller.URL,
		"portal.example.com", front, "APP_ID=", "APP_ID="+sim.AppID, "APP_SECRET=", "APP_SECRET="+sim.AppSecret)
	var env []string
	for line := range strings.Lines(settings) {
		if strings.Contains(line, "=") {
			env = append(env, strings.TrimSpace(line))
		}
	}
	back := strings.TrimSuffix(strings.TrimPrefix(startProcess(t, env, "serve").url, "http://"), "/console")

	lender := httptest.NewTLSServer(nil)
	t.Cleanup(lender.Close)
	certificate, key := pemOf(t, lender)
	both := filepath.Join(t.TempDir(), "site.pem")
	must(t, os.WriteFile(both, append(certificate, key...), 0o600))
	startNginx(t, front, shipped(t, "nginx.conf", "127.0.0.1:8080", back, "listen 443", "listen "+front,
		"/etc/ssl/certs/portal.example.com.pem", both, "/etc/ssl/private/portal.example.com.key", both))
	w.url = "https://" + front + "/console"
	return w, lender.Client().Transport
}

func TestBrowserThroughNginxUnderASubPath(t *testing.T) {
	w, _ := behindTheExample(t)
	b := openBrowser(t, w.url)
	_, err := chromedp.Call(b.ctx, security.SetIgnoreCertificateErrors, security.SetIgnoreCertificateErrorsParams{Ignore: true})
	must(t, err)
	b.visit("")
	b.signIn(sim.Admin)
	b.click("Admin")
	b.until(`document.documentElement.dataset.mode === "admin"`)
	equal(t, "the protocol", waitFor[string](b, `performance.getEntriesByType("navigation")[0].nextHopProtocol`), "h2")

	b.visit("/admin" + w.vmPath("web-01"))
	b.click("Actions")
	b.click("Edit")
	b.fill("vCPUs", "1")
	b.see("This causes downtime")
	release := w.hold("compute/start", false)
	b.confirm("Edit")
	b.until(`document.querySelector("#running .badge") && (window.notReloaded = true)`)
	release()
	b.see("Edit · web-01: succeeded")
	b.until(`window.notReloaded && !document.querySelector("#running .badge")`)
	equal(t, "the VM", fmt.Sprint(w.vm("web-01").CPU, w.vm("web-01").TechStatus), fmt.Sprint(1, "STARTED"))

	b.click("Grids")
	b.clickOn(`location.pathname === "/console/admin/grids" && document.querySelector("tbody a")`)
	b.click("Download diagnosis")
	equal(t, "has files", readArchive(t, b.downloaded(".tar.gz")) > 0, true)
}

func TestTheNginxExamplePassesLargeTokensAndBrokenDownloads(t *testing.T) {
	w, transport := behindTheExample(t)
	olga := stranger(t, w.url).withToken(w.sim.TokenWith(sim.Admin, sim.TokenOptions{Padding: 12 << 10}))
	olga.client.Transport = transport
	olga.get(adminAPI + "/grids").expect(http.StatusOK)

	w.sim.Inject(sim.Fault{Path: "getDiagnosis", CutAt: 50_000})
	resp := olga.open(http.MethodGet, diagnosisPath(olga), "", "")
	defer resp.Body.Close()
	if _, err := io.ReadAll(resp.Body); err == nil || resp.StatusCode != http.StatusOK {
		t.Errorf("status %d, error %v; want a download that begins and then fails", resp.StatusCode, err)
	}
}

func TestEventsAreNotBufferedByNginxsDefaults(t *testing.T) {
	w, front := newWorld(t, console(noHeartbeat)), freeAddress(t)
	startNginx(t, front, fmt.Sprintf("server { listen %s; location / { proxy_pass %s; } }", front, w.url))
	anna := w.as(sim.Tenant).at("http://" + front)
	anna.client.Timeout = patience
	events, _ := anna.listen()
	release := w.hold("compute/stop", false)
	anna.submit(userAPI+w.vmPath("web-01")+"/stop", "{}")
	events.until(func(e event) bool { return e.job.Steps[0].State == "sent" })
	release()
	events.until(succeeded)
}
