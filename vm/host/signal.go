package host

import (
	"os"
	"os/signal"

	"golang.org/x/sys/unix"
)

// Signal is a Unix signal.
type Signal = unix.Signal

func (h *direct) CatchSignal(sig Signal, catch bool) {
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
		if h.config.OwnsSignals && !h.ignores(sig) {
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

// ignores knows only of SIGHUP and SIGINT: Go's runtime takes over the others whatever it finds.
func (h *direct) ignores(sig Signal) bool { return h.config.OwnsSignals && signal.Ignored(sig) }

func (h *direct) releaseSignal(sig Signal) {
	signal.Stop(h.caught[sig])
	close(h.caught[sig])
	delete(h.caught, sig)
}

func (h *direct) RaiseSignal(sig Signal) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	_, caught := h.caught[sig]
	if caught {
		h.deliver(sig)
	}
	return caught
}
