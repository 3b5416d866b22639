package hang

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/host"
)

const (
	process        = "java/lang/ProcessImpl"
	fileDescriptor = "java/io/FileDescriptor"
	pipedStream    = "java/io/PipedInputStream"
	pipedReader    = "java/io/PipedReader"
)

// readOutside recognises the waits for I/O that the JDK makes of other primitives.
func (g *graph) readOutside(n *node, w *wait) {
	if w.uninterruptible {
		return
	}
	for _, f := range n.library {
		class, name := f.Method.Class.Name, f.Method.Name
		switch {
		case class == process && name == "waitFor":
			child, _ := g.Ledger().DescribeChild(host.PID(g.number(receiver(f), "pid")))
			w.means, w.subject, w.io = onOutside, receiver(f), vm.IOWait{Description: "see the end of " + child}
		case class == "sun/nio/ch/Poller" && name == "pollSelector":
			w.means = onOutside
			w.io = vm.IOWait{Description: "get events from a selector"}
		case class == "sun/nio/ch/Poller" && name == "poll" && f.Method.IsStatic() && w.means != onOutside:
			// A virtual thread parks, and leaves the waiting to a poller.
			const readable = 1
			fd := host.FD(f.Local(0).Int())
			action := "write to "
			if f.Local(1).Int() == readable {
				action = "read from "
			}
			w.means, w.io = onOutside, vm.IOWait{Description: action + g.Ledger().Describe(fd), FD: fd, HasFD: true}
		case (class == pipedStream || class == pipedReader) && w.means == onNotify:
			action := "write to"
			if name == "read" {
				action = "read from"
			}
			w.means, w.subject, w.io = onOutside, receiver(f), vm.IOWait{Description: action + " a pipe between threads"}
			w.timed = false // it renews its timeout for ever
		}
	}
}

func (n *node) isInC() bool { return n.wait.io.InC }

func (g *graph) otherEnds() map[host.FD]host.FD {
	if g.ends == nil {
		g.ends = g.Ledger().OtherEnds()
	}
	return g.ends
}

// otherEnd is the other end of the pipe or connection that a thread is blocked on, if this program has it.
func (g *graph) otherEnd(n *node) (other host.FD, inside bool) {
	if n.wait.means != onOutside || !n.wait.io.HasFD {
		return 0, false
	}
	other, inside = g.otherEnds()[n.wait.io.FD]
	return other, inside
}

// awaitsRequest holds for a thread that reads from a connection which the program has accepted.
func (g *graph) awaitsRequest(n *node) bool {
	io := n.wait.io
	return io.HasFD && strings.HasPrefix(io.Description, "read") && slices.Contains(g.Ledger().ListeningPorts(), g.Ledger().LocalPort(io.FD))
}

func (r *reach) hasDescriptor(fd host.FD) bool {
	r.finish()
	for object := range r.objects {
		if r.is(object, fileDescriptor) && host.FD(r.number(object, "fd")) == fd {
			return true
		}
	}
	return false
}

// peerAwaited is the thread at the other end of a pipe or connection, or the pool in whose queue that end lies.
func (g *graph) peerAwaited(n *node) *resource {
	if n.role != acting {
		return nil
	}
	var peer *node
	if other, inside := g.otherEnd(n); inside {
		peer = g.userOf(other)
		if peer == nil || peer == n {
			return g.poolAwaited(n)
		}
		if peer.wait.io.HasFD && peer.wait.io.FD == other {
			return nil // each waits for the other, which is a finding of its own
		}
	} else if g.isAny(n.wait.subject, pipedStream, pipedReader) {
		for _, side := range []string{"readSide", "writeSide"} {
			thread := g.ref(n.wait.subject, side)
			if thread != heap.Null && thread != n.Object() && g.ThreadOf(thread) != nil {
				peer = g.node(g.ThreadOf(thread))
			}
		}
	}
	if peer == nil || g.awaitsRequest(n) || !peer.runsProgram() {
		return nil
	}
	return g.heldByOne(resourceKey{peer.Object(), "peer"}, "whose other end is with", peer.Thread, false)
}

// userOf is the thread that is blocked on a descriptor, or else the one whose task's frames are nearest to it.
func (g *graph) userOf(fd host.FD) *node {
	if g.users != nil {
		return g.users[fd]
	}
	g.users = map[host.FD]*node{}
	distances := map[host.FD]int{}
	for _, n := range filter(g.all(), func(n *node) bool { return n.own >= 0 && n.role != serving }) {
		r := g.newNearReach()
		r.objectsOnly = true
		for _, f := range n.frames[:g.jobOf(n).depth] {
			f.VisitRefs(func(ref *heap.Ref) { r.addObject(*ref, nearHops/4) })
		}
		r.finish()
		for object, hops := range r.objects {
			if !g.is(object, fileDescriptor) {
				continue
			}
			near := host.FD(g.number(object, "fd"))
			if g.users[near] == nil || hops < distances[near] {
				g.users[near] = n
				distances[near] = hops
			}
		}
	}
	for _, n := range filter(g.all(), func(n *node) bool { return n.wait.io.HasFD }) {
		g.users[n.wait.io.FD] = n
	}
	return g.users[fd]
}

// mayBeInTransit holds for a young wait while a server's thread has only just been at work. What that has
// sent or handed on may be in the kernel, where nothing here shows it.
func (d *diagnosis) mayBeInTransit(n *node) bool {
	const justNow = 100 * time.Millisecond
	return d.age(n) < brief && slices.ContainsFunc(d.all(), func(other *node) bool { return other.role == serving && d.age(other) < justNow })
}

// ioFindings reports the threads that wait for the outside world, but not for clients, nor for another
// thread that has something else to do first.
func (d *diagnosis) ioFindings() {
	var pairs, alone []*node
	peers := map[*node]*node{}
	for _, n := range d.all() {
		if n.wait.means != onOutside || n.role != acting || n.on != nil || !d.matters(n) || isOfBuildTool(n) {
			continue
		}
		other, inside := d.otherEnd(n)
		switch {
		case d.age(n) < settled/2 && (d.anyRunnable || d.serving):
		case inside && d.userOf(other) != nil && d.userOf(other).wait.io.HasFD && d.userOf(other).wait.io.FD == other:
			peers[n] = d.userOf(other)
			pairs = append(pairs, n)
		case inside && (d.live().traffic || d.mayBeInTransit(n)), d.awaitsRequest(n):
		case d.isAny(n.wait.subject, pipedStream, pipedReader) && d.live().anyBusy:
		default:
			alone = append(alone, n)
		}
	}
	pairKey := func(n *node) [2]site { return [2]site{d.siteOf(older(n, peers[n])), d.siteOf(newer(n, peers[n]))} }
	for _, group := range groupBy(pairs, pairKey) {
		d.bothEnds(group, peers[group[0]])
	}
	for _, group := range groupBy(alone, stackKey) {
		_, inside := d.otherEnd(group[0])
		d.oneEnd(group, inside)
	}
}

func older(a, b *node) *node {
	if a.ID < b.ID {
		return a
	}
	return b
}

func newer(a, b *node) *node {
	if a.ID < b.ID {
		return b
	}
	return a
}

func (d *diagnosis) bothEnds(group []*node, peer *node) {
	first := group[0]
	f := d.add(IOWait, false, group)
	f.Summary = fmt.Sprintf("%s and %s wait at the two ends of one connection, each for the other.", first.name(), peer.name())
	for _, n := range []*node{first, peer} {
		f.Cycle = append(f.Cycle, Link{Thread: n.name(), WaitsFor: "to " + n.wait.io.Description, Relation: "whose other end is with"})
	}
	if strings.HasPrefix(first.wait.io.Description, "read") {
		f.Notes = append(f.Notes, "Nothing is on its way. Look for output that was not flushed, or a missing line end.")
	} else {
		f.Notes = append(f.Notes, "The buffers are full, and neither end reads.")
	}
}

func (d *diagnosis) oneEnd(group []*node, otherEndInside bool) {
	n := group[0]
	f := d.add(IOWait, false, group)
	f.Summary = fmt.Sprintf("%s blocked, waiting to %s.", subject(group, "is", "are"), n.wait.io.Description)
	object := n.wait.subject
	switch {
	case n.isInC():
		f.Summary = fmt.Sprintf("%s not returned from the C code of %s.", subject(group, "has", "have"), shortMethod(n.frames[0].Method))
		f.Notes = append(f.Notes, fmt.Sprintf("It waits %s.", goalInC(n)))
	case otherEndInside:
		f.Notes = append(f.Notes, "The other end is in this program too, and no thread is blocked on it.")
	case d.is(object, process):
		f.Notes = append(f.Notes, d.fullPipes(host.PID(d.number(object, "pid")))...)
	case d.isAny(object, pipedStream, pipedReader):
		for _, side := range []string{"readSide", "writeSide"} {
			if other := d.ref(object, side); other != heap.Null && other != n.Object() {
				f.Notes = append(f.Notes, fmt.Sprintf("The other end was last used by %s.", d.threadName(other)))
			}
		}
	case n.wait.io.HasFD:
		if pid, ok := d.Ledger().ProcessAt(n.wait.io.FD); ok {
			f.Notes = append(f.Notes, d.fullPipes(pid)...)
		}
	}
}

// fullPipes says which of a child's streams it cannot write to until the program reads them.
func (d *diagnosis) fullPipes(pid host.PID) (notes []string) {
	for _, fd := range d.Host().FullPipes(pid) {
		if !slices.ContainsFunc(d.all(), func(n *node) bool { return n.wait.io.HasFD && n.wait.io.FD == fd }) {
			notes = append(notes, fmt.Sprintf("The pipe for %s is full and nobody reads it, so the child cannot go on.", d.Ledger().Describe(fd)))
		}
	}
	return notes
}
