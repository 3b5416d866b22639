package host

import (
	"context"
	"errors"
	"time"

	"golang.org/x/sys/unix"
)

// Events is a set of poll(2) conditions.
type Events int16

// The conditions that calls wait for.
const (
	Readable Events = unix.POLLIN
	Writable Events = unix.POLLOUT
)

// Interest names a descriptor and the conditions wanted of it.
type Interest struct {
	FD     FD
	Events Events
}

// Forever is the timeout of a watch that has none.
const Forever time.Duration = -1

// Outcome says why a watch ended.
type Outcome int

// The outcomes of a watch.
const (
	Ready       Outcome = iota // a descriptor may be ready: try again
	TimedOut                   // the timeout has passed
	Interrupted                // Interrupt was called, or the host was closed
	Closed                     // a watched descriptor was closed or replaced
)

// A watch is one wait for descriptors. It is made before the waiting goroutine
// starts, so that a close in between is not missed.
type watch struct {
	host    *direct
	timeout time.Duration
	watched []*descriptor
	life    context.Context
	end     context.CancelCauseFunc
}

// The causes for which a watch ends, beside its timeout and an interrupt.
var (
	errReady            = errors.New("descriptor ready")
	errDescriptorClosed = errors.New("descriptor closed")
)

// Watch prepares to wait until one of the interests is met or the timeout has passed.
func (h *direct) Watch(timeout time.Duration, interests ...Interest) (*watch, error) {
	w := &watch{host: h, timeout: timeout}
	w.life, w.end = context.WithCancelCause(h.life)
	if len(interests) == 0 {
		return w, nil
	}
	if err := w.register(interests); err != nil {
		w.release()
		return nil, err
	}
	return w, nil
}

func (w *watch) register(interests []Interest) error {
	h := w.host
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, interest := range interests {
		d := h.resolve(interest.FD)
		if d == nil {
			return unix.EBADF
		}
		if err := h.startPolling(); err != nil {
			return err
		}
		if d.watches == nil {
			d.watches = map[*watch]Events{}
		}
		d.watches[w] |= interest.Events
		w.watched = append(w.watched, d)
		err := h.poller.arm(interest.FD, d)
		if errors.Is(err, unix.EPERM) { // a file that cannot be polled is always ready
			w.end(errReady)
		} else if err != nil {
			return err
		}
	}
	return nil
}

// Wait blocks until the watch ends. It must be called exactly once.
func (w *watch) Wait() Outcome {
	defer w.release()
	life := w.life
	if w.timeout >= 0 {
		var cancel context.CancelFunc
		life, cancel = context.WithTimeout(life, w.timeout)
		defer cancel()
	}
	<-life.Done()
	cause := context.Cause(life)
	switch {
	case errors.Is(cause, errReady):
		return Ready
	case errors.Is(cause, context.DeadlineExceeded):
		return TimedOut
	case errors.Is(cause, errDescriptorClosed):
		return Closed
	}
	return Interrupted
}

func (w *watch) release() {
	w.end(nil)
	w.host.mu.Lock()
	defer w.host.mu.Unlock()
	for _, d := range w.watched {
		delete(d.watches, w)
	}
}

func (d *descriptor) endWatches() {
	for w := range d.watches {
		w.end(errDescriptorClosed)
	}
}

func (h *direct) Poll(interest Interest) Events {
	events, err := query(h, interest.FD, func(d *descriptor) (Events, error) {
		return pollKernel(d.kernel, interest.Events), nil
	})
	if err != nil {
		return unix.POLLNVAL
	}
	return events
}

func pollKernel(kernel int, events Events) Events {
	fds := []unix.PollFd{{Fd: int32(kernel), Events: int16(events)}}
	if _, err := uninterrupted(func() (int, error) { return unix.Poll(fds, 0) }); err != nil {
		return unix.POLLERR
	}
	return Events(fds[0].Revents)
}
