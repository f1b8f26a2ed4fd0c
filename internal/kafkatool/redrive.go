package kafkatool

import (
	"context"

	"github.com/magicbyte/magicbyte/serde/kgoserde"
)

// Redrive is [kgoserde.Redrive] on this cluster. cfg.OnLetter must be set.
func (c *Cluster) Redrive(ctx context.Context, cfg kgoserde.RedriveConfig) (int, error) {
	cl, err := c.connect(ctx, cfg.Topic)
	if err != nil {
		return 0, err
	}
	cl.Close()
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	var dog watchdog
	go dog.watch(ctx, c.timeout, stop)
	report := cfg.OnLetter
	cfg.OnLetter = func(d kgoserde.DeadLetter) {
		dog.rest() // the output may be slow
		defer dog.wake()
		report(d)
	}
	n, err := kgoserde.Redrive(ctx, cfg, c.opts...)
	if err != nil && ctx.Err() != nil {
		return n, context.Cause(ctx)
	}
	return n, classify(err)
}
