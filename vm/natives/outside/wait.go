package outside

import (
	"time"

	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/host"
)

// nativeThread is the number by which sun.nio.ch.NativeThread knows a thread.
type nativeThread int64

func currentThread(c *vm.Call) nativeThread { return nativeThread(c.Thread().ID) }

// retryInterval paces the waits that the kernel cannot announce the end of.
const retryInterval = 10 * time.Millisecond

// A wait is what a native parks its thread for.
type wait struct {
	action  string // such as "read from", to go before the descriptor's description
	fd      host.FD
	events  host.Events // none: try again after retryInterval
	timeout time.Duration
	others  []host.Interest
}

func toRead(fd host.FD) wait  { return until("read from", fd, host.Readable) }
func toWrite(fd host.FD) wait { return until("write to", fd, host.Writable) }

func until(action string, fd host.FD, events host.Events) wait {
	return wait{action: action, fd: fd, events: events, timeout: host.Forever}
}

// within limits a wait to Java's milliseconds, where a negative number means no limit.
func (p wait) within(millis int64) wait {
	if millis >= 0 && millis < int64(1<<63-1)/int64(time.Millisecond) {
		p.timeout = time.Duration(millis) * time.Millisecond
	}
	return p
}

func (p wait) describe(c *vm.Call) vm.IOWait {
	if p.fd == noFD {
		return vm.IOWait{Description: p.action}
	}
	return vm.IOWait{Description: p.action + " " + c.Ledger().Describe(p.fd), FD: p.fd, HasFD: true, Timed: p.timeout != host.Forever}
}

// await parks the calling thread, and goes on with resume when the wait is over.
func await(c *vm.Call, p wait, resume func(*vm.Call, host.Outcome) error) error {
	timeout, interests := retryInterval, p.others
	if p.events != 0 {
		timeout, interests = p.timeout, append(interests, host.Interest{FD: p.fd, Events: p.events})
	}
	ticket, err := c.Host().Watch(timeout, interests...)
	if err != nil {
		return throwIO(c, err)
	}
	worldOf(c).watches[currentThread(c)] = ticket
	return c.AwaitAnswer(p.describe(c), ticket, func(c *vm.Call, answer host.Answer) error {
		delete(worldOf(c).watches, currentThread(c))
		return resume(c, answer.Outcome)
	})
}

// retry waits and runs a channel's native again. If the channel was closed or
// the thread signalled, it tells the JDK so, which then finds out which.
func retry(c *vm.Call, p wait, again vm.Native) error {
	return await(c, p, func(c *vm.Call, outcome host.Outcome) error {
		if outcome == host.Closed || outcome == host.Interrupted {
			return returnNumber(c, statusInterrupted)
		}
		return again(c)
	})
}

// signalThread ends a thread's wait, as a signal would end its system call.
func signalThread(c *vm.Call) error {
	c.Host().Interrupt(worldOf(c).watches[nativeThread(c.Long(0))])
	return nil
}
