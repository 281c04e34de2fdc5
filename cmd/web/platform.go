package main

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"decort-console/internal/auth"
	"decort-console/internal/decort"
)

// platformFlags say where the controller and its SSO are. Variables that the Terraform provider has keep its names.
type platformFlags struct {
	ControllerURL      string        `name:"controller-url" env:"DECORT_CONTROLLER_URL" help:"Address of the controller." placeholder:"URL"`
	OAuth2URL          string        `name:"oauth2-url" env:"DECORT_OAUTH2_URL" help:"Address of the SSO, for decs3o and bvs." placeholder:"URL"`
	AppID              string        `name:"app-id" env:"DECORT_APP_ID" help:"ID of the console's OAuth client."`
	AppSecret          string        `name:"app-secret" env:"DECORT_APP_SECRET" help:"Its secret. Prefer the variable, as flags are visible to other users."`
	Domain             string        `env:"DECORT_DOMAIN" help:"The bvs domain."`
	OIDCIssuer         string        `name:"oidc-issuer" env:"CONSOLE_OIDC_ISSUER" help:"The bvs issuer, if it is not {oauth2-url}/realms/{domain}." placeholder:"URL"`
	UsernameClaim      string        `default:"preferred_username" help:"The claim of a bvs token that holds the user's name."`
	APIVersion         string        `name:"api-version" env:"CONSOLE_API_VERSION" help:"3.8.8, 4.2 or 4.6. If not given: 4.2, unless a probe finds 4.6."`
	ControllerTimeout  time.Duration `default:"20s" help:"How long a read from the controller may take."`
	CAFile             string        `name:"ca-file" env:"CONSOLE_CA_FILE" help:"PEM certificates to trust besides the system's." placeholder:"FILE"`
	AllowUnverifiedSSL bool          `name:"allow-unverified-ssl" env:"CONSOLE_ALLOW_UNVERIFIED_SSL" help:"Do not check the certificates of the controller and the SSO."`
}

func (f platformFlags) controller() (config decort.Config, err error) {
	address, err := parseURL("--controller-url (DECORT_CONTROLLER_URL)", f.ControllerURL)
	if err != nil {
		return config, err
	}
	if f.ControllerTimeout <= 0 {
		return config, errors.New("--controller-timeout must be more than zero")
	}
	config.URL, config.ReadTimeout = strings.TrimSuffix(address.String(), "/restmachine"), f.ControllerTimeout
	if config.Version, err = parseVersion(f.APIVersion); err != nil {
		return config, err
	}
	config.TLS, err = f.trust()
	return config, err
}

func (f platformFlags) trust() (*tls.Config, error) {
	config := &tls.Config{InsecureSkipVerify: f.AllowUnverifiedSSL}
	if f.CAFile == "" {
		return config, nil
	}
	certificates, err := os.ReadFile(strings.TrimSpace(f.CAFile))
	if err == nil {
		config.RootCAs, err = x509.SystemCertPool()
	}
	if err != nil {
		return nil, fmt.Errorf("--ca-file: %w", err)
	}
	if !config.RootCAs.AppendCertsFromPEM([]byte(strings.TrimPrefix(string(certificates), "\ufeff"))) {
		return nil, fmt.Errorf("--ca-file: %s holds no PEM certificate", f.CAFile)
	}
	return config, nil
}

// sso fills in config for a list of authenticators, and says what one of them lacks.
func (f platformFlags) sso(authenticators string, config *auth.Config) error {
	config.AppID, config.AppSecret, config.UsernameClaim = strings.TrimSpace(f.AppID), strings.TrimSpace(f.AppSecret),
		strings.TrimSpace(f.UsernameClaim)
	for _, name := range words(strings.ToLower(authenticators)) {
		method := auth.Method(name)
		if !slices.Contains([]auth.Method{auth.DECS3O, auth.BVS, auth.JWT, auth.Legacy}, method) {
			return fmt.Errorf("--authenticator: %q is not one of decs3o, bvs, jwt, legacy", name)
		}
		config.Methods = append(config.Methods, method)
	}
	bvs, issuer := slices.Contains(config.Methods, auth.BVS), strings.TrimSpace(f.OIDCIssuer)
	if slices.Contains(config.Methods, auth.DECS3O) || bvs && issuer == "" {
		address, err := parseURL("--oauth2-url (DECORT_OAUTH2_URL)", f.OAuth2URL)
		if err != nil {
			return err
		}
		config.SSOURL = address.String()
	}
	switch domain := strings.TrimSpace(f.Domain); {
	case len(config.Methods) == 0:
		return errors.New("--authenticator (CONSOLE_AUTHENTICATOR) is required: any of decs3o, bvs, jwt, legacy")
	case !bvs:
		return nil
	case config.AppID == "":
		return errors.New("--app-id (DECORT_APP_ID) is required for bvs")
	case issuer == "" && domain == "":
		return errors.New("--domain (DECORT_DOMAIN) or --oidc-issuer is required for bvs")
	case issuer == "":
		issuer = config.SSOURL + "/realms/" + url.PathEscape(domain)
	}
	_, err := parseURL("--oidc-issuer", issuer)
	config.Issuer = issuer
	return err
}

// parseURL takes a URL with stray spaces or a trailing slash. It never quotes one, as it may hold a password.
func parseURL(setting, text string) (url.URL, error) {
	text = strings.TrimRight(strings.TrimSpace(text), "/")
	if text == "" {
		return url.URL{}, fmt.Errorf("%s is required", setting)
	}
	address, err := url.Parse(text)
	if err != nil || address.Scheme != "http" && address.Scheme != "https" || address.Hostname() == "" ||
		address.User != nil || address.RawQuery != "" || address.Fragment != "" {
		return url.URL{},
			fmt.Errorf("%s must look like https://host or https://host/path, with no user, query or fragment", setting)
	}
	return *address, nil
}

func parseVersion(text string) (decort.Version, error) {
	version := decort.Version(strings.TrimSuffix(strings.TrimPrefix(strings.ToLower(strings.TrimSpace(text)), "v"),
		".0"))
	if !slices.Contains([]decort.Version{"", decort.V388, decort.V42, decort.V46}, version) {
		return "", fmt.Errorf("--api-version: %q is not one of 3.8.8, 4.2, 4.6", text)
	}
	return version, nil
}

// words splits a list on commas and spaces.
func words(list string) []string { return strings.Fields(strings.ReplaceAll(list, ",", " ")) }
