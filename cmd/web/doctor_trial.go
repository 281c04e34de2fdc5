package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"decort-console/internal/catalog"
	"decort-console/internal/doctor"
	"decort-console/internal/trial"
)

// trialFlags have no variables, so that nothing left in the environment can make doctor write.
type trialFlags struct {
	Trial     bool          `env:"-" help:"After the checks, make a few objects, run jobs on them and remove them. It asks first."`
	Account   string        `env:"-" help:"The account to make them in." placeholder:"NAME"`
	Group     string        `env:"-" help:"An existing resource group to work in, instead of a new one. API 4.6 needs this." placeholder:"NAME"`
	Image     string        `env:"-" help:"The VM's image. If not given, the smallest one of Linux." placeholder:"NAME"`
	Policy    string        `name:"storage-policy" env:"-" help:"On API 4.6, a storage policy that is attached to the group. If not given, the first." placeholder:"NAME"`
	Cluster   bool          `env:"-" help:"Make a Kubernetes cluster too."`
	Balancer  bool          `env:"-" help:"Make a load balancer too."`
	Yes       bool          `env:"-" help:"Do not ask."`
	ProofTime time.Duration `env:"-" default:"2m" help:"How long a change may take to show."`
}

func (f trialFlags) checkTrialFlags() error {
	switch {
	case !f.Trial && (f.Account+f.Group+f.Image+f.Policy != "" || f.Cluster || f.Balancer || f.Yes):
		return errors.New("--account, --group, --image, --storage-policy, --cluster, --balancer and --yes need --trial")
	case f.Trial && strings.TrimSpace(f.Account) == "":
		return errors.New("--trial needs --account")
	case f.ProofTime <= 0:
		return errors.New("--proof-time must be more than zero")
	}
	return nil
}

// try talks to the person on standard error, which leaves standard output to the report. The report is nil
// if nothing was made.
func (f trialFlags) try(ctx context.Context, in doctor.SignIn) (report *trial.Report, err error) {
	logLevel.Set(slog.LevelWarn) // the trial tells of its jobs itself
	t, err := trial.Prepare(ctx, trial.Config{
		Controller: in.Controller, Authenticator: in.Authenticator, Credential: in.Credential, User: in.User,
		Account: strings.TrimSpace(f.Account), Group: strings.TrimSpace(f.Group), Image: strings.TrimSpace(f.Image),
		StoragePolicy: strings.TrimSpace(f.Policy), Cluster: f.Cluster, Balancer: f.Balancer, ProofTime: f.ProofTime,
		Kinds: catalog.Kinds, Progress: os.Stderr, Log: slog.Default(),
	})
	if err != nil {
		return nil, fmt.Errorf("nothing was made: %w", err)
	}
	defer func() { err = errors.Join(err, t.Close()) }()

	stop, abandon, release := interruptions(ctx)
	defer release()
	fmt.Fprint(os.Stderr, "\n", t.Proposal())
	if !f.Yes {
		if err := confirm(stop); err != nil {
			return nil, fmt.Errorf("nothing was made: %w", err)
		}
	}
	report = new(t.Run(abandon, stop.Done()))
	return report, report.Err()
}

// interruptions ends stop at the first signal, and abandon at the second. The third ends the process.
func interruptions(ctx context.Context) (stop, abandon context.Context, release func()) {
	signal.Ignore(syscall.SIGPIPE) // Ctrl+C also ends a "tee" that the output goes through
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	stop, endStop := context.WithCancel(ctx)
	abandon, endAbandon := context.WithCancel(context.WithoutCancel(ctx))
	endHangUp := func() {}
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		stop, endHangUp = signal.NotifyContext(stop, syscall.SIGHUP) // a lost terminal may send several
	}
	go func() {
		defer signal.Stop(signals)
		for _, then := range []struct {
			end  context.CancelFunc
			says string
		}{
			{endStop, "Stopping, to remove what was made. Press Ctrl+C again to leave it and get a list."},
			{endAbandon, "Leaving the rest."},
		} {
			select {
			case <-signals:
				then.end()
				dropEchoes(signals)
				fmt.Fprintln(os.Stderr, "\n"+then.says)
			case <-abandon.Done():
				return
			}
		}
	}()
	return stop, abandon, func() {
		endHangUp()
		endStop()
		endAbandon()
	}
}

// confirm takes an answer only from a terminal: a pipe may never give one, or give one that was meant for another.
func confirm(ctx context.Context) error {
	errNoTerminal := errors.New("there is no terminal to ask on; pass --yes to go on without asking")
	if input, err := os.Stdin.Stat(); err != nil || input.Mode()&os.ModeCharDevice == 0 {
		return errNoTerminal
	}
	fmt.Fprint(os.Stderr, "Go on? [y/N] ")
	answered := make(chan error, 1)
	go func() {
		line, err := bufio.NewReader(os.Stdin).ReadString('\n')
		switch answer := strings.ToLower(strings.TrimSpace(line)); {
		case err != nil: // such as /dev/null, which is a device too
			answered <- errNoTerminal
		case answer == "y" || answer == "yes":
			answered <- nil
		default:
			answered <- errors.New("the answer was not yes")
		}
	}()
	select {
	case err := <-answered:
		return err
	case <-ctx.Done():
		return errors.New("it was interrupted")
	}
}

// dropEchoes takes signals that come together for one: sudo and timeout pass on what the terminal has sent already.
func dropEchoes(signals <-chan os.Signal) {
	for quiet := time.After(300 * time.Millisecond); ; {
		select {
		case <-signals:
		case <-quiet:
			return
		}
	}
}
