package notify

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"time"

	"decort-console/internal/form"
	"decort-console/internal/i18n"
)

// A failure is why an attempt did not deliver.
type failure struct {
	// problem is for the channel's owner, and cause, which may be empty, for the operator's log.
	problem i18n.Message
	cause   string
	// final is set if another attempt would end the same way.
	final bool
	// wait is how long the receiver has asked to be left alone.
	wait time.Duration
}

// refused is the failure of a destination that the operator's settings no longer allow.
func refused(err error) *failure {
	fault, _ := errors.AsType[form.Fault](err)
	return &failure{problem: fault.Message, final: true}
}

func connectionFailure(ctx context.Context, err error) *failure {
	switch {
	case ctx.Err() != nil:
		return &failure{problem: i18n.M("It did not answer in time.")}
	case errors.As(err, new(*tls.CertificateVerificationError)):
		return &failure{problem: i18n.M("Its certificate is not trusted.")}
	case errors.As(err, new(*net.DNSError)):
		return &failure{problem: i18n.M("Its host's name was not found.")}
	}
	return &failure{problem: i18n.M("The connection failed, or could not be made secure.")}
}
