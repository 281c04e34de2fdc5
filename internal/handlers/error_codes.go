package handlers

import (
	"errors"
	"net/http"

	"decort-console/internal/decort"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
	"decort-console/internal/store"
)

// An errorCode tells a script which error it has met, in any language. A released one keeps its meaning.
type errorCode string

const codeInternal errorCode = "internal"

// errorCodes is all of them. An error gets the first with its status whose cause, if it has one, fits.
var errorCodes = []struct {
	code   errorCode
	status int
	cause  func(error) bool
}{
	{"bad_request", http.StatusBadRequest, nil},
	{"unauthenticated", http.StatusUnauthorized, nil},
	{"cross_site", http.StatusForbidden, causedBy(errCrossSite)},
	{"forbidden", http.StatusForbidden, nil},
	{"not_found", http.StatusNotFound, nil},
	{"method_not_allowed", http.StatusMethodNotAllowed, nil},
	{"nothing_to_change", http.StatusConflict, resource.ChangesNothing},
	{"protected", http.StatusConflict, plan.RefusedByProtection},
	{"edited_meanwhile", http.StatusConflict, causedBy(store.ErrEditedMeanwhile)},
	{"controller_refused", http.StatusConflict, causedBy(decort.ErrRefused)},
	{"not_possible", http.StatusConflict, nil},
	{"other_user", http.StatusPreconditionFailed, nil},
	{"too_large", http.StatusRequestEntityTooLarge, nil},
	{"key_reused", http.StatusUnprocessableEntity, causedBy(store.ErrKeyReused)},
	{"invalid", http.StatusUnprocessableEntity, nil},
	{"limit_reached", http.StatusTooManyRequests, nil},
	{codeInternal, http.StatusInternalServerError, nil},
	{"not_supported", http.StatusNotImplemented, nil},
	{"upstream_failed", http.StatusBadGateway, nil},
	{"unavailable", http.StatusServiceUnavailable, nil},
	{"upstream_timeout", http.StatusGatewayTimeout, nil},
	{"disk_full", http.StatusInsufficientStorage, nil},
}

func causedBy(cause error) func(error) bool {
	return func(err error) bool { return errors.Is(err, cause) }
}

func codeOf(status int, err error) errorCode {
	for _, c := range errorCodes {
		if c.status == status && (c.cause == nil || c.cause(err)) {
			return c.code
		}
	}
	return codeInternal
}
