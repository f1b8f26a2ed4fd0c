package main

import (
	"errors"
	"fmt"

	"github.com/magicbyte/magicbyte/internal/kafkatool"
	"github.com/magicbyte/magicbyte/internal/records"
	"github.com/magicbyte/magicbyte/registryclient"
)

// The exit statuses.
const (
	exitFine        = 0
	exitFinding     = 1
	exitUsage       = 2
	exitUnavailable = 3
)

// errReported ends a command that has already printed its findings.
var errReported = errors.New("")

// A usageError is wrong use: a bad flag value, or a named file that is not there.
type usageError struct{ error }

func (e usageError) Unwrap() error { return e.error }

// usagef returns a [usageError]. It wraps as fmt.Errorf does.
func usagef(text string, args ...any) error { return usageError{fmt.Errorf(text, args...)} }

// exitCode classes a command's error. Refused credentials are wrong use, as
// trying again will not help. Whatever has no class is a finding.
func exitCode(err error) int {
	_, misused := errors.AsType[usageError](err)
	switch {
	case misused, errors.Is(err, records.ErrTarget), errors.Is(err, registryclient.ErrUnauthorized), errors.Is(err, kafkatool.ErrRefused):
		return exitUsage
	case errors.Is(err, registryclient.ErrUnavailable), errors.Is(err, kafkatool.ErrUnavailable):
		return exitUnavailable
	}
	return exitFinding
}
