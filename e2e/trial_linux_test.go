package e2e

import (
	"os"
	"strconv"
	"testing"

	"golang.org/x/sys/unix"

	"decort-console/e2e/expect"
	"decort-console/internal/sim"
)

// newTerminal opens a pseudo-terminal: what is written to keyboard can be read from device.
func newTerminal(t *testing.T) (keyboard, device *os.File) {
	keyboard, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	expect.NoError(t, err)
	t.Cleanup(func() { expect.NoError(t, keyboard.Close()) })
	expect.NoError(t, unix.IoctlSetPointerInt(int(keyboard.Fd()), unix.TIOCSPTLCK, 0))
	number, err := unix.IoctlGetInt(int(keyboard.Fd()), unix.TIOCGPTN)
	expect.NoError(t, err)
	device, err = os.OpenFile("/dev/pts/"+strconv.Itoa(number), os.O_RDWR|unix.O_NOCTTY, 0)
	expect.NoError(t, err)
	t.Cleanup(func() { expect.NoError(t, device.Close()) })
	return keyboard, device
}

func TestTrialAsksBeforeItMakesAnything(t *testing.T) {
	for answer, code := range map[string]int{"no": 1, "": 1, "Yes": 0} {
		t.Run(answer, func(t *testing.T) {
			c := newTrialCloud(t, sim.Config{})
			keyboard, device := newTerminal(t)
			run := c.command("--balancer")
			run.Stdin = device
			expect.NoError(t, run.Start())
			run.says("Go on?")
			expect.Contains(t, "the list", run.stderr.String(), "resource group", "-net", "-vm", "Debian 12", "-disk",
				"-lb")
			expect.Equal(t, "writes before the answer", c.Writes(), nil)
			_, err := keyboard.WriteString(answer + "\n")
			expect.NoError(t, err)
			run.ends(code)
			expect.Equal(t, "it wrote", len(c.Writes()) > 0, code == 0)
			c.expectLeft()
		})
	}
}
