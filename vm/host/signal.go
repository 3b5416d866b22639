package host

import (
	"os"
	"os/signal"

	"golang.org/x/sys/unix"
)

// Signal is a Unix signal.
type Signal = unix.Signal

// pendingSignalLimit bounds the signals not yet fetched; as in the kernel, more are dropped.
const pendingSignalLimit = 64

// CatchSignal says whether sig is queued for NextSignal or has its default effect.
func (h *Host) CatchSignal(sig Signal, catch bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	_, caught := h.caught[sig]
	switch {
	case caught && !catch:
		h.releaseSignal(sig)
	case catch && !caught && h.life.Err() == nil:
		// Each signal has a channel of its own, since only a whole channel can be stopped.
		arrivals := make(chan os.Signal, 1)
		h.caught[sig] = arrivals
		if h.config.OwnsSignals {
			signal.Notify(arrivals, sig)
			go func() {
				for range arrivals {
					if h.config.OnSignal != nil {
						h.config.OnSignal(sig)
					}
					h.RaiseSignal(sig)
				}
			}()
		}
	}
}

func (h *Host) releaseSignal(sig Signal) {
	signal.Stop(h.caught[sig])
	close(h.caught[sig])
	delete(h.caught, sig)
}

// RaiseSignal queues sig for this program alone, and reports whether the program catches it.
func (h *Host) RaiseSignal(sig Signal) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	_, caught := h.caught[sig]
	if caught {
		select {
		case h.signals <- sig:
		default:
		}
	}
	return caught
}

// NextSignal blocks until a caught signal arrives.
func (h *Host) NextSignal() (Signal, error) {
	select {
	case sig := <-h.signals:
		return sig, nil
	case <-h.life.Done():
		return 0, ErrClosed
	}
}
