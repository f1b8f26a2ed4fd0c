package contract

import (
	"context"
	"fmt"

	"github.com/magicbyte/magicbyte/registryclient"
)

// Apply checks contracts and, only if all of them pass, carries out the
// report's steps: it sets the levels, and then registers, references first.
// Applying them again changes nothing.
//
// If a check fails, the error wraps [ErrBroken]. If a step fails, the report
// says which are done, and it is safe to try again. The report is nil only if
// the check could not be made.
func Apply(ctx context.Context, client *registryclient.Client, opts Options, contracts ...*Contract) (*Report, error) {
	report, err := (&reviewer{client: client, Options: opts, applying: true}).report(ctx, contracts)
	if err != nil {
		return nil, err
	}
	if !report.OK {
		return report, fmt.Errorf("%w, so nothing was changed: %s", ErrBroken, report.Findings(Error)[0])
	}
	if opts.DryRun {
		return report, nil
	}
	for i := range report.Steps {
		if err := report.Steps[i].do(ctx, client); err != nil {
			return report, err
		}
	}
	return report, nil
}

func (s *Step) do(ctx context.Context, client *registryclient.Client) error {
	v := s.pending
	if v == nil {
		err := client.SetLevel(ctx, s.Subject, s.Level)
		s.Done = err == nil
		return err
	}
	request, ok := v.request()
	if !ok {
		return fmt.Errorf("%w: it does not yet show the references of %s that were just registered; apply again", registryclient.ErrUnavailable, s.Schema)
	}
	id, err := client.Register(ctx, s.Subject, request)
	if err != nil {
		return err
	}
	s.Done, s.ID = true, id
	// The reply has no version number, and a node that lags may not know it yet.
	// That matters only to a later step that refers to this one.
	if held, err := v.lookUp(ctx, client); err == nil {
		s.Version, v.number, v.pending = held.Version, held.Version, false
	}
	return nil
}
