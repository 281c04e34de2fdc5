package sim

import (
	"fmt"
	"net/http"
	"time"
)

const (
	consolePath     = "/vnc/vnc_auto.html"
	consoleToken    = secretMark + "%d-%d" // the VM and the time of expiry
	consoleLifetime = 300 * time.Second
)

func init() {
	read(both, "compute/getConsoleUrl", "computeId!:int", getConsoleURL)
}

func getConsoleURL(c *call) (any, error) {
	vm, err := c.vm(RightWrite)
	if err != nil {
		return nil, err
	}
	var link *string // null unless the VM runs
	if vm.TechStatus == techStarted {
		link = new(c.origin + consolePath + "?token=" + fmt.Sprintf(consoleToken, vm.ID,
			c.now.Add(consoleLifetime).Unix()))
	}
	return link, nil
}

// serveConsole stands in for noVNC.
func (s *Sim) serveConsole(w http.ResponseWriter, r *http.Request) {
	var (
		id      int
		expires int64
		screen  struct{ Name, Image string }
	)
	if _, err := fmt.Sscanf(r.FormValue("token"), consoleToken, &id, &expires); err == nil {
		s.With(func(cloud *Cloud) {
			if vm := cloud.VMs.Get(id); vm != nil && vm.TechStatus == techStarted && cloud.now.Unix() <= expires {
				screen.Name, screen.Image = vm.Name, nameOf(vm.Image)
			}
		})
	}
	if screen.Name == "" {
		http.Error(w, "This simulated console has expired, or its VM is not running.", http.StatusGone)
		return
	}
	showPage(w, "console", screen)
}
