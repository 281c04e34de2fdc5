package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"strings"
	"time"
)

const formType = "application/x-www-form-urlencoded"

// A user has a session with the console, and the token with which to call the controller directly.
type user struct {
	*rig
	index  int
	token  string
	client *http.Client
}

func (u *user) signIn() { u.signInWith("jwt", url.Values{"secret": {u.token}}) }

func (u *user) signInWith(authenticator string, form url.Values) {
	jar, err := cookiejar.New(nil)
	check(err)
	u.client = &http.Client{Jar: jar, Transport: &http.Transport{}}
	form.Set("next", "/jobs")
	drain(u.open(u.url+"/auth/"+authenticator, form.Encode(), http.Header{"Content-Type": {formType}}))
}

// open is a POST if there is a body, and else a GET.
func (u *user) open(address, body string, header http.Header) io.ReadCloser {
	method := http.MethodPost
	if body == "" {
		method = http.MethodGet
	}
	req, err := http.NewRequestWithContext(context.Background(), method, address, strings.NewReader(body))
	check(err)
	if header != nil {
		req.Header = header
	}
	resp, err := u.client.Do(req)
	check(err)
	if resp.StatusCode >= http.StatusMultipleChoices {
		words, _ := io.ReadAll(resp.Body)
		log.Panicf("%s: %s: %.500s", address, resp.Status, words)
	}
	return resp.Body
}

func drain(body io.ReadCloser) {
	defer body.Close()
	_, err := io.Copy(io.Discard, body)
	check(err)
}

func (u *user) page(path string, args ...any) {
	drain(u.open(u.url+fmt.Sprintf(path, args...), "", nil))
}

// pageInTwoParts opens a resource's page as a browser does, and times the end of its facts and its own end.
func (u *user) pageInTwoParts(path string) (toTop, toEnd time.Duration) {
	began := time.Now()
	body := u.open(u.url+path, "", http.Header{"Accept": {"text/html"}})
	var html []byte
	for chunk := make([]byte, 32<<10); !bytes.Contains(html, []byte("</dl>")); {
		n, err := body.Read(chunk)
		if n == 0 {
			check(err)
		}
		html = append(html, chunk[:n]...)
	}
	toTop = time.Since(began)
	drain(body)
	return toTop, time.Since(began)
}

// direct is the floor for any console: fetching the controller's reply and decoding its JSON.
func (u *user) direct(method, params string, args ...any) {
	body := u.open(u.controller.URL+"/restmachine/cloudbroker/"+method, fmt.Sprintf(params, args...),
		http.Header{"Content-Type": {formType}, "Accept": {"application/json"}, "Authorization": {"bearer " + u.token}})
	defer drain(body)
	var reply any
	check(json.NewDecoder(body).Decode(&reply))
}

// A job is as much of one as is needed here.
type job struct {
	ID, State string
	Steps     []struct{ State string }
	// seen is when its event arrived.
	seen time.Time
}

func (u *user) submit(path, input string) (j job) {
	body := u.open(u.url+"/api/v1/admin"+path, input, http.Header{"Content-Type": {"application/json"}})
	defer drain(body)
	check(json.NewDecoder(body).Decode(&j))
	return j
}

func (u *user) stream() io.ReadCloser { return u.open(u.url+"/api/v1/events?owner=me", "", nil) }

// listen delivers the user's events until the console ends.
func (u *user) listen() <-chan job {
	events, lines := make(chan job, 1000), bufio.NewScanner(u.stream())
	go func() {
		defer close(events)
		for lines.Scan() {
			j := job{seen: time.Now()}
			if data, ok := strings.CutPrefix(lines.Text(), "data: "); ok && json.Unmarshal([]byte(data), &j) == nil &&
				j.ID != "" {
				events <- j
			}
		}
	}()
	return events
}

// firstStepDone waits for the event that says so.
func firstStepDone(events <-chan job, id string) time.Time {
	for j := range events {
		if j.ID == id && j.Steps[0].State == "done" {
			return j.seen
		} else if j.ID == id && j.State != "queued" && j.State != "running" {
			log.Panicf("job %s is %s", id, j.State)
		}
	}
	panic("the stream has ended")
}

// vm gives each user and round a VM of their own.
func (u *user) vm(round int) int { return u.vms[(round*userCount+u.index)%len(u.vms)] }
