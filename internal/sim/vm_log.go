package sim

import (
	"fmt"
	"net/http"
	"path"
	"slices"
	"strings"
	"time"
)

func init() {
	read(both, "compute/getLog", "computeId!:int path!", getGuestLog)
	read(both, "compute/getAudits", "computeId!:int a.reason", listVMEvents)
}

var guestLogs = []string{"/var/log/syslog", "/var/log/messages", "/var/log/cloud-init-output.log"}

// getGuestLog reads a file through the guest's agent. The log gives a password away, as cloud-init's does.
func getGuestLog(c *call) (any, error) {
	vm, err := c.vm(RightWrite)
	switch {
	case err != nil:
		return nil, err
	case vm.TechStatus != techStarted:
		return nil, conflict("Compute %s is not running", vm.Name)
	case !slices.Contains(guestLogs, c.str("path")):
		return nil, badRequest("Failed to open file %s: No such file or directory", c.str("path"))
	}
	var log strings.Builder
	for i, line := range []string{
		"kernel: smpboot: Allowing " + fmt.Sprint(vm.CPU) + " CPUs",
		"systemd[1]: Reached target Network.",
		"cloud-init[812]: Set the password " + vm.Password,
		"systemd[1]: Started OpenSSH server.",
		"systemd[1]: Startup finished.",
	} {
		fmt.Fprintln(&log, vm.Updated.At.Add(time.Duration(i)*time.Second).UTC().Format(time.Stamp), vm.Name, line)
	}
	if c.version >= V46 { // clients have to cope with both encodings
		return log.String(), nil
	}
	return raw(log.String()), nil
}

type vmEventWire struct {
	Epoch   float64 `json:"epoch"`
	Message string  `json:"message"`
}

func listVMEvents(c *call) (any, error) {
	vm, err := c.vm(RightRead)
	if err != nil {
		return nil, err
	}
	done := slices.DeleteFunc(listOf(vm.Audits), func(a Audit) bool {
		return a.Read || a.Status >= http.StatusBadRequest
	})
	return each(done, func(a Audit) vmEventWire {
		return vmEventWire{a.wire().Timestamp,
			fmt.Sprintf("Action %s on compute %s finished", path.Base(a.Path), vm.Name)}
	}), nil
}
