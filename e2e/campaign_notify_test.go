//go:build unix

package e2e

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
)

// notifyingFlags starts the receiver of the campaign's webhook, which refuses its second request.
func (c *campaign) notifyingFlags() []string {
	c.hooks = harness.NewHooks(c.T)
	c.hooks.Start()
	var requests atomic.Int32
	c.hooks.Answer(func(w http.ResponseWriter, _ *http.Request) {
		if requests.Add(1) == 2 {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	})
	// Links need a public URL, and a sign-in comes back through it.
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, c.replica(0).URL+r.URL.RequestURI(), http.StatusTemporaryRedirect)
	}))
	c.T.Cleanup(front.Close)
	return []string{"--webhook-hosts", c.hooks.URL, "--public-url", front.URL}
}

func (c *campaign) subscribe() {
	addChannel(c.olga, hookBody("webhook", c.hooks.URL))
	c.olga.Post(noticesAPI+"/settings", `{"successes": true}`).Expect(http.StatusOK)
}

// verifyMessages allows a repeat only under the same ID, and only after the refusal or a strike.
func (c *campaign) verifyMessages(strikes int) {
	db := c.Database()
	count := func(query string) (n int) {
		expect.NoError(c.T, db.QueryRowContext(c.T.Context(), query).Scan(&n))
		return n
	}
	expect.Eventually(c.T, "every delivery",
		func() bool { return count(`SELECT count(*) FROM deliveries WHERE state <> 'delivered'`) == 0 })
	ends := map[string]map[string]bool{}
	for _, post := range c.hooks.All() {
		var body struct {
			Type string
			Data struct {
				JobID string `json:"job_id"`
			}
		}
		expect.NoError(c.T, json.Unmarshal(post.Body, &body))
		end := body.Data.JobID + " " + strings.TrimPrefix(body.Type, "job.")
		if ends[end] == nil {
			ends[end] = map[string]bool{}
		}
		ends[end][post.Header.Get("Webhook-Id")] = true
	}
	for _, o := range c.orders {
		if o.jobID == "" {
			continue
		}
		if state := c.olga.Job(o.jobID).State; state != "cancelled" {
			expect.Equal(c.T, "messages that "+o.mark+" "+state, len(ends[o.jobID+" "+state]), 1)
		}
	}
	messages, requests := len(messageIDs(c.hooks)), len(c.hooks.All())
	c.T.Logf("%d messages came in %d requests", messages, requests)
	expect.Equal(c.T, "messages", messages, count(`SELECT count(*) FROM notices`))
	expect.Equal(c.T, "more repeats than faults", requests-messages > 1+strikes, false)
}
