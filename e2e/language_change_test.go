package e2e

import (
	"fmt"
	"testing"

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
	"decort-console/internal/sim"
)

const languageWaits = "Язык сменится на следующей странице"

func chooseLanguage(b *harness.Tab, name string) {
	b.T.Helper()
	b.ClickOn(`document.querySelector("[popovertarget=account]")`)
	b.Click(name)
}

func TestBrowserAPlainFormKeepsItsInputInAnotherLanguage(t *testing.T) {
	b := harness.NewWorld(t).InBrowser(sim.Admin)
	const text = "password: " + harness.SecretMark
	b.Visit(savedPage + "?add=cloud_init")
	b.Fill("Cloud-init", text)
	b.Fill("Name", "base")
	chooseLanguage(b, "Русский")
	b.Until(fmt.Sprintf(`document.documentElement.lang === "ru" && document.title.includes("Сохранить") &&
		saving.elements.text.value === %q && saving.elements.name.value === "base"`, text))
	expect.Lacks(t, "the browser's storage", harness.WaitFor[string](b, `JSON.stringify(sessionStorage)`),
		harness.SecretMark)

	b.Visit("/admin/prices")
	b.Fill("Валюта", "EUR")
	chooseLanguage(b, "English")
	b.Until(`!document.querySelector(":popover-open") && field("Currency")?.value === "EUR"`)
	b.Click("Save")
	b.Until(`control("Remove") && field("Currency").defaultValue === "EUR"`)
}

func TestBrowserAnotherLanguageHidesNoFaultOfAPlainForm(t *testing.T) {
	b := harness.NewWorld(t).InBrowser(sim.Tenant)
	b.Visit(savedPage + "?add=cloud_init")
	b.Fill("Cloud-init", "packages: [")
	b.Click("Save")
	b.Until(`document.querySelector("[aria-invalid=true]")`)
	chooseLanguage(b, "Русский")
	b.See(languageWaits)
	b.Until(`document.querySelector("[aria-invalid=true]")`)
	b.Click("Save")
	b.Until(`document.documentElement.lang === "ru" &&
		document.querySelector("[aria-invalid=true]").value === "packages: ["`)
}

func TestBrowserAnotherLanguageKeepsAFormWhoseSubjectIsGone(t *testing.T) {
	w := harness.NewWorld(t)
	b := w.InBrowser(sim.Tenant)
	b.Visit(savedPage + "?add=cloud_init")
	b.Fill("Cloud-init", "packages: [git]")
	b.Fill("Name", "base")
	b.Click("Save")
	b.Click("base")
	b.Fill("Cloud-init", "packages: [git, jq]")
	w.As(sim.Tenant).Post("/api/v1/saved/"+harness.WaitFor[string](b, `saving.elements.replaces.value`)+"/delete", "{}")
	chooseLanguage(b, "Русский")
	b.See(languageWaits)
	b.Until(`saving.elements.text.value === "packages: [git, jq]"`)
}

func TestBrowserAPlainFormWithInputOutlivesItsSession(t *testing.T) {
	b := harness.NewWorld(t).InBrowser(sim.Tenant)
	b.Visit(savedPage + "?add=cloud_init")
	b.Fill("Cloud-init", "packages: [git]")
	other := b.NewTab("/user")
	other.Click("Signed in as anna@decs3o")
	other.Click("Sign out")
	b.See("Your session has ended")
	other.SignIn(sim.Tenant)
	other.See("Virtual machines")
	b.Click("Save")
	b.See("Saved cloud-init")
	b.Until(`document.querySelector("#saved-cloud_init")`)
}

func TestBrowserJobsAreToldOfInTheNewLanguage(t *testing.T) {
	w := harness.NewWorld(t)
	b := w.InBrowser(sim.Tenant)
	b.Visit("/user/vms")
	chooseLanguage(b, "Русский")
	b.See("Виртуальные машины")
	w.As(sim.Tenant).Run("/api/v1/user"+w.VMPath("batch-01")+"/start", "{}")
	b.See("Запустить · batch-01: выполнено")
}
