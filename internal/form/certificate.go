package form

import (
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"regexp"
	"strings"

	"decort-console/internal/i18n"
)

// Certificates declares one or more X.509 certificates, and gives them as clean PEM however they were saved or pasted.
func (f *Form) Certificates(into *string, name string, label i18n.Key) *Input[string] {
	in := Declare(f, into, name, label, FileArea, parseCertificates, same).Example("-----BEGIN CERTIFICATE-----")
	in.Field.Secret = true // a private key may be pasted by mistake
	return in
}

var (
	pemBlock = regexp.MustCompile(`-----BEGIN [A-Z0-9 ]+-----([^-]*)-----END [A-Z0-9 ]+-----`)
	// One copied out of YAML is indented, and one out of JSON has its line ends escaped.
	pemSpacing = regexp.MustCompile(`\\[rn]|[\s\pZ]`)
)

func decodeBase64(text string) ([]byte, error) {
	return base64.StdEncoding.DecodeString(pemSpacing.ReplaceAllString(text, ""))
}

func certificatePEM(der []byte) (string, error) {
	_, err := x509.ParseCertificate(der)
	return string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der})), err
}

func parseCertificates(text string) (string, error) {
	// A kubeconfig has the whole file in base64, and an SSO's metadata has the body alone.
	if decoded, err := decodeBase64(text); err == nil {
		if certificate, err := certificatePEM(decoded); err == nil {
			return certificate, nil
		}
		text = string(decoded)
	}
	if strings.Contains(text, "PRIVATE KEY") {
		return "", secretRefused{
			i18n.M("That had a private key in it, and has been discarded. Give the certificate alone."),
		}
	}
	wanted, blocks := strings.Count(text, "-----BEGIN "), pemBlock.FindAllStringSubmatch(text, -1)
	if wanted == 0 {
		return "",
			i18n.M("Use a certificate in PEM format, saved as UTF-8. It starts with -----BEGIN CERTIFICATE-----.")
	}
	damaged := i18n.M("A certificate is damaged or cut short.")
	if len(blocks) != wanted {
		return "", damaged
	}
	var all strings.Builder
	for n, block := range blocks {
		der, err := decodeBase64(block[1])
		if err != nil {
			return "", damaged
		}
		certificate, err := certificatePEM(der)
		if err != nil {
			return "", i18n.M("Block %s is not an X.509 certificate.", n+1)
		}
		all.WriteString(certificate)
	}
	return all.String(), nil
}
