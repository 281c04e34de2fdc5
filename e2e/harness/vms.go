package harness

import (
	"fmt"
	"strings"

	"decort-console/internal/sim"
)

// VM is a copy of a VM as the cloud has it.
func (w *World) VM(name string) sim.VM {
	return Peek(w, func(c *sim.Cloud) sim.VM { return *c.VM(name) })
}

// VMPath is the path of a VM below a mode.
func (w *World) VMPath(name string) string { return fmt.Sprintf("/vms/%d", w.VM(name).ID) }

// SizeOf is a VM's CPU count and RAM, such as "2 4096".
func (w *World) SizeOf(name string) string { return fmt.Sprint(w.VM(name).CPU, " ", w.VM(name).RAM) }

// VMIDs is a JSON list of VMs' IDs.
func (w *World) VMIDs(names ...string) string {
	var ids []string
	for _, name := range names {
		ids = append(ids, fmt.Sprint(w.VM(name).ID))
	}
	return "[" + strings.Join(ids, ", ") + "]"
}

// PowerOf lists the power state of each VM, such as "STARTED".
func (w *World) PowerOf(names ...string) (states []string) {
	for _, name := range names {
		states = append(states, fmt.Sprint(w.VM(name).TechStatus))
	}
	return states
}

// WritesTo lists the methods that changed one VM.
func (w *World) WritesTo(name string) (methods []string) {
	id := fmt.Sprint(w.VM(name).ID)
	for _, call := range w.Sim.Writes() {
		if call.Params.Get("computeId") == id || call.Params.Get("computeIds") == id {
			methods = append(methods, call.Path[strings.LastIndex(call.Path, "/")+1:])
		}
	}
	return methods
}
