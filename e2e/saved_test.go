package e2e

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
	"decort-console/internal/saved"
	"decort-console/internal/sim"
)

const (
	savedAPI  = "/api/v1/saved"
	savedPage = "/settings/saved"
)

func saveText(p *harness.Person, kind, name, text string) harness.Reply {
	return p.Post(savedAPI, fmt.Sprintf(`{"kind": %q, "name": %q%s}`, kind, name, textField("text", text)))
}

func savedID(reply harness.Reply) string {
	return harness.Decode[harness.List[saved.Item]](reply.Expect(http.StatusCreated)).Items[0].ID
}

func TestAWaitingJobKeepsTheSavedTextsThatItWasGiven(t *testing.T) {
	w := harness.NewWorld(t)
	anna := w.As(sim.Tenant).HeldToContract()
	ids := []string{savedID(saveText(anna, "ssh_key", "", "\ufeff"+harness.PublicKey+" laptop\r\n")),
		savedID(saveText(anna, "cloud_init", "base", "password: "+harness.SecretMark))}
	anna.Run(userAPI+"/vms", newVMIn("production", "plain"))
	expect.Equal(t, "what a script gets unasked", w.VM("plain").Userdata, "")

	const both = `, "saved_keys": ["laptop"], "saved_cloud_init": "base"`
	refused := anna.Post(userAPI+"/vms", newVM(both+`, "cloud_init": "a: b"`)).Expect(http.StatusUnprocessableEntity)
	expect.Contains(t, "two cloud-inits", refused.Body, "takes only one")
	waiting := anna.Submit(userAPI+"/vms", newVM(both+fmt.Sprintf(`, "count": 2, "run_at": %q`,
		time.Now().Add(time.Hour).Format(time.RFC3339))))
	expect.Contains(t, "the job", anna.Get("/api/v1/jobs/"+waiting.ID).Harmless().Body, "1 key", "1 line")
	anna.Get(savedAPI).Harmless()
	var inTheClear int
	expect.NoError(t, w.Database().QueryRowContext(t.Context(),
		`SELECT count(*) FROM saved_texts WHERE CAST(sealed AS TEXT) LIKE '%password%'`).Scan(&inTheClear))
	expect.Equal(t, "texts stored in the clear", inTheClear, 0)

	for _, id := range ids {
		anna.Post(savedAPI+"/"+id+"/delete", "").Expect(http.StatusNoContent)
	}
	w.MoveDueTimes(time.Now())
	anna.AwaitPast(waiting.ID, "succeeded")
	expect.Contains(t, "cloud-init", w.VM("app-02").Userdata, harness.PublicKey, harness.SecretMark)
}

func TestWhatIsSavedIsOnlyItsOwners(t *testing.T) {
	w := harness.NewWorld(t)
	id := savedID(saveText(w.As(sim.Tenant), "cloud_init", "base", "password: "+harness.SecretMark))
	olga := w.SignedIn(sim.Admin)
	expect.Equal(t, "an admin's list", w.As(sim.Admin).Names(savedAPI), nil)
	olga.Get(savedPage + "?edit=" + id).Harmless()
	w.As(sim.Admin).Post(savedAPI+"/"+id+"/delete", "").Expect(http.StatusNotFound)
	w.As(sim.Admin).Post(adminAPI+"/vms", newVM(textField("saved_cloud_init", id))).
		Expect(http.StatusUnprocessableEntity)
	expect.Equal(t, "the owner's list", w.As(sim.Tenant).Names(savedAPI), []string{"base"})
	expect.Contains(t, "the audit log", olga.Get("/admin/audit").Harmless().Text(), "base")
}

func TestEditingSavedCloudInitInTwoTabs(t *testing.T) {
	w := harness.NewWorld(t)
	anna := w.SignedIn(sim.Tenant)
	id := savedID(saveText(w.As(sim.Tenant), "cloud_init", "base", "a: 1"))
	create := anna.Get("/user/vms/new?name=app-01&group=production&image=Debian+12&saved_cloud_init=" + id)
	first, second := anna.Get(savedPage+"?edit="+id), anna.Get(savedPage+"?edit="+id)
	expect.Equal(t, "the text", first.Values("#saving").Get("text"), "a: 1")
	for range 2 {
		first.Submit("#saving", url.Values{"text": {"a: 2"}}).Expect(http.StatusOK)
	}
	late := second.Submit("#saving", url.Values{"text": {"a: 3"}}).Expect(http.StatusUnprocessableEntity)
	expect.Contains(t, "the second tab", late.Text(), "changed or removed meanwhile")
	expect.Contains(t, "under its name", late.Submit("#saving", nil).Text(), "This name is taken")
	late.Submit("#saving", url.Values{"name": {"other"}}).Expect(http.StatusOK)
	expect.Equal(t, "the list", anna.Names(savedAPI), []string{"base", "other"})

	stale := create.Submit("#form", nil).Expect(http.StatusUnprocessableEntity)
	expect.Contains(t, "a form that chose the old text", stale.Text(), "no longer there")
	expect.Equal(t, "writes", w.Writes(), nil)
}

func TestWhatCannotBeSaved(t *testing.T) {
	w := harness.NewWorld(t)
	anna := w.As(sim.Tenant)
	for i := range saved.MaxOfKind {
		saveText(anna, "cloud_init", "", fmt.Sprint("a: ", i)).Expect(http.StatusCreated)
	}
	saveText(anna, "cloud_init", "", "a: 0").Expect(http.StatusCreated)
	saveText(anna, "ssh_key", "", harness.PublicKey+" laptop").Expect(http.StatusCreated)
	for cause, reply := range map[string]harness.Reply{
		"Remove one first":     saveText(anna, "cloud_init", "", "b: 1"),
		"This name is taken":   saveText(anna, "ssh_key", "Laptop", harness.PublicKey+" b"),
		"already, as laptop":   saveText(anna, "ssh_key", "other", harness.PublicKey+" laptop"),
		"not valid YAML":       saveText(anna, "cloud_init", "", "a: b: c"),
		"private key":          saveText(anna, "ssh_key", "", "-----BEGIN OPENSSH PRIVATE KEY-----\n"+harness.SecretMark),
		"only comments":        saveText(anna, "ssh_key", "", "# none"),
		"cannot share a name":  saveText(anna, "ssh_key", "two", harness.PublicKey+" a\n"+harness.PublicKey+" b"),
		"at most 64 character": saveText(anna, "ssh_key", strings.Repeat("я", 65), harness.PublicKey),
		"Choose one of":        saveText(anna, "password", "", "a"),
	} {
		expect.Contains(t, "the refusal", strings.ToLower(reply.Expect(http.StatusUnprocessableEntity).Harmless().Body),
			strings.ToLower(cause))
	}
	expect.Equal(t, "how many are saved", len(anna.Names(savedAPI)), saved.MaxOfKind+1)
}
