package e2e

import (
	"archive/tar"
	"compress/gzip"
	"context"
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
	"time"

	"decort-console/internal/app"
	"decort-console/internal/handlers"
	"decort-console/internal/sim"
)

func (w *world) clusterPath() string {
	return peek(w, func(c *sim.Cloud) string {
		return fmt.Sprintf("/clusters/%d", c.Clusters.Find(func(k *sim.Cluster) bool { return k.Group.Name == "production" }).ID)
	})
}

func diagnosisPath(olga *person) string {
	return "/admin/grids/" + decode[listOf[item]](olga.get(adminAPI + "/grids")).Items[0].key() + "/diagnosis"
}

func TestKubectlReadsTheKubeconfig(t *testing.T) {
	for _, v := range []sim.Version{sim.V42, sim.V46} {
		t.Run(string(v), func(t *testing.T) {
			kubectl := program(t, "kubectl")
			w := newWorld(t, version(v))
			r := w.as(sim.Tenant).get("/user" + w.clusterPath() + "/kubeconfig").expect(http.StatusOK)
			equal(t, "caching", r.header.Get("Cache-Control"), "no-store")
			file := filepath.Join(t.TempDir(), "config")
			must(t, os.WriteFile(file, []byte(r.body), 0o600))
			view, err := exec.CommandContext(t.Context(), kubectl, "config", "view", "--minify", "--kubeconfig", file).CombinedOutput()
			must(t, err)
			contains(t, "kubectl's view", string(view), "server: https://", "shop-prod")
		})
	}
}

// readArchive fails unless it gets a whole tar.gz.
func readArchive(t *testing.T, archive io.Reader) (files int) {
	t.Helper()
	unpacked, err := gzip.NewReader(archive)
	must(t, err)
	for entries := tar.NewReader(unpacked); err == nil; files++ {
		_, err = entries.Next()
	}
	equal(t, "the archive's end", err.Error(), "EOF")
	return files - 1
}

func TestTheDiagnosisComesWholeOnEachVersion(t *testing.T) {
	for _, v := range []sim.Version{sim.V388, sim.V42} {
		t.Run(string(v), func(t *testing.T) {
			w := newWorld(t, version(v))
			olga := w.as(sim.Admin)
			r := olga.get(diagnosisPath(olga)).expect(http.StatusOK)
			equal(t, "has files", readArchive(t, strings.NewReader(r.body)) > 0, true)
		})
	}
}

func TestAnArchiveCutShortFails(t *testing.T) {
	// A proxy that ends a broken reply as if it were whole.
	tidy := func(controller http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if !strings.HasSuffix(r.URL.Path, "getDiagnosis") {
				controller.ServeHTTP(w, r)
				return
			}
			whole := httptest.NewRecorder()
			controller.ServeHTTP(whole, r)
			_, _ = w.Write(whole.Body.Bytes()[:50_000])
		})
	}
	for name, cut := range map[string]option{"by a dropped connection": func(*setup) {}, "behind a proxy": func(s *setup) { s.proxy = tidy }} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, cut)
			if name != "behind a proxy" {
				w.sim.Inject(sim.Fault{Path: "getDiagnosis", CutAt: 50_000})
			}
			olga := w.as(sim.Admin)
			resp := olga.open(http.MethodGet, diagnosisPath(olga), "", "")
			defer resp.Body.Close()
			if _, err := io.ReadAll(resp.Body); err == nil || resp.StatusCode != http.StatusOK {
				t.Errorf("status %d, error %v; want a download that begins and then fails", resp.StatusCode, err)
			}
		})
	}
}

const stallTimeout = time.Second

// overNarrowLink is an admin whose connection buffers little, and is dropped after stallTimeout.
func (w *world) overNarrowLink(http2 bool) *person {
	const buffer = 32 << 10
	server := httptest.NewUnstartedServer(handlers.DropStalled(w.app.Load(), stallTimeout))
	server.Config.ConnContext = func(ctx context.Context, conn net.Conn) context.Context {
		_ = conn.(*net.TCPConn).SetWriteBuffer(buffer) // or else nothing stalls, and the test fails
		return ctx
	}
	protocols := new(http.Protocols)
	protocols.SetHTTP1(!http2)
	protocols.SetUnencryptedHTTP2(http2)
	server.Config.Protocols = protocols
	server.Start()
	w.t.Cleanup(server.Close)

	p := stranger(w.t, server.URL).withToken(w.sim.Token(sim.Admin))
	p.client.Transport = &http.Transport{Protocols: protocols, HTTP2: &http.HTTP2Config{MaxReceiveBufferPerStream: buffer}}
	return p
}

func overBothProtocols(t *testing.T, test func(t *testing.T, http2 bool)) {
	t.Run("HTTP1", func(t *testing.T) { test(t, false) })
	t.Run("HTTP2", func(t *testing.T) { test(t, true) })
}

func TestAStalledReplyIsDropped(t *testing.T) {
	overBothProtocols(t, func(t *testing.T, http2 bool) {
		w := newWorld(t, vms(4000), console(func(c *app.Config) { c.ListMemory = 1 << 20 }))
		w.sim.With(func(c *sim.Cloud) { c.DiagnosisSize = 2 << 20 })
		olga := w.overNarrowLink(http2)
		for _, address := range []string{"/admin/vms?format=csv", diagnosisPath(olga), adminAPI + "/vms?size=1000"} {
			resp := olga.open(http.MethodGet, address, "", "")
			defer resp.Body.Close()
			path, _, _ := strings.Cut(address, "?")
			eventually(t, address+" to be dropped", func() bool { return strings.Contains(w.logs.String(), "path="+path+" ") })
			if _, err := io.ReadAll(resp.Body); err == nil {
				t.Errorf("%s looks finished", address)
			}
		}
		// This would wait for ever if the export still had the memory.
		olga.get(adminAPI + "/vms?sort=ram&q=calc").expect(http.StatusOK)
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
			return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if !strings.HasSuffix(r.URL.Path, "getDiagnosis") {
					controller.ServeHTTP(w, r)
					return
				}
				whole := httptest.NewRecorder()
				controller.ServeHTTP(whole, r)
				for whole.Body.Len() > 0 {
					time.Sleep(stallTimeout * 3 / 2)
					_, _ = w.Write(whole.Body.Next(150 << 10))
				}
			})
		}
		w := newWorld(t, vms(1000), func(s *setup) { s.proxy = hesitant })
		olga := w.overNarrowLink(http2)
		archive := olga.get(diagnosisPath(olga)).expect(http.StatusOK).body
		equal(t, "has files", readArchive(t, strings.NewReader(archive)) > 0, true)

		resp := olga.open(http.MethodGet, adminAPI+"/vms?size=1000", "", "")
		defer resp.Body.Close()
		began := time.Now()
		_, err := io.Copy(io.Discard, slowReader{resp.Body})
		must(t, err)
		equal(t, "took longer than a stall may", time.Since(began) > stallTimeout, true)
	})
}

func TestSecretsAreHandedOutOnDemandAndAudited(t *testing.T) {
	w := newWorld(t)
	anna, vm := w.signedIn(sim.Tenant), "/user"+w.vmPath("web-01")
	contains(t, "the reveal", anna.get(vm+"/password").expect(http.StatusOK).text(), w.vm("web-01").Password)
	contains(t, "where the console opens", anna.get(vm+"/console").expect(http.StatusOK).at.String(), w.controller.URL+"/vnc/")
	anna.get("/user" + w.clusterPath() + "/kubeconfig").expect(http.StatusOK)
	contains(t, "a stopped VM's console", anna.get("/user"+w.vmPath("batch-01")+"/console").expect(http.StatusConflict).text(), "not running")
	lacks(t, "a neighbour's try", w.as(sim.Neighbour).get(vm+"/password").expect(http.StatusForbidden).body, secretMark)

	db := w.database()
	var log string
	must(t, db.QueryRowContext(t.Context(), `SELECT group_concat(event || ' ' || subject, ', ' ORDER BY id) FROM audit WHERE actor = 'anna@decs3o'`).Scan(&log))
	equal(t, "the audit log", log, "sign_in , reveal web-01, open web-01, download shop-prod")
}
