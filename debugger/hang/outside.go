package hang

import (
	"fmt"
	"slices"
	"strings"

	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/host"
)

const (
	process     = "java/lang/ProcessImpl"
	pipedStream = "java/io/PipedInputStream"
	pipedReader = "java/io/PipedReader"
)

// readOutside recognises the waits for I/O that the JDK makes of other primitives.
func (g *graph) readOutside(n *node, w *wait) {
	if w.uninterruptible {
		return
	}
	for _, f := range n.library {
		switch class, name := f.Method.Class.Name, f.Method.Name; {
		case class == process && name == "waitFor":
			child, _ := g.Ledger().DescribeChild(host.PID(g.number(receiver(f), "pid")))
			w.means, w.subject, w.io = onOutside, receiver(f), vm.IOWait{Description: "see the end of " + child}
		case class == "sun/nio/ch/Poller" && name == "pollSelector":
			w.means, w.io = onOutside, vm.IOWait{Description: "get events from a selector"}
		case class == "sun/nio/ch/Poller" && name == "poll" && f.Method.IsStatic() && w.means != onOutside:
			// A virtual thread parks, and leaves the waiting to a poller.
			const readable = 1
			fd, action := host.FD(f.Local(0).Int()), "write to "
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

// ioFindings reports the threads that wait for the outside world, but not for clients.
func (d *diagnosis) ioFindings() {
	stuck := filter(d.all(), func(n *node) bool { return n.wait.means == onOutside && n.role == acting && d.matters(n) })
	if stuck == nil {
		return
	}
	others := d.Ledger().OtherEnds()
	onFD, listening := map[host.FD]*node{}, map[uint16]bool{}
	for _, n := range stuck {
		if n.wait.io.HasFD {
			onFD[n.wait.io.FD] = n
		}
	}
	for _, port := range d.Ledger().ListeningPorts() {
		listening[port] = true
	}
	var pairs, alone []*node
	peers := map[*node]*node{}
	for _, n := range stuck {
		other, inside := others[n.wait.io.FD]
		inside = inside && n.wait.io.HasFD
		switch {
		case inside && onFD[other] != nil:
			peers[n], pairs = onFD[other], append(pairs, n)
		case inside && d.aboutToAct:
		case !inside && n.wait.io.HasFD && listening[d.Ledger().LocalPort(n.wait.io.FD)] && strings.HasPrefix(n.wait.io.Description, "read"):
			// a connection that the server has accepted, whose client is silent
		default:
			alone = append(alone, n)
		}
	}
	pairKey := func(n *node) [2]site { return [2]site{d.siteOf(older(n, peers[n])), d.siteOf(newer(n, peers[n]))} }
	for _, group := range groupBy(pairs, pairKey) {
		d.bothEnds(group, peers[group[0]])
	}
	for _, group := range groupBy(alone, d.siteOf) {
		_, inside := others[group[0].wait.io.FD]
		d.oneEnd(group, inside && group[0].wait.io.HasFD)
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
	switch object := n.wait.subject; {
	case n.isInC():
		f.Summary = fmt.Sprintf("%s not returned from the C code of %s.", subject(group, "has", "have"), shortMethod(n.frames[0].Method))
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
