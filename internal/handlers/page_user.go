package handlers

import (
	"net/http"
	"net/url"
)

// A browser has one session for all its tabs. So a page that was left open says whose it is, in the header of its
// script's requests or in a field of its forms, and does not come to act for whoever has signed in since.
const (
	pageUserHeader = "X-Page-User"
	pageUserField  = "_user"
)

var errOtherUser = refuse(http.StatusPreconditionFailed,
	"Someone else has signed in since this page was opened, so nothing was done. Reload it.")

// checkPageUser takes a user's name as it is escaped for a URL. It passes a request that names nobody.
func checkPageUser(r *http.Request, escaped string) error {
	named, _ := url.PathUnescape(escaped)
	if signedIn := envOf(r).User; named != "" && signedIn != "" && named != signedIn {
		return errOtherUser
	}
	return nil
}
