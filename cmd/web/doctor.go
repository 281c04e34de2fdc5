package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"

	"decort-console/internal/app"
	"decort-console/internal/auth"
	"decort-console/internal/catalog"
	"decort-console/internal/doctor"
	"decort-console/internal/trial"
)

type doctorCommand struct {
	platformFlags `embed:""`
	Authenticator string `env:"CONSOLE_DOCTOR_AUTHENTICATOR" help:"decs3o, bvs, jwt or legacy. If not given, the first that has its variables set."`
	JSON          bool   `name:"json" env:"CONSOLE_DOCTOR_JSON" help:"Print shapes without values, safe to attach to a bug report."`
	trialFlags    `embed:"" group:"Trial"`
}

func (c *doctorCommand) Help() string {
	return "It signs in with DECORT_JWT; DECORT_BVS_USER and DECORT_BVS_PASSWORD; DECORT_APP_ID and DECORT_APP_SECRET; or DECORT_USER and DECORT_PASSWORD."
}

func (c *doctorCommand) Run(ctx context.Context) (err error) {
	if err := c.checkTrialFlags(); err != nil {
		return err
	}
	config := doctor.Config{Auth: app.Defaults().Auth, Kinds: catalog.Kinds}
	if config.Controller, err = c.controller(); err != nil {
		return err
	}
	config.Auth.TLS = config.Controller.TLS
	config.Method, config.Name, config.Secret = c.credentials()
	if config.Method == "" {
		return errors.New("no credentials for that --authenticator. " + c.Help())
	}
	if err := c.sso(string(config.Method), &config.Auth); err != nil {
		return err
	}

	report := doctor.Examine(ctx, config)
	if !c.JSON {
		if err := report.Print(os.Stdout); err != nil {
			return err
		}
	}
	var tried *trial.Report
	if c.Trial && report.SignIn != nil {
		tried, err = c.try(ctx, *report.SignIn)
	}
	if report.Failures > 0 {
		err = errors.Join(fmt.Errorf("%d of %d checks failed", report.Failures, len(report.Checks)), err)
	}
	switch {
	case c.JSON:
		return errors.Join(err, printJSON(report, tried))
	case tried != nil:
		return errors.Join(err, tried.Print(os.Stdout))
	}
	return err
}

func printJSON(checks doctor.Report, tried *trial.Report) error {
	encoder := json.NewEncoder(os.Stdout)
	encoder.SetIndent("", "  ")
	return encoder.Encode(struct {
		doctor.Report
		Trial *trial.Report `json:"trial,omitempty"`
	}{checks, tried})
}

// credentials reads a user's secrets only from variables, as flags are visible to other users.
func (c *doctorCommand) credentials() (method auth.Method, name, secret string) {
	wanted := auth.Method(strings.ToLower(strings.TrimSpace(c.Authenticator)))
	for _, way := range []struct {
		method       auth.Method
		name, secret string
	}{
		{auth.JWT, "", os.Getenv("DECORT_JWT")},
		{auth.BVS, os.Getenv("DECORT_BVS_USER"), os.Getenv("DECORT_BVS_PASSWORD")},
		{auth.DECS3O, c.AppID, c.AppSecret},
		{auth.Legacy, os.Getenv("DECORT_USER"), os.Getenv("DECORT_PASSWORD")},
	} {
		if way.secret != "" && (wanted == "" || wanted == way.method) {
			return way.method, way.name, way.secret
		}
	}
	return "", "", ""
}
