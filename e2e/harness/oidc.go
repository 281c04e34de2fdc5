package harness

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"

	"decort-console/e2e/expect"
	"decort-console/internal/app"
)

// NewWorldWithOIDCProvider is a world whose bvs is npm's oidc-provider. kind is "offline" or "online".
func NewWorldWithOIDCProvider(t *testing.T, kind string) (w *World) {
	node, folder := Program(t, "node"), os.Getenv("CONSOLE_TEST_OIDC_PROVIDER")
	if _, err := os.Stat(folder); err != nil {
		SkipFor(t, "oidc-provider (its folder, named by CONSOLE_TEST_OIDC_PROVIDER)")
	}
	// The controller takes any token that the provider says is good.
	trusting := func(controller http.Handler) http.Handler {
		return http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
			if login := holderOf(r, w.Config.Auth.Issuer); login != "" {
				r.Header.Set("Authorization", "bearer "+w.Sim.Token(login))
			}
			controller.ServeHTTP(rw, r)
		})
	}
	var input io.Writer
	w = NewWorld(t, func(s *Setup) { s.Proxy = trusting }, WithConfig(func(c *app.Config) {
		c.Auth.Issuer, input = startProvider(t, exec.Command(node, "testdata/oidc-provider.mjs", folder, kind))
	}))
	_, err := fmt.Fprintln(input, w.URL)
	expect.NoError(t, err)
	return w
}

// startProvider runs a provider that ends when its input does.
func startProvider(t *testing.T, cmd *exec.Cmd) (issuer string, input io.WriteCloser) {
	var log LockedBuffer
	cmd.Stderr = &log
	input, err := cmd.StdinPipe()
	expect.NoError(t, err)
	output, err := cmd.StdoutPipe()
	expect.NoError(t, err)
	expect.NoError(t, cmd.Start())
	t.Cleanup(func() {
		expect.NoError(t, input.Close())
		expect.NoError(t, cmd.Wait())
	})
	for lines := bufio.NewScanner(output); lines.Scan(); {
		if strings.HasPrefix(lines.Text(), "http://") {
			return lines.Text(), input
		}
	}
	t.Fatalf("oidc-provider did not start:\n%s", log.String())
	return "", nil
}

// holderOf asks a provider whose the request's token is. It is "" for a token that is not good there.
func holderOf(r *http.Request, issuer string) string {
	ask, err := http.NewRequestWithContext(r.Context(), http.MethodGet, issuer+"/me", nil)
	if err != nil {
		return ""
	}
	ask.Header.Set("Authorization", r.Header.Get("Authorization"))
	resp, err := http.DefaultClient.Do(ask)
	if err != nil {
		return ""
	}
	defer resp.Body.Close()
	var user struct{ Sub string }
	_ = json.NewDecoder(resp.Body).Decode(&user) // a refusal names nobody
	return user.Sub
}
