package run

import "time"

// A countdown calls a function once it has run for a time. It stands still while it is paused.
type countdown struct {
	left    time.Duration
	expired func()

	timer *time.Timer // nil while it is paused
	since time.Time
}

// resume does nothing on a countdown without time.
func (c *countdown) resume() {
	if c.timer == nil && c.left > 0 {
		c.since = time.Now()
		c.timer = time.AfterFunc(c.left, c.expired)
	}
}

func (c *countdown) pause() {
	if c.timer != nil {
		c.timer.Stop()
		c.timer = nil
		c.left = max(c.left-time.Since(c.since), time.Nanosecond)
	}
}
