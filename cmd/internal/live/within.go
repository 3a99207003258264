package live

import (
	"context"
	"fmt"
	"time"
)

// Within returns what work does, or the context's error if that takes too long. Work that cannot be
// interrupted is left behind. A panic becomes an error, for commands that a client must never see fail.
func Within[T any](ctx context.Context, patience time.Duration, work func(context.Context) (T, error)) (T, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	var value T
	done := make(chan error, 1)
	go func() {
		var err error
		defer func() {
			if cause := recover(); cause != nil {
				err = fmt.Errorf("a bug in convo: %v", cause)
			}
			done <- err
		}()
		value, err = work(ctx)
	}()
	select {
	case err := <-done:
		return value, err
	case <-ctx.Done():
		return *new(T), ctx.Err()
	}
}
