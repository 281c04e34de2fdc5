package harness

import (
	"net/http"
	"time"

	"decort-console/internal/app"
	"decort-console/internal/sim"
)

// A Setup is what an [Option] may change before a world starts.
type Setup struct {
	Sim     sim.Config
	console func(*app.Config)
	// Proxy stands between the console and the simulator.
	Proxy func(http.Handler) http.Handler
	// gateway puts one in front of the simulator and any proxy.
	gateway bool
}

// An Option changes how [NewWorld] sets a world up.
type Option func(*Setup)

// WithVersion sets the API version that the simulator speaks.
func WithVersion(v sim.Version) Option { return func(s *Setup) { s.Sim.Version = v } }

// WithVMs sets the least number of VMs that the simulator is seeded with.
func WithVMs(n int) Option { return func(s *Setup) { s.Sim.VMs = n } }

// WithPace sets how long one stage of a task or a power change takes in the simulator.
func WithPace(d time.Duration) Option { return func(s *Setup) { s.Sim.Pace = d } }

// WithConfig changes the console's settings before it starts.
func WithConfig(f func(*app.Config)) Option { return func(s *Setup) { s.console = f } }

// BehindGateway is the option that gives a world its gateway.
func BehindGateway(s *Setup) { s.gateway = true }
