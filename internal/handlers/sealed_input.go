package handlers

import (
	"encoding/base64"
	"maps"
	"net/http"
	"net/url"

	"decort-console/internal/form"
	"decort-console/internal/i18n"
)

// A browser keeps a form's input, so that a reload loses nothing. What may hold secrets it keeps only sealed, in a way
// that opens for that form in that session alone.

const secretsNotFilledIn i18n.Key = "What may hold secrets is not filled in again. Enter that anew."

func sealingPurpose(r *http.Request, sub *submission) string {
	return "input " + callerOf(r).credential.ID + " " + sub.Kind + "/" + sub.ID + "/" + sub.Action
}

// sealInput is empty if nothing secret was typed. A password is not kept at all.
func (s *Server) sealInput(r *http.Request, sub *submission, f *form.Form) string {
	secrets := url.Values{}
	for _, field := range f.Fields() {
		if field.Secret && field.Control != form.PasswordBox && field.Asked() && field.Value() != "" {
			secrets[field.Name] = field.Values
		}
	}
	if len(secrets) == 0 {
		return ""
	}
	return base64.RawURLEncoding.EncodeToString(s.Store.Seal(sealingPurpose(r, sub), []byte(secrets.Encode())))
}

// unsealInput adds to the input what sealInput gave, if it was sent back. It returns what to tell the caller.
func (s *Server) unsealInput(r *http.Request, sub *submission) (notice i18n.Message) {
	encoded := sub.take("_sealed")
	if encoded == "" {
		return notice
	}
	sealed, _ := base64.RawURLEncoding.DecodeString(encoded) // what is damaged does not open
	plain, err := s.Store.Unseal(sealingPurpose(r, sub), sealed)
	if err != nil {
		return i18n.M(secretsNotFilledIn)
	}
	secrets, _ := url.ParseQuery(string(plain)) // which we encoded
	maps.Copy(sub.Input, secrets)
	return notice
}
