//go:build unix

package e2e

import (
	"cmp"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"net/url"
	"path"
	"strings"
	"time"

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
)

// scheduledAhead is short, so a strike may hold an order up past its time. The console then refuses it.
const scheduledAhead = 3 * time.Second

// submit makes an order's job, and notes what its submitter was shown.
func (c *campaign) submit(o *order) {
	c.nextReplica++
	o.notBefore = time.Now()
	if o.later {
		o.notBefore = o.notBefore.Add(scheduledAhead).Truncate(time.Second)
		o.input.Set("run_at", o.notBefore.UTC().Format(time.RFC3339))
	}
	send := c.submitScript
	if o.byForm {
		send = c.submitForm
	}
	switch answer := send(o); {
	case answer.Status == http.StatusAccepted:
		o.jobID = harness.Decode[harness.Job](answer).ID
	case o.later && strings.Contains(answer.Body, "That time has passed"):
	case o.byForm && answer.Find("#form [role=alert]").Length() > 0, answer.Status == http.StatusConflict:
	case o.byForm && answer.Status == http.StatusOK && answer.Find("[name=_plan]").Length() == 0: // nothing to change
	default:
		c.T.Errorf("%s %v: %d %.600s", o.path, o.input, answer.Status, answer.Text())
	}
	if o.jobID != "" && o.whileScheduled != nil {
		o.whileScheduled()
	}
}

// submitScript counts the accepted job as shown too, since a script consents to the plan as it is at acceptance.
func (c *campaign) submitScript(o *order) harness.Reply {
	fields := map[string]string{}
	for name := range o.input {
		fields[name] = o.input.Get(name)
	}
	body, _ := json.Marshal(fields) // only strings
	header := http.Header{"Content-Type": {"application/json"}, "Idempotency-Key": {o.mark}}
	o.noteJSON(c.ask(http.MethodPost, adminAPI+o.path+"?dry_run=true", header, string(body)))
	answer := c.ask(http.MethodPost, adminAPI+o.path, header, string(body))
	o.noteJSON(answer)
	return answer
}

// submitForm confirms again for as long as it is told that the plan has changed.
func (c *campaign) submitForm(o *order) harness.Reply {
	header := http.Header{"Content-Type": {"application/x-www-form-urlencoded"}, "X-Fragment": {"panel"}}
	page := c.ask(http.MethodGet, "/admin"+o.path, header, "")
	if o.whileOpen != nil {
		o.whileOpen()
	}
	typed := harness.Plus(o.input, url.Values{"_key": {o.mark}, "_reason": {o.mark}})
	if o.later {
		maps.Copy(typed, url.Values{"_later": {"true"}, "_run_at": o.input["run_at"], "_time_zone": {"UTC"}})
	}
	post := func(button url.Values) harness.Reply {
		values := harness.Plus(button, harness.Plus(typed, page.Values("#form")))
		return c.ask(http.MethodPost, "/admin"+o.path, header, values.Encode())
	}
	page = post(url.Values{"_op": {"refresh"}, "_plan": {"shown"}})
	for range 20 {
		if page.Status != http.StatusOK || page.Find("[name=_plan]").Length() == 0 {
			break
		}
		o.notePage(page)
		page = post(url.Values{"_op": {"confirm"}})
	}
	return page
}

// ask tries one replica after another until one gives an answer that is not a passing failure.
func (c *campaign) ask(method, target string, header http.Header, body string) harness.Reply {
	client := &http.Client{Jar: c.olga.Client.Jar, Timeout: 5 * time.Second}
	for deadline := time.Now().Add(expect.Patience); time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
		address := c.replica(c.nextReplica).URL + target
		req, _ := http.NewRequestWithContext(c.T.Context(), method, address, strings.NewReader(body))
		req.Header = header.Clone()
		resp, err := client.Do(req)
		if err == nil {
			content, readErr := io.ReadAll(resp.Body)
			err = cmp.Or(readErr, resp.Body.Close())
			if err == nil && !passingFailure(resp.StatusCode) {
				return harness.Reply{Person: c.olga, Status: resp.StatusCode, At: req.URL, Body: string(content)}
			}
		}
		c.nextReplica++
	}
	return harness.Reply{Person: c.olga, Body: "no replica answered"}
}

func passingFailure(status int) bool {
	return status >= http.StatusInternalServerError || status == http.StatusTooManyRequests
}

// What was shown is kept as facts: "downtime", a value that is replaced such as "Memory 4 GB", or a VM such as "vms/7".

func (o *order) noteJSON(answer harness.Reply) {
	if answer.Status != http.StatusOK && answer.Status != http.StatusAccepted {
		return
	}
	shown := harness.Decode[struct {
		Affected []struct{ Resource string }
		Steps    []struct {
			Impact  string
			Changes []struct{ Label, Before string }
		}
	}](answer)
	for _, affected := range shown.Affected {
		o.shown[affected.Resource] = true
	}
	for _, step := range shown.Steps {
		o.shown[step.Impact] = true
		for _, change := range step.Changes {
			o.shown[change.Label+" "+change.Before] = true
		}
	}
}

func (o *order) notePage(page harness.Reply) {
	if strings.Contains(page.Body, "This causes downtime") {
		o.shown["downtime"] = true
	}
	for _, label := range page.Find(".changes dt").EachIter() {
		o.shown[label.Text()+" "+strings.TrimSuffix(label.Next().Find(".dim").Text(), " →")] = true
	}
	for _, link := range page.Find("h2:contains('Will change') + ul a").EachIter() {
		o.shown["vms/"+path.Base(link.AttrOr("href", ""))] = true
	}
}
