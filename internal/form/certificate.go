package form

import (
	"crypto/x509"
	"encoding/pem"
	"strings"

	"decort-console/internal/i18n"
)

// Certificates declares one or more X.509 certificates, and gives them as clean PEM however they were saved or pasted.
func (f *Form) Certificates(into *string, name string, label i18n.Key) *Input[string] {
	in := Declare(f, into, name, label, FileArea, parseCertificates, same).Example("-----BEGIN CERTIFICATE-----")
	in.Field.Secret = true // a private key may be pasted by mistake
	return in
}

func parseCertificates(text string) (string, error) {
	if strings.Contains(text, "PRIVATE KEY") {
		return "", secretRefused{
			i18n.M("That had a private key in it, and has been discarded. Give the certificate alone."),
		}
	}
	var rest []byte
	for line := range strings.Lines(text) { // one copied out of YAML is indented
		rest = append(rest, strings.TrimSpace(line)+"\n"...)
	}
	wanted := strings.Count(text, "-----BEGIN ")
	if wanted == 0 {
		return "",
			i18n.M("Use a certificate in PEM format, saved as UTF-8. It starts with -----BEGIN CERTIFICATE-----.")
	}
	var encoded []byte
	for n := range wanted {
		var block *pem.Block
		block, rest = pem.Decode(rest)
		if block == nil {
			return "", i18n.M("A certificate is damaged or cut short.")
		}
		if _, err := x509.ParseCertificate(block.Bytes); err != nil {
			return "", i18n.M("Block %s is not an X.509 certificate.", n+1)
		}
		encoded = append(encoded, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: block.Bytes})...)
	}
	return string(encoded), nil
}
