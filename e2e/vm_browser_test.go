package e2e

import (
	"fmt"
	"testing"

	"decort-console/internal/sim"
)

func TestBrowserOnePageExplainsAnUnreachableVM(t *testing.T) {
	w := newWorld(t)
	w.as("dmitry").run(userAPI+w.vmPath("web-01")+"/reboot", "{}")
	b := w.inBrowser(sim.Tenant)
	b.click("Virtual machines")
	b.click("web-01")
	b.until(`document.querySelector("h1 + .badge")?.innerText === "Running"`)
	b.see(w.vm("web-01").NICs[0].IP.String(), "8443")
	b.until(`row("cloudapi/compute/reboot").innerText.includes("dmitry@decs3o")`)

	b.until(`control("Open console").removeAttribute("target") ?? true`) // the test follows only this tab
	b.click("Open console")
	b.until(`location.pathname.includes("/vnc/") && document.body.innerText.includes("web-01")`)
}

func TestBrowserShowsDowntimeAndQuotaBeforeAnEdit(t *testing.T) {
	w := newWorld(t)
	b := w.inBrowser(sim.Tenant)
	b.visit("/user" + w.vmPath("stage-app"))
	b.click("Actions")
	b.click("Edit")
	b.fill("Memory", "32 GB")
	b.see("Over the quota of resource group staging")
	b.fill("Memory", "6 GB")
	b.fill("Boot disk", "50")
	b.see("Grow the boot disk", "Resize the VM", "+ 2 GB", "+ 30 GB")
	b.until(`!document.body.innerText.includes("downtime")`)
	b.fill("vCPUs", "1")
	b.see("This causes downtime", "Shut the VM down")
	b.fill("vCPUs", "2")
	b.until(`!document.body.innerText.includes("downtime")`)
	equal(t, "writes before the confirmation", w.writes(), nil)

	b.confirm("Edit")
	b.see("Edit · stage-app: succeeded")
	vm := w.vm("stage-app")
	equal(t, "memory and disk", fmt.Sprint(vm.RAM, vm.Disks[0].Size), "6144 50")
	equal(t, "writes", w.writes(), []string{"compute/diskResize", "compute/resize"})
}
