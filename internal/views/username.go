package views

import (
	"strings"

	"decort-console/internal/i18n"
)

// userName is a user as people read it. An issuer that is a URL, or our word for none, is no part of their name.
func (e *Env) userName(user string) string {
	at := strings.LastIndex(user, "@")
	switch issuer := user[at+1:]; {
	case at < 0:
		return user
	case issuer == "legacy":
		return i18n.M("%s (controller)", user[:at]).In(e.Lang)
	case strings.Contains(issuer, "/"):
		return user[:at] + " (" + ssoNames["bvs"] + ")"
	}
	return user
}
