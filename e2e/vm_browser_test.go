package e2e

import (
	"fmt"
	"testing"

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
	"decort-console/internal/sim"
)

func TestBrowserOnePageExplainsAnUnreachableVM(t *testing.T) {
	w := harness.NewWorld(t)
	w.As("dmitry").Run(userAPI+w.VMPath("web-01")+"/reboot", "{}")
	b := w.InBrowser(sim.Tenant)
	b.Click("Virtual machines")
	b.Click("web-01")
	b.Until(`document.querySelector("h1 + .badge")?.innerText === "Running"`)
	b.See(w.VM("web-01").NICs[0].IP.String(), "8443")
	b.Until(`row("Reboot web-01").innerText.includes("dmitry@decs3o")`)

	b.Until(`control("Open console").removeAttribute("target") ?? true`) // the test follows only this tab
	b.Click("Open console")
	b.Until(`location.pathname.includes("/vnc/") && document.body.innerText.includes("web-01")`)
}

func TestBrowserShowsDowntimeAndQuotaBeforeAnEdit(t *testing.T) {
	w := harness.NewWorld(t)
	b := w.InBrowser(sim.Tenant)
	b.Visit("/user" + w.VMPath("stage-app"))
	b.Click("Actions")
	b.Click("Edit")
	b.Fill("Memory", "32 GB")
	b.See("Over the quota of resource group staging")
	b.Fill("Memory", "6 GB")
	b.Fill("Boot disk", "50")
	b.See("Grow the boot disk", "Resize the VM", "+ 2 GB", "+ 30 GB")
	b.Until(`!document.body.innerText.includes("downtime")`)
	b.Fill("vCPUs", "1")
	b.See("This causes downtime", "Shut the VM down")
	b.Fill("vCPUs", "2")
	b.Until(`!document.body.innerText.includes("downtime")`)
	expect.Equal(t, "writes before the confirmation", w.Writes(), nil)

	b.Confirm("Edit")
	b.See("Edit · stage-app: succeeded")
	vm := w.VM("stage-app")
	expect.Equal(t, "memory and disk", fmt.Sprint(vm.RAM, vm.Disks[0].Size), "6144 50")
	expect.Equal(t, "writes", w.Writes(), []string{"compute/diskResize", "compute/resize"})
}
