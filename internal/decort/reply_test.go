package decort

import (
	"context"
	"errors"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

const (
	guid        = "6f1c0a52-9d1e-4b7a-a3c4-0e5d7f2b8c91"
	gatewayPage = "<html><h1>Not here</h1></html>"
)

// strayBodies are what a gateway may send with a 200.
var strayBodies = []string{
	"", "Service under maintenance", `"Service under maintenance"`, `{"error":"x"}`, `{"message":"Try later"}`,
	gatewayPage, "\ufeff" + gatewayPage,
}

type canned struct {
	status int
	body   string
}

// serving returns a client of a server that gives each call the reply for its path, such as "cloudapi/compute/get".
func serving(t *testing.T, replyTo func(path string, header http.Header) canned) *Client {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		reply := replyTo(strings.TrimPrefix(r.URL.Path, "/restmachine/"), w.Header())
		w.WriteHeader(reply.status)
		_, _ = io.WriteString(w, reply.body)
	}))
	t.Cleanup(server.Close)
	return NewController(Config{URL: server.URL, ReadTimeout: time.Minute}).Client(User, Token{Secret: "a-token"})
}

func answering(t *testing.T, reply canned) *Client {
	return serving(t, func(string, http.Header) canned { return reply })
}

func TestAWriteSucceedsOnlyOnItsOwnReply(t *testing.T) {
	cluster, image := call("k8s/create").async(), call("image/create").async()
	for _, c := range []struct {
		call  Call
		reply canned
		want  Reply
		err   error
	}{
		{call: call("compute/reboot"), reply: canned{200, "true\n"}},
		{call: call("compute/reboot"), reply: canned{204, ""}},
		{call: call("compute/reboot"), reply: canned{200, "false"}, err: ErrRefused},
		{call: call("compute/reboot"), reply: canned{200, "7"}, err: ErrGarbled},
		{call: call("compute/reboot"), reply: canned{200, "null"}, err: ErrGarbled},
		{call: call("compute/reboot"), reply: canned{201, "true"}, err: ErrGarbled},
		{call: call("compute/reboot"), reply: canned{202, "false"}, err: ErrGarbled},
		{call: call("compute/resize"), reply: canned{202, "false"}, want: Reply{Deferred: true}},
		{call: call("compute/resize"), reply: canned{202, ""}, err: ErrGarbled},
		{call: call("kvmx86/create"), reply: canned{200, "7"}, want: Reply{ID: 7}},
		{call: call("kvmx86/create"), reply: canned{204, ""}},
		{call: call("kvmx86/create"), reply: canned{200, "true"}, err: ErrGarbled},
		{call: call("kvmx86/create"), reply: canned{200, "0"}, err: ErrGarbled},
		{call: call("kvmx86/create"), reply: canned{200, `{"id": 7}`}, err: ErrGarbled},
		{call: call("flipgroup/create"), reply: canned{200, `{"id": 7}`}, want: Reply{ID: 7}},
		{call: call("sep/updateCapacityLimit"), reply: canned{200, "0"}},
		{call: call("compute/snapshotCreate"), reply: canned{200, `"` + guid + `"`}},
		{call: call("compute/snapshotCreate"), reply: canned{200, `"OK"`}, err: ErrGarbled},
		{call: call("compute/restore"), reply: canned{200, "null"}},
		{call: cluster, reply: canned{200, `"` + guid + `"`}, want: Reply{Task: guid}},
		{call: cluster, reply: canned{204, ""}},
		{call: cluster, reply: canned{200, "null"}, err: ErrGarbled},
		{call: image, reply: canned{200, `[true, 7]`}, want: Reply{ID: 7}},
	} {
		got, err := answering(t, c.reply).Send(t.Context(), c.call, Token{})
		if got != c.want || !errors.Is(err, c.err) {
			t.Errorf("%s answered %v gives %+v, %v; want %+v, %v", c.call.Path, c.reply, got, err, c.want, c.err)
		}
	}
}

func TestNoWriteSucceedsOnAStray200(t *testing.T) {
	forms := maps.Clone(writeForms)
	forms["compute/reboot"] = nil
	for method := range forms {
		for _, body := range strayBodies {
			err := response{endpoint: "cloudapi/" + method, status: http.StatusOK, body: []byte(body)}.checkWrite()
			if !errors.Is(err, ErrGarbled) || Words(err) != "" {
				t.Errorf("%s answered %q gives %v", method, body, err)
			}
		}
	}
}

func errorOf[T any](_ T, err error) error { return err }

func TestAStray200IsNeverAnEmptyRecordOrList(t *testing.T) {
	ctx := t.Context()
	for _, body := range append(strayBodies, "{}", "null", "true", `{"data": null}`, `{"id": 0}`) {
		c := answering(t, canned{200, body})
		reads := map[string]error{
			"a list":       errorOf(c.VMs(ctx, Query{})),
			"a VM":         errorOf(c.VM(ctx, 7)),
			"its logins":   errorOf(c.OSUsers(ctx, 7)),
			"its grants":   errorOf(c.vmAccess(ctx, 7)),
			"a user":       errorOf(c.PlatformUser(ctx, "anna")),
			"a task":       errorOf(c.Task(ctx, guid)),
			"consumption":  errorOf(c.GroupConsumption(ctx, 7)),
			"a kubeconfig": errorOf(c.Kubeconfig(ctx, 7)),
			"a legacy key": errorOf(c.controller.Authenticate(ctx, "anna", "her-password")),
			"a token":      c.CheckToken(ctx),
		}
		if body != "null" { // which is the link of a VM that is off
			reads["a console link"] = errorOf(c.ConsoleURL(ctx, 7))
		}
		for name, err := range reads {
			if !errors.Is(err, ErrGarbled) {
				t.Errorf("%s from %q gives %v", name, body, err)
			}
		}
	}
}

func TestAListIsReadInEachOfItsForms(t *testing.T) {
	for body, rows := range map[string]int{
		`[]`: 0, `[{"id": 7}]`: 1, `{"data": [], "entryCount": 0}`: 0, `{"data": null, "entryCount": 0}`: 0,
		`{"EntryCount": 1, "Data": [{"id": 7}]}`: 1,
	} {
		page, err := answering(t, canned{200, body}).VMs(t.Context(), Query{})
		if err != nil || len(page.Items) != rows {
			t.Errorf("%s gives %d rows, %v", body, len(page.Items), err)
		}
	}
}

func TestAnErrorIsTheControllersOnlyInItsOwnForm(t *testing.T) {
	for reply, want := range map[canned]error{
		{404, `"Could not find compute 7"`}:  ErrNotFound,
		{404, "Could not find method x"}:     ErrNoRoute,
		{404, "404 page not found"}:          ErrGarbled,
		{404, gatewayPage}:                   ErrGarbled,
		{404, `{"message": "no route"}`}:     ErrGarbled,
		{404, "null"}:                        ErrGarbled,
		{404, ""}:                            ErrGarbled,
		{302, ""}:                            ErrGarbled,
		{400, `"bad name"`}:                  ErrRefused,
		{400, gatewayPage}:                   ErrGarbled,
		{401, gatewayPage}:                   ErrUnauthorized,
		{403, "Forbidden"}:                   ErrForbidden,
		{403, gatewayPage}:                   ErrGarbled,
		{409, `{"error": "in maintenance"}`}: ErrGarbled,
		{413, gatewayPage}:                   ErrRefused,
		{429, gatewayPage}:                   ErrThrottled,
		{499, ""}:                            ErrGarbled,
		{502, gatewayPage}:                   ErrBroken,
		{504, gatewayPage}:                   ErrTimeout,
	} {
		_, err := answering(t, reply).Send(t.Context(), call("compute/reboot"), Token{})
		if !errors.Is(err, want) {
			t.Errorf("%v gives %v, want %v", reply, err, want)
		}
	}
}

func TestVerifyIsNotFooledByAGateway(t *testing.T) {
	users, noRows := canned{200, `{"data": [{"id": "olga"}]}`}, canned{200, `{"data": [], "entryCount": 0}`}
	forbidden := canned{403, "Forbidden"}
	for name, c := range map[string]struct {
		probe, accounts canned
		admin           bool
		err             error
	}{
		"an admin":                     {probe: users, admin: true},
		"a tenant":                     {probe: forbidden, accounts: noRows},
		"cloudbroker is shut off":      {probe: canned{403, gatewayPage}, accounts: noRows},
		"a 429":                        {probe: canned{429, ""}, accounts: noRows, err: ErrThrottled},
		"a gateway's 404":              {probe: canned{404, "404 page not found"}, accounts: noRows, err: ErrGarbled},
		"an empty object":              {probe: canned{200, "{}"}, accounts: noRows, err: ErrGarbled},
		"no users":                     {probe: canned{200, "[]"}, accounts: noRows, err: ErrGarbled},
		"a bad token and a stray list": {probe: canned{401, ""}, accounts: canned{200, "[]"}, err: ErrGarbled},
	} {
		client := serving(t, func(path string, header http.Header) canned {
			header.Set("Retry-After", "600")
			if path == "cloudbroker/user/list" {
				return c.probe
			}
			return c.accounts
		})
		standing, err := client.controller.Verify(t.Context(), Token{Secret: "a-token"}, "anna@decs3o")
		if standing.Admin != c.admin || !errors.Is(err, c.err) {
			t.Errorf("%s gives %+v, %v", name, standing, err)
		}
	}
}

func TestOnlyTheControllerSettlesTheVersion(t *testing.T) {
	const open Version = ""
	for reply, want := range map[canned]Version{
		{200, `{"data": [], "entryCount": 0}`}: V46,
		{404, "Could not find method x"}:       V42,
		{405, `"Method not allowed"`}:          V42,
		{501, "Not implemented"}:               V42,
		{403, "Forbidden"}:                     open, // as every other call of this user is
		{200, "{}"}:                            open,
		{404, "404 page not found"}:            open,
		{405, gatewayPage}:                     open,
		{501, gatewayPage}:                     open,
	} {
		c := answering(t, reply)
		c.ProbeVersion(t.Context())
		got := open
		if known := c.controller.version.Load(); known != nil {
			got = *known
		}
		if got != want {
			t.Errorf("%v gives %q, want %q", reply, got, want)
		}
	}
}

func TestRetryAfterIsSecondsOrADate(t *testing.T) {
	now := time.Date(2026, time.March, 2, 10, 0, 0, 0, time.UTC)
	for _, c := range []struct {
		value, date string
		want        time.Duration
	}{
		{value: "3", want: 3 * time.Second},
		{value: "4000000000", want: longestRetryAfter},
		{value: "Mon, 02 Mar 2026 10:00:30 GMT", want: 30 * time.Second},
		{value: "Mon, 02 Mar 2026 10:00:30 GMT", date: "Mon, 02 Mar 2026 10:00:25 GMT", want: 5 * time.Second},
		{value: "Mon, 02 Mar 2026 09:00:00 GMT"},
		{value: "-1"},
		{value: ""},
	} {
		if got := retryAfter(http.Header{"Retry-After": {c.value}, "Date": {c.date}}, now); got != c.want {
			t.Errorf("%q gives %v, want %v", c.value, got, c.want)
		}
	}
}

func TestAReadWaitsOutA429AndAWriteDoesNot(t *testing.T) {
	var calls atomic.Int32
	c := serving(t, func(string, http.Header) canned {
		if calls.Add(1) <= 2 {
			return canned{429, ""}
		}
		return canned{200, `{"id": 7}`}
	})
	_, err := c.Send(t.Context(), call("compute/reboot"), Token{})
	if !TurnedAway(err) || calls.Load() != 1 {
		t.Errorf("the write gives %v after %d calls", err, calls.Load())
	}
	vm, err := c.VM(t.Context(), 7)
	if err != nil || vm.ID != 7 || calls.Load() != 3 {
		t.Errorf("the read gives VM %d, %v after %d calls", vm.ID, err, calls.Load())
	}
}

func TestAReadDoesNotWaitPastItsTime(t *testing.T) {
	c := serving(t, func(_ string, header http.Header) canned {
		header.Set("Retry-After", "30")
		return canned{429, ""}
	})
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Second)
	defer cancel()
	_, err := c.VM(ctx, 7)
	if !errors.Is(err, ErrThrottled) || RetryAfter(err) != 30*time.Second || ctx.Err() != nil {
		t.Errorf("the read gives %v, asks for %v, and its context has %v", err, RetryAfter(err), ctx.Err())
	}
}
