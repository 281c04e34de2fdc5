package e2e

import (
	"archive/tar"
	"compress/gzip"
	"context"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
	"decort-console/internal/app"
	"decort-console/internal/handlers"
	"decort-console/internal/sim"
)

func diagnosisPath(olga *harness.Person) string {
	return "/admin/grids/" + harness.Decode[harness.List[harness.Item]](olga.Get(adminAPI + "/grids")).Items[0].Key() +
		"/diagnosis"
}

func TestKubectlReadsTheKubeconfig(t *testing.T) {
	for _, v := range []sim.Version{sim.V42, sim.V46} {
		t.Run(string(v), func(t *testing.T) {
			kubectl := harness.Program(t, "kubectl")
			w := harness.NewWorld(t, harness.WithVersion(v))
			r := w.As(sim.Tenant).Get("/user" + w.ClusterPath() + "/kubeconfig").Expect(http.StatusOK)
			expect.Equal(t, "caching", r.Header.Get("Cache-Control"), "no-store")
			file := filepath.Join(t.TempDir(), "config")
			expect.NoError(t, os.WriteFile(file, []byte(r.Body), 0o600))
			view, err := exec.CommandContext(t.Context(), kubectl, "config", "view", "--minify", "--kubeconfig", file).
				CombinedOutput()
			expect.NoError(t, err)
			expect.Contains(t, "kubectl's view", string(view), "server: https://", "shop-prod")
		})
	}
}

// readArchive fails unless it gets a whole tar.gz.
func readArchive(t *testing.T, archive io.Reader) (files int) {
	t.Helper()
	unpacked, err := gzip.NewReader(archive)
	expect.NoError(t, err)
	for entries := tar.NewReader(unpacked); err == nil; files++ {
		_, err = entries.Next()
	}
	expect.Equal(t, "the archive's end", err.Error(), "EOF")
	return files - 1
}

func TestTheDiagnosisComesWholeOnEachVersion(t *testing.T) {
	for _, v := range []sim.Version{sim.V388, sim.V42} {
		t.Run(string(v), func(t *testing.T) {
			w := harness.NewWorld(t, harness.WithVersion(v))
			olga := w.As(sim.Admin)
			r := olga.Get(diagnosisPath(olga)).Expect(http.StatusOK)
			expect.Equal(t, "has files", readArchive(t, strings.NewReader(r.Body)) > 0, true)
		})
	}
}

func TestAnArchiveCutShortFails(t *testing.T) {
	// A proxy that ends a broken reply as if it were whole.
	tidy := func(controller http.Handler) http.Handler {
		cutShort := func(w http.ResponseWriter, whole *httptest.ResponseRecorder) {
			_, _ = w.Write(whole.Body.Bytes()[:50_000])
		}
		return harness.Intercepting(controller, "getDiagnosis", cutShort)
	}
	for name, cut := range map[string]harness.Option{"by a dropped connection": func(*harness.Setup) {},
		"behind a proxy": func(s *harness.Setup) { s.Proxy = tidy }} {
		t.Run(name, func(t *testing.T) {
			w := harness.NewWorld(t, cut)
			if name != "behind a proxy" {
				w.Sim.Inject(sim.Fault{Path: "getDiagnosis", CutAt: 50_000})
			}
			olga := w.As(sim.Admin)
			resp := olga.Open(http.MethodGet, diagnosisPath(olga), "", "")
			defer resp.Body.Close()
			if _, err := io.ReadAll(resp.Body); err == nil || resp.StatusCode != http.StatusOK {
				t.Errorf("status %d, error %v; want a download that begins and then fails", resp.StatusCode, err)
			}
			expect.Equal(t, "its entry", endedAudit(olga, "event=download")[0].Outcome, "cut_short")
			expect.Contains(t, "the audit log", olga.Get("/admin/audit").Find("td .bad").Text(), "Cut short")
		})
	}
}

const stallTimeout = time.Second

// overNarrowLink is an admin whose connection buffers little, and is dropped after stallTimeout.
func overNarrowLink(w *harness.World, http2 bool) *harness.Person {
	const buffer = 32 << 10
	server := httptest.NewUnstartedServer(handlers.DropStalled(w.App.Load(), stallTimeout))
	server.Config.ConnContext = func(ctx context.Context, conn net.Conn) context.Context {
		_ = conn.(*net.TCPConn).SetWriteBuffer(buffer) // or else nothing stalls, and the test fails
		return ctx
	}
	protocols := new(http.Protocols)
	protocols.SetHTTP1(!http2)
	protocols.SetUnencryptedHTTP2(http2)
	server.Config.Protocols = protocols
	server.Start()
	w.T.Cleanup(server.Close)

	p := harness.Stranger(w.T, server.URL).WithToken(w.Sim.Token(sim.Admin))
	p.Client.Transport = &http.Transport{Protocols: protocols,
		HTTP2: &http.HTTP2Config{MaxReceiveBufferPerStream: buffer}}
	return p
}

func overBothProtocols(t *testing.T, test func(t *testing.T, http2 bool)) {
	t.Run("HTTP1", func(t *testing.T) { test(t, false) })
	t.Run("HTTP2", func(t *testing.T) { test(t, true) })
}

func TestAStalledReplyIsDropped(t *testing.T) {
	overBothProtocols(t, func(t *testing.T, http2 bool) {
		w := harness.NewWorld(t, harness.WithVMs(4000),
			harness.WithConfig(func(c *app.Config) { c.ListMemory = 1 << 20 }))
		w.Sim.With(func(c *sim.Cloud) { c.DiagnosisSize = 2 << 20 })
		olga := overNarrowLink(w, http2)
		for _, address := range []string{"/admin/vms?format=csv", diagnosisPath(olga), adminAPI + "/vms?size=1000"} {
			resp := olga.Open(http.MethodGet, address, "", "")
			defer resp.Body.Close()
			path, _, _ := strings.Cut(address, "?")
			expect.Eventually(t, address+" to be dropped",
				func() bool { return strings.Contains(w.Logs.String(), "path="+path+" ") })
			if _, err := io.ReadAll(resp.Body); err == nil {
				t.Errorf("%s looks finished", address)
			}
		}
		for _, entry := range endedAudit(w.As(sim.Admin), "event=download") {
			expect.Equal(t, entry.Text, entry.Outcome, "cut_short")
		}
		// This would wait for ever if the export still had the memory.
		olga.Get(adminAPI + "/vms?sort=ram&q=calc").Expect(http.StatusOK)
	})
}

// A slowReader takes a little at a time.
type slowReader struct{ io.Reader }

func (r slowReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	time.Sleep(time.Duration(n) * stallTimeout / (512 << 10))
	return n, err
}

func TestASlowReplyIsNotDropped(t *testing.T) {
	overBothProtocols(t, func(t *testing.T, http2 bool) {
		// The controller is silent before its first byte, and again in the middle.
		hesitant := func(controller http.Handler) http.Handler {
			inParts := func(w http.ResponseWriter, whole *httptest.ResponseRecorder) {
				for whole.Body.Len() > 0 {
					time.Sleep(stallTimeout * 3 / 2)
					_, _ = w.Write(whole.Body.Next(150 << 10))
				}
			}
			return harness.Intercepting(controller, "getDiagnosis", inParts)
		}
		w := harness.NewWorld(t, harness.WithVMs(1000), func(s *harness.Setup) { s.Proxy = hesitant })
		olga := overNarrowLink(w, http2)
		archive := olga.Get(diagnosisPath(olga)).Expect(http.StatusOK).Body
		expect.Equal(t, "has files", readArchive(t, strings.NewReader(archive)) > 0, true)

		resp := olga.Open(http.MethodGet, adminAPI+"/vms?size=1000", "", "")
		defer resp.Body.Close()
		began := time.Now()
		_, err := io.Copy(io.Discard, slowReader{resp.Body})
		expect.NoError(t, err)
		expect.Equal(t, "took longer than a stall may", time.Since(began) > stallTimeout, true)
	})
}

func TestSecretsAreHandedOutOnDemandAndAudited(t *testing.T) {
	w := harness.NewWorld(t)
	anna, vm := w.SignedIn(sim.Tenant), "/user"+w.VMPath("web-01")
	expect.Contains(t, "the reveal", anna.Get(vm+"/password").Expect(http.StatusOK).Text(), w.VM("web-01").Password)
	expect.Contains(t, "where the console opens", anna.Get(vm+"/console").Expect(http.StatusOK).At.String(),
		w.Controller.URL+"/vnc/")
	anna.Get("/user" + w.ClusterPath() + "/kubeconfig").Expect(http.StatusOK)
	expect.Contains(t, "a stopped VM's console", anna.Get("/user"+w.VMPath("batch-01")+"/console").
		Expect(http.StatusConflict).Text(), "not running")
	expect.Lacks(t, "a neighbour's try", w.As(sim.Neighbour).Get(vm+"/password").Expect(http.StatusForbidden).Body,
		harness.SecretMark)

	db := w.Database()
	var log string
	expect.NoError(t,
		db.QueryRowContext(t.Context(),
			`SELECT group_concat(event || ' ' || subject, ', ' ORDER BY id) FROM audit WHERE actor = 'anna@decs3o'`).
			Scan(&log))
	expect.Equal(t, "the audit log", log, "sign_in , reveal web-01, open web-01, download shop-prod")
}
