package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"decort-console/internal/sim"
)

const maxSimVMs = 1_000_000

type simCommand struct {
	Listen     string        `default:"127.0.0.1:8081" env:"CONSOLE_SIM_LISTEN" help:"Address to listen on."`
	VMs        int           `name:"vms" env:"CONSOLE_SIM_VMS" help:"Fill the cloud up to this many VMs."`
	Latency    time.Duration `env:"CONSOLE_SIM_LATENCY" help:"Delay of every call, such as 50ms."`
	Pace       time.Duration `default:"500ms" env:"CONSOLE_SIM_PACE" help:"Length of a power change, or of one stage of a task."`
	APIVersion string        `name:"api-version" default:"4.2" env:"CONSOLE_SIM_API_VERSION" help:"3.8.8, 4.2 or 4.6."`
}

func (c *simCommand) Run(ctx context.Context) error {
	version, err := parseVersion(c.APIVersion)
	switch {
	case err != nil:
		return err
	case c.VMs < 0 || c.VMs > maxSimVMs:
		return fmt.Errorf("--vms must be from 0 to %d", maxSimVMs)
	case c.Latency < 0 || c.Pace < 0:
		return errors.New("--latency and --pace cannot be negative")
	}
	cloud, err := sim.New(sim.Config{Version: sim.Version(version), VMs: c.VMs, Latency: c.Latency, Pace: c.Pace,
		WireLog: os.Getenv(wireLogVariable)})
	if err != nil {
		return fmt.Errorf("%s: %w", wireLogVariable, err)
	}
	defer cloud.Close()
	listener, err := listen(ctx, "--listen", c.Listen)
	if err != nil {
		return err
	}
	fmt.Printf("The simulator is at http://%s (API %s)\n", listener.Addr(), version)
	for _, user := range []struct{ login, role string }{
		{sim.Tenant, "tenant"}, {sim.Reader, "read-only"}, {sim.Admin, "admin"}, {sim.Neighbour, "tenant"},
	} {
		fmt.Printf("%-7s %-10s %s\n", user.login, user.role, cloud.Token(user.login))
	}
	return serveUntil(ctx, listener, cloud, func() {})
}
