package e2e

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"crypto/tls"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"mime"
	"mime/quotedprintable"
	"net/http"
	"net/mail"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
	"decort-console/internal/app"
	"decort-console/internal/i18n"
	"decort-console/internal/notify"
	"decort-console/internal/sim"
	"decort-console/internal/store"
)

// A notifyingWorld has a mail server and a host for webhooks, both with TLS.
type notifyingWorld struct {
	*harness.World
	hooks *harness.Hooks
	mail  *harness.MailServer
	tls   *tls.Config
}

// Links in messages lead here. Nothing connects to it.
const publicURL = "https://console.example.com"

func newNotifyingWorld(t *testing.T, changes ...func(*app.Config)) notifyingWorld {
	w := notifyingWorld{hooks: harness.NewHooks(t)}
	w.hooks.StartTLS()
	w.tls = &tls.Config{Certificates: w.hooks.TLS.Certificates}
	w.mail = harness.StartMailServer(t, w.tls, false)
	w.World = harness.NewWorld(t, harness.WithConfig(func(c *app.Config) {
		origin, _ := notify.ParseOrigin(w.hooks.URL)
		c.PublicURL = url.URL{Scheme: "https", Host: strings.TrimPrefix(publicURL, "https://")}
		c.Notify.WebhookHosts, c.Notify.Roots = []notify.Origin{origin}, w.hooks.Roots()
		c.Notify.Mail = notify.MailServer{Host: "127.0.0.1", Port: w.mail.Port, User: harness.MailUser,
			Password: harness.MailPassword, From: mail.Address{Name: "Облако", Address: "console@example.com"},
			Domains: []string{"example.com"}}
		c.Notify.Timing.Poll, c.Notify.Timing.Retries = 20*time.Millisecond, []time.Duration{time.Hour, time.Hour}
		for _, change := range changes {
			change(c)
		}
	}))
	return w
}

// hookURL has the mark by which every world knows a secret in its log.
func (w notifyingWorld) hookURL(name string) string {
	return w.hooks.URL + "/" + harness.SecretMark + "/" + name
}

type channel struct{ ID, Name, Secret string }

func addChannel(p *harness.Person, body string) channel {
	p.T.Helper()
	return harness.Decode[channel](p.Post(noticesAPI+"/channels", body).Expect(http.StatusCreated))
}

func hookBody(kind, address string) string {
	return fmt.Sprintf(`{"kind": %q, "url": %q}`, kind, address)
}

const annasMail = `{"kind": "mail", "address": "anna@example.com"}`

type delivery struct {
	ID, Attempts   int
	State, Problem string
	NextAttemptAt  time.Time `json:"next_attempt_at"`
}

func deliveriesOf(p *harness.Person) []delivery {
	return harness.Decode[harness.List[delivery]](
		p.Get(noticesAPI + "/deliveries?size=500").Expect(http.StatusOK)).Items
}

// awaitDelivery waits until a person's newest delivery has a state, and a problem that has some words.
func awaitDelivery(p *harness.Person, state, problem string) (d delivery) {
	p.T.Helper()
	expect.Eventually(p.T, "a delivery that is "+state+" "+problem, func() bool {
		d = deliveriesOf(p)[0]
		return d.State == state && strings.Contains(d.Problem, problem)
	})
	return d
}

func awaitAllDelivered(p *harness.Person) {
	p.T.Helper()
	expect.Eventually(p.T, "every delivery", func() bool {
		return !slices.ContainsFunc(deliveriesOf(p), func(d delivery) bool { return d.State != "delivered" })
	})
}

func sendTest(p *harness.Person, c channel) delivery {
	p.T.Helper()
	return harness.Decode[delivery](p.Post(noticesAPI+"/channels/"+c.ID+"/test", "").Expect(http.StatusAccepted))
}

// expectSigned follows the specification, and not the library that the console signs with.
func expectSigned(t *testing.T, post harness.Post, secret string) {
	key, err := base64.StdEncoding.DecodeString(strings.TrimPrefix(secret, "whsec_"))
	expect.NoError(t, err)
	mac := hmac.New(sha256.New, key)
	mac.Write(fmt.Appendf(nil, "%s.%s.%s", post.Header.Get("Webhook-Id"), post.Header.Get("Webhook-Timestamp"),
		post.Body))
	expect.Equal(t, "the signature", post.Header.Get("Webhook-Signature"),
		"v1,"+base64.StdEncoding.EncodeToString(mac.Sum(nil)))
}

func answering(status int, header ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if len(header) > 0 {
			w.Header().Set(header[0], header[1])
		}
		http.Error(w, "no such hook: "+r.URL.Path, status)
	}
}

func TestEachChannelGetsAMessageInWhichANameIsOnlyText(t *testing.T) {
	w := newNotifyingWorld(t)
	anna, vm, secrets := w.As(sim.Tenant), w.VMPath("web-01"), map[string]string{}
	w.Sim.With(func(c *sim.Cloud) {
		c.VM("web-01").Name = "a`*b* @all <!here> &\r\nBcc: x@example.com =?utf-8?q?c?=\x03\u202e"
	})
	addChannel(anna, annasMail)
	for _, kind := range []string{"webhook", "mattermost", "slack"} {
		secrets[kind] = addChannel(anna, hookBody(kind, w.hookURL(kind))).Secret
	}
	secrets["telegram"] = addChannel(anna, fmt.Sprintf(
		`{"kind": "telegram", "url": %q, "chat_id": "-100123", "language": "ru"}`, w.hookURL("telegram"))).Secret
	failed := failReboot(w.World, anna, vm)
	link := publicURL + "/jobs/" + failed.ID
	const plain = "a`*b* @all <!here> & Bcc: x@example.com =?utf-8?q?c?="
	const inert = "a'*b* ＠all ‹!here› & Bcc: x＠example.com =?utf-8?q?c?="

	for _, post := range w.hooks.Await(4) {
		kind := filepath.Base(post.Path)
		expectSigned(t, post, secrets[kind])
		var body struct {
			Type, Text string
			Chat       string `json:"chat_id"`
			Data       struct{ Summary, URL string }
			Blocks     []struct{ Text struct{ Type, Text string } }
		}
		expect.NoError(t, json.Unmarshal(post.Body, &body))
		expect.Contains(t, kind, body.Text, "\n"+link)
		expect.Lacks(t, kind, body.Text, "@", "<!", "not today")
		switch kind {
		case "webhook":
			expect.Equal(t, kind, []string{body.Type, body.Data.Summary, body.Data.URL},
				[]string{"job.failed", "Failed: Reboot · " + plain, link})
		case "mattermost":
			expect.Contains(t, kind, body.Text, "Failed: Reboot · `"+inert+"`\n")
		case "slack":
			expect.Contains(t, kind, fmt.Sprint(body.Blocks[0]), "plain_text Failed: Reboot · "+inert)
		case "telegram":
			expect.Contains(t, kind, body.Chat+" "+body.Text, "-100123 Ошибка: ", "<code>a&#39;*b* ＠all", "&amp;")
		}
	}

	sent := w.mail.Await(1)[0]
	letter, err := mail.ReadMessage(bytes.NewReader(sent.Data))
	expect.NoError(t, err)
	subject, err := new(mime.WordDecoder).DecodeHeader(letter.Header.Get("Subject"))
	expect.NoError(t, err)
	text, err := io.ReadAll(quotedprintable.NewReader(letter.Body))
	expect.NoError(t, err)
	expect.Equal(t, "recipients", append(sent.To, letter.Header["Bcc"]...), []string{"anna@example.com"})
	expect.Equal(t, "the subject", subject, "[DECORT] Failed: Reboot · "+strings.ReplaceAll(plain, "=?", "= ?"))
	expect.Contains(t, "the letter", letter.Header.Get("Content-Type")+string(text), "text/plain", plain, link)

	awaitAllDelivered(anna)
	expect.Contains(t, "the metrics", metricsOf(w.World), `console_deliveries_ended_total{outcome="delivered"} 5`)
	kept := w.Logs.String() + w.As(sim.Admin).Get(adminAPI+"/audit").Body
	for _, path := range []string{noticesAPI, noticesAPI + "/channels", noticesAPI + "/deliveries", "/notifications",
		"/settings/notifications"} {
		kept += anna.Get(path).Expect(http.StatusOK).Body
	}
	files, err := filepath.Glob(filepath.Join(w.Config.DataDir, "*"))
	expect.NoError(t, err)
	for _, name := range files {
		content, err := os.ReadFile(name)
		expect.NoError(t, err)
		kept += string(content)
	}
	expect.Contains(t, "the audit log", kept, "add-slack")
	expect.Lacks(t, "what is shown and kept", kept, harness.SecretMark, "whsec_")
}

func TestAWebhookGoesOnlyWhereTheOperatorAllows(t *testing.T) {
	w, other := newNotifyingWorld(t), harness.NewHooks(t)
	other.StartTLS()
	anna, allowed := w.As(sim.Tenant), strings.TrimPrefix(w.hooks.URL, "https://")
	for _, address := range []string{other.URL, "http://" + allowed, "ftp://" + allowed, allowed, "",
		"https://user:pass@" + allowed, "https://" + allowed + "@" + strings.TrimPrefix(other.URL, "https://"),
		other.URL + "/" + allowed, other.URL + "#@" + allowed, w.hooks.URL + "/%zz", w.hooks.URL + "/a\nb"} {
		anna.Post(noticesAPI+"/channels", hookBody("webhook", address+"/"+harness.SecretMark)).
			Expect(http.StatusUnprocessableEntity).Harmless()
	}
	pasted := url.Values{"url": {other.URL + "/" + harness.SecretMark}, "name": {w.hookURL("")}}
	expect.Contains(t, "the page", anna.Get("/settings/notifications").Submit("#add-webhook", pasted).
		Expect(http.StatusUnprocessableEntity).Harmless().Text(), "does not allow webhooks to this host")

	hook := addChannel(anna, hookBody("webhook", w.hookURL("a")))
	w.hooks.Answer(answering(http.StatusTemporaryRedirect, "Location", other.URL))
	sendTest(anna, hook)
	awaitDelivery(anna, "failed", "redirect (307)")

	w.Config.Notify.Roots = nil
	w.Restart()
	sendTest(anna, hook)
	awaitDelivery(anna, "failed", "certificate is not trusted")

	w.Config.Notify.Roots, w.Config.Notify.WebhookHosts = w.hooks.Roots(), nil
	w.Restart()
	failReboot(w.World, anna, w.VMPath("web-01"))
	awaitDelivery(anna, "failed", "does not allow")
	expect.Equal(t, "requests to each host", []int{len(w.hooks.All()), len(other.All())}, []int{1, 0})
}

func TestADeliveryIsRetriedGivenUpAndSentAgain(t *testing.T) {
	w := newNotifyingWorld(t)
	anna := w.As(sim.Tenant)
	addChannel(anna, hookBody("slack", w.hookURL("a")))
	w.hooks.Answer(answering(http.StatusServiceUnavailable))
	failReboot(w.World, anna, w.VMPath("web-01"))
	d := awaitDelivery(anna, "pending", "503")
	expect.Contains(t, "the page", anna.Get("/settings/notifications").Harmless().Text(), "Will be tried again", "503")
	expect.Contains(t, "the metrics", metricsOf(w.World), "console_deliveries_pending 1")
	retry := fmt.Sprintf("%s/deliveries/%d/retry", noticesAPI, d.ID)
	anna.Post(retry, "").Expect(http.StatusConflict)

	w.Restart()
	w.hooks.Answer(answering(http.StatusBadGateway))
	w.Skip(time.Hour)
	awaitDelivery(anna, "pending", "502")
	w.Skip(time.Hour)
	expect.Equal(t, "attempts", awaitDelivery(anna, "failed", "502").Attempts, 3)
	expect.Equal(t, "the bell", summariesOf(anna)[1], "A message could not be delivered to 127.0.0.1")

	w.hooks.Answer(nil)
	w.As(sim.Admin).Post(retry, "").Expect(http.StatusNotFound)
	anna.Post(retry, "").Expect(http.StatusAccepted)
	anna.Post(retry, "").Expect(http.StatusConflict)
	awaitDelivery(anna, "delivered", "")
	expect.Equal(t, "requests, and their IDs", []int{len(w.hooks.All()), len(messageIDs(w.hooks))}, []int{4, 1})
}

func messageIDs(hooks *harness.Hooks) map[string]bool {
	ids := map[string]bool{}
	for _, post := range hooks.All() {
		ids[post.Header.Get("Webhook-Id")] = true
	}
	return ids
}

func TestAReceiverMayAskForAPause(t *testing.T) {
	w := newNotifyingWorld(t, func(c *app.Config) { c.Notify.Timing.Retries = []time.Duration{time.Millisecond} })
	anna := w.As(sim.Tenant)
	addChannel(anna, hookBody("slack", w.hookURL("a")))
	w.hooks.Answer(answering(http.StatusTooManyRequests, "Retry-After", "600"))
	failReboot(w.World, anna, w.VMPath("web-01"))
	wait := time.Until(awaitDelivery(anna, "pending", "429").NextAttemptAt)
	expect.Equal(t, "it waits as asked", wait > 8*time.Minute, true)
}

func TestASilentReceiverHoldsUpNoJobAndNoOtherChannel(t *testing.T) {
	w := newNotifyingWorld(t)
	anna := w.As(sim.Tenant)
	hook := addChannel(anna, hookBody("webhook", w.hookURL("a")))
	addChannel(anna, annasMail)
	w.hooks.Answer(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	for range 3 {
		failReboot(w.World, anna, w.VMPath("web-01"))
	}
	w.mail.Await(3)
	expect.Equal(t, "requests at once", len(w.hooks.Await(1)), 1)
	expect.Equal(t, "a second press of Send a test", sendTest(anna, hook).ID, sendTest(anna, hook).ID)

	w.hooks.Answer(nil)
	w.Restart() // which cuts the attempt off
	w.Skip(2 * time.Hour)
	awaitAllDelivered(anna)
	expect.Equal(t, "messages", len(messageIDs(w.hooks)), 4)
}

func TestMailNeedsTLSAndIsRetriedUnlessRefusedForGood(t *testing.T) {
	w := newNotifyingWorld(t)
	anna := w.As(sim.Tenant)
	for _, address := range []string{"anna", "anna@example.org", "a@example.com, b@example.com", "A <a@example.com>",
		"a%example.org@example.com", "a@example.com\r\nBcc: b@example.com"} {
		anna.Post(noticesAPI+"/channels", fmt.Sprintf(`{"kind": "mail", "address": %q}`, address)).
			Expect(http.StatusUnprocessableEntity)
	}
	box := addChannel(anna, annasMail)
	w.mail.Refuse(451)
	failReboot(w.World, anna, w.VMPath("web-01"))
	awaitDelivery(anna, "pending", "451")
	w.mail.Refuse(550)
	w.Skip(time.Hour)
	expect.Equal(t, "attempts", awaitDelivery(anna, "failed", "550").Attempts, 2)

	implicit, bare := harness.StartMailServer(t, w.tls, true), harness.StartMailServer(t, nil, false)
	try := func(state, problem string) {
		w.Restart()
		sendTest(anna, box)
		awaitDelivery(anna, state, problem)
	}
	server := &w.Config.Notify.Mail
	server.Port = bare.Port
	try("failed", "could not be made secure")
	server.Port, server.ImplicitTLS = implicit.Port, true
	try("delivered", "")
	server.Password += "-wrong"
	try("failed", "535")
	w.Config.Notify.Roots = nil
	try("failed", "certificate is not trusted")
	expect.Equal(t, "letters", []int{len(bare.All()), len(implicit.All())}, []int{0, 1})
}

func TestChannelsAreTheirOwnersAndAreLimited(t *testing.T) {
	w := newNotifyingWorld(t)
	anna, olga, body := w.As(sim.Tenant), w.As(sim.Admin), hookBody("webhook", w.hookURL("a"))
	anna.Post(noticesAPI+"/channels?dry_run=true", body).Expect(http.StatusUnprocessableEntity)
	anna.Post(noticesAPI+"/channels", `{"uri": "x"}`).Expect(http.StatusBadRequest)
	anna.Post(noticesAPI+"/channels", hookBody("telegram", w.hookURL("a"))).Expect(http.StatusUnprocessableEntity)
	hook := addChannel(anna, body)
	expect.Equal(t, "the same again", addChannel(anna, body), hook)
	path := noticesAPI + "/channels/" + hook.ID
	olga.Post(path+"/test", "").Expect(http.StatusNotFound)
	olga.Post(path+"/delete", "").Expect(http.StatusNotFound)
	expect.Equal(t, "an admin's channels and notices", append(olga.Names(noticesAPI+"/channels"),
		summariesOf(olga)...), nil)

	w.hooks.Answer(answering(http.StatusInternalServerError))
	failReboot(w.World, anna, w.VMPath("web-01"))
	awaitDelivery(anna, "pending", "500")
	anna.Post(path+"/delete", "").Expect(http.StatusNoContent)
	anna.Post(path+"/delete", "").Expect(http.StatusNotFound)
	anna.PostForm("/settings/notifications", url.Values{"remove": {hook.ID}}).Expect(http.StatusOK)
	expect.Contains(t, "the metrics", metricsOf(w.World), "console_deliveries_pending 0")

	for i := range notify.MaxChannels {
		addChannel(anna, hookBody("webhook", w.hookURL(fmt.Sprint(i))))
	}
	anna.Post(noticesAPI+"/channels", body).Expect(http.StatusConflict)
	expect.Equal(t, "deliveries of older notices", len(deliveriesOf(anna)), 0)
	for range notify.TestsPerHour {
		anna.Post(noticesAPI+"/test", "").Expect(http.StatusNoContent)
	}
	anna.Post(noticesAPI+"/test", "").Expect(http.StatusTooManyRequests)
}

func TestABackupSendsNothingAgainAndTellsEachOwnerOnce(t *testing.T) {
	w := newNotifyingWorld(t)
	anna := w.As(sim.Tenant)
	addChannel(anna, hookBody("webhook", w.hookURL("a")))
	w.hooks.Answer(answering(http.StatusInternalServerError))
	failReboot(w.World, anna, w.VMPath("web-01"))
	awaitDelivery(anna, "pending", "500")
	anna.Submit(userAPI+w.VMPath("db-01")+"/reboot", runAt(time.Hour))
	anna.Submit(userAPI+"/vms/bulk/reboot", runAt(time.Hour, `, "match": "q=web-0"`))
	w.hooks.Answer(nil)
	backUp(w.World)()
	awaitDelivery(anna, "delivered", "")
	expect.Contains(t, "the older one", deliveriesOf(anna)[1].Problem, "may have been sent already")
	expect.Equal(t, "notices", summariesOf(anna)[1:],
		[]string{"The console started from a backup, so your unfinished jobs need attention"})
}

func TestOnPostgreSQLReplicasSendEachMessageOnce(t *testing.T) {
	w := newNotifyingWorld(t)
	anna := w.As(sim.Tenant)
	people := []*harness.Person{anna, anna.At(replica(w.World)), anna.At(replica(w.World))}
	addChannel(anna, annasMail)
	for i := range 3 {
		addChannel(anna, hookBody("webhook", w.hookURL(fmt.Sprint(i))))
	}
	var adding sync.WaitGroup
	for i := range 12 {
		adding.Go(func() {
			n := store.Notice{User: "anna@decs3o", Key: "once", Text: i18n.Raw("Look"), Path: "/user"}
			expect.Equal(t, "the error", w.App.Load().Store.AddNotice(t.Context(), n), nil)
		})
		failReboot(w.World, people[i%3], w.VMPath("web-01"))
	}
	adding.Wait()
	awaitAllDelivered(anna)
	expect.Equal(t, "notices, letters, requests and their IDs",
		[]int{len(noticesOf(anna)), len(w.mail.All()), len(w.hooks.All()), len(messageIDs(w.hooks))},
		[]int{13, 13, 39, 39})
}

func TestWrongSettingsOfNotificationsStopStartUp(t *testing.T) {
	t.Parallel()
	const server = "--smtp-url smtp://127.0.0.1 --mail-from a@example.com "
	for flags, want := range map[string]string{
		"--webhook-hosts 127.0.0.1":                                "--public-url is required",
		"--webhook-hosts https://127.0.0.1/" + harness.SecretMark:  "--webhook-hosts: entry 1",
		"--smtp-url smtp://u:" + harness.SecretMark + "@127.0.0.1": "--smtp-url must look like",
		"--smtp-url smtps://127.0.0.1":                             "--mail-from",
		"--mail-from a@example.com":                                "--smtp-url is required",
		server + "--smtp-user u":                                   "go together",
		server + "--mail-domains @example.com":                     "--mail-domains",
	} {
		output, _ := harness.Command(t, nil, strings.Fields(
			"serve --authenticator jwt --controller-url http://127.0.0.1:1 "+flags)...).CombinedOutput()
		expect.Contains(t, flags, string(output), want)
		expect.Lacks(t, flags, string(output), harness.SecretMark)
	}
}
