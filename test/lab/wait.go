package lab

import (
	"context"
	"fmt"
	"time"
)

const (
	pollInterval = 50 * time.Millisecond
	// patience is generous because CI machines are slow; a crash ends a wait at once.
	patience = 90 * time.Second
)

// WaitFor calls check until it returns nil. It gives up, with check's last complaint, when
// the context ends or 90 seconds pass, and with the component's log when one crashes.
func (c *Cluster) WaitFor(ctx context.Context, check func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	var complaint error
	for {
		err := check(ctx)
		if err == nil {
			return nil
		}
		// A check cut short by the deadline would hide what was really missing.
		if complaint == nil || ctx.Err() == nil {
			complaint = err
		}
		for _, p := range c.processes {
			if err := p.crash(); err != nil {
				return err
			}
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("gave up waiting: %w", complaint)
		case <-time.After(pollInterval):
		}
	}
}
