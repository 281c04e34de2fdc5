// Package doctor tells an operator whether the console fits their controller. It only reads.
package doctor

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"decort-console/internal/auth"
	"decort-console/internal/decort"
	"decort-console/internal/resource"
)

// Config is a controller and one user's way in.
type Config struct {
	Controller decort.Config
	Auth       auth.Config
	// Method, Name and Secret are as auth.WithSecret takes them.
	Method       auth.Method
	Name, Secret string
	Kinds        resource.Registry
}

// A SignIn is a way in that the controller has accepted.
type SignIn struct {
	// Controller has the API version that was set, or else the one that was found.
	Controller    decort.Config
	Authenticator *auth.Authenticator
	Credential    auth.Credential
	User          string
}

// Examine runs each check that the ones before it allow.
func Examine(ctx context.Context, config Config) Report {
	var report Report
	controller := decort.NewController(config.Controller)
	if !report.reach(ctx, controller, config.Controller) {
		return report
	}
	authenticator := auth.New(config.Auth, controller)
	credential, err := authenticator.WithSecret(ctx, config.Method, config.Name, config.Secret)
	if config.Method != auth.JWT && !report.check("sign-in", "through "+string(config.Method), err) {
		return report
	}
	identity, err := authenticator.Identify(ctx, credential)
	modes, role := []decort.Mode{decort.User}, "a tenant"
	if identity.Admin {
		modes, role = append(modes, decort.Admin), "an admin"
	}
	if !report.check("token", "the controller accepts it; its user is "+role, err) {
		return report
	}

	hint, err := controller.Client(modes[len(modes)-1], credential.Bearer()).GuessVersion(ctx)
	finding := fmt.Sprintf("use --api-version %s: %s", hint.Version, hint.Evidence)
	if set := config.Controller.Version; err == nil && set != "" && set != hint.Version {
		report.add(Check{Name: "version", Result: Warning, Finding: fmt.Sprintf("%s is set, but %s", set, finding)})
	} else {
		report.check("version", finding, err)
	}
	report.APIVersion = hint.Version
	if config.Controller.Version == "" {
		config.Controller.Version = hint.Version
		controller = decort.NewController(config.Controller)
	}
	report.SignIn = &SignIn{config.Controller, authenticator, credential, identity.User}
	for _, mode := range modes {
		report.readKinds(ctx, controller.Client(mode, credential.Bearer()), config.Kinds.In(mode))
	}
	return report
}

// reach calls with no token, so a controller answers 401.
func (r *Report) reach(ctx context.Context, controller *decort.Controller, config decort.Config) bool {
	_, err := controller.Client(decort.User, decort.Token{}).Accounts(ctx, decort.Query{Size: 1})
	if words := decort.Words(err); errors.Is(err, decort.ErrUnreachable) &&
		(strings.Contains(words, "tls:") || strings.Contains(words, "HTTPS client")) {
		r.add(Check{Name: "reach", Result: Fine, Finding: "the host takes connections"})
		return r.add(Check{Name: "TLS", Result: Failed, Finding: "no trusted connection; see --ca-file", Words: words})
	}
	if errors.Is(err, decort.ErrUnauthorized) || errors.Is(err, decort.ErrForbidden) {
		err = nil
	}
	if !r.check("reach", "the controller's API answers", err) {
		return false
	}
	switch {
	case !strings.HasPrefix(config.URL, "https:"):
		return r.add(Check{Name: "TLS", Result: Warning, Finding: "plain HTTP, so tokens travel unencrypted"})
	case config.TLS.InsecureSkipVerify:
		return r.add(Check{Name: "TLS", Result: Warning, Finding: "the certificate is not checked"})
	}
	return r.add(Check{Name: "TLS", Result: Fine, Finding: "the certificate is trusted"})
}
