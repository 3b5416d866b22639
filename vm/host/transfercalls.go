package host

// The journal holds the bytes that a program reads, but only a checksum of those that it writes.

import (
	"io"

	"golang.org/x/sys/unix"

	"example.com/vmdbg/vm/journal"
)

// eachPart visits the first n bytes of some buffers.
func eachPart(buffers [][]byte, n int, visit func([]byte)) {
	for _, b := range buffers {
		b = b[:min(n, len(b))]
		if len(b) > 0 {
			visit(b)
			n -= len(b)
		}
	}
}

// transfer passes a call that moves bytes, which are coded with part.
func (h *Host) transfer(call call, buffers [][]byte, part func(*journal.Coder, []byte), do func(*direct) (int, error)) (n int, err error) {
	if err := h.pass(call, func(d *direct) (err error) { n, err = do(d); return err }, func(c *journal.Coder) {
		room := 0
		for _, b := range buffers {
			room += len(b)
		}
		n = c.Count(n, room)
		eachPart(buffers, n, func(b []byte) { part(c, b) })
	}); err != nil {
		return 0, err
	}
	return n, nil
}

// took notes that bytes have been read at a descriptor's position.
func (h *Host) took(fd FD, n int) {
	a := h.ledger.find(fd)
	a.position += int64(n)
	if h.logging() && (a.Stream == standardIn || a.Kind == unix.S_IFSOCK || a.Kind == unix.S_IFIFO) {
		h.journal.Effects().Consumed += int64(n)
	}
}

// CopyOutput has what the program writes to its standard streams written to these too. Either may be nil.
func (h *Host) CopyOutput(stdout, stderr io.Writer) { h.copies = [2]io.Writer{stdout, stderr} }

// copyOutput comes after a write that has really happened.
func (h *Host) copyOutput(fd FD, buffers [][]byte, n int) {
	stream := h.ledger.find(fd).Stream
	if stream <= standardIn {
		return
	}
	if out := h.copies[stream-standardIn-1]; out != nil {
		eachPart(buffers, n, func(b []byte) { _, _ = out.Write(b) }) // The program's own write has succeeded.
	}
}

// gave notes that the first n bytes of some buffers have been written.
func (h *Host) gave(fd FD, buffers [][]byte, n int) {
	if !h.logging() || n == 0 {
		return
	}
	a, effects := h.ledger.find(fd), h.journal.Effects()
	switch {
	case a.Stream > standardIn:
		effects.Output += int64(n)
		var text []byte
		if h.journal.Recording() || h.journal.Recorded() {
			eachPart(buffers, n, func(b []byte) { text = append(text, b...) })
		}
		stream := FD(a.Stream - 1)
		if h.journal.Output(int(stream), text) {
			h.direct.show(stream, text)
		}
	case a.Kind == unix.S_IFREG:
		effects.FileBytes += int64(n)
		h.fileChanged(fd)
	case a.Kind == unix.S_IFSOCK || a.Kind == unix.S_IFIFO:
		effects.Sent += int64(n)
	}
}

// show writes the output of a recording, and waits for a slow reader.
func (h *direct) show(stream FD, text []byte) {
	_ = h.apply(stream, func(d *descriptor) error { d.pollFirst = false; return nil })
	for len(text) > 0 {
		n, err := h.Write(stream, text)
		if err != nil {
			return // the recorded write has succeeded, whatever becomes of this one
		}
		text = text[n:]
	}
}

// Read reads into b. It returns 0 at end of file.
func (h *Host) Read(fd FD, b []byte) (int, error) {
	n, err := h.transfer(call{callRead, "Read", looks, fd, ""}, [][]byte{b}, (*journal.Coder).Fill, func(d *direct) (int, error) { return d.Read(fd, b) })
	h.took(fd, n)
	return n, err
}

// ReadVector is Read into several buffers.
func (h *Host) ReadVector(fd FD, buffers [][]byte) (int, error) {
	n, err := h.transfer(call{callRead, "Read", looks, fd, ""}, buffers, (*journal.Coder).Fill, func(d *direct) (int, error) { return d.ReadVector(fd, buffers) })
	h.took(fd, n)
	return n, err
}

// ReadAt reads at an offset, leaving the descriptor's position alone.
func (h *Host) ReadAt(fd FD, b []byte, offset int64) (int, error) {
	return h.transfer(call{callReadAt, "ReadAt", looks, fd, ""}, [][]byte{b}, (*journal.Coder).Fill, func(d *direct) (int, error) { return d.ReadAt(fd, b, offset) })
}

// Receive reads one datagram, or with MSG_OOB urgent data, and says who sent it.
func (h *Host) Receive(fd FD, b []byte, flags int) (n int, sender Address, err error) {
	if err := h.pass(call{callReceive, "Receive", looks, fd, ""},
		func(d *direct) (err error) { n, sender, err = d.Receive(fd, b, flags); return err },
		func(c *journal.Coder) {
			n, sender = c.Count(n, len(b)), codeValue(c, sender)
			c.Fill(b[:n])
		},
	); err != nil {
		return 0, Address{}, err
	}
	h.took(fd, n)
	return n, sender, nil
}

// Write writes as much of b as it can without blocking.
func (h *Host) Write(fd FD, b []byte) (int, error) { return h.WriteVector(fd, [][]byte{b}) }

// WriteVector is Write from several buffers.
func (h *Host) WriteVector(fd FD, buffers [][]byte) (int, error) {
	replayed := h.replaying()
	n, err := h.transfer(call{callWrite, "Write", looks, fd, ""}, buffers, (*journal.Coder).Same, func(d *direct) (int, error) { return d.WriteVector(fd, buffers) })
	h.ledger.find(fd).position += int64(n)
	if !replayed {
		h.copyOutput(fd, buffers, n)
	}
	h.gave(fd, buffers, n)
	return n, err
}

// WriteAt writes at an offset, leaving the descriptor's position alone.
func (h *Host) WriteAt(fd FD, b []byte, offset int64) (int, error) {
	n, err := h.transfer(call{callWriteAt, "WriteAt", acts, fd, ""}, [][]byte{b}, (*journal.Coder).Same, func(d *direct) (int, error) { return d.WriteAt(fd, b, offset) })
	h.gave(fd, [][]byte{b}, n)
	return n, err
}

// Send sends b whole, to the connected peer if to is the zero Address.
func (h *Host) Send(fd FD, b []byte, flags int, to Address) error {
	err := h.pass(call{callSend, "Send", acts, fd, ""}, func(d *direct) error { return d.Send(fd, b, flags, to) }, func(c *journal.Coder) { c.Same(b) })
	if err == nil {
		h.gave(fd, [][]byte{b}, len(b))
	}
	return err
}

// CopyRange has the kernel copy up to count bytes between two regular files.
// A nil offset means the descriptor's own position, which then advances.
func (h *Host) CopyRange(from FD, fromOffset *int64, to FD, toOffset *int64, count int) (int, error) {
	n, err := ask(h, call{callCopyRange, "CopyRange", acts, from, ""}, func(d *direct) (int, error) { return d.CopyRange(from, fromOffset, to, toOffset, count) })
	if fromOffset == nil {
		h.took(from, n)
	}
	if toOffset == nil {
		h.ledger.find(to).position += int64(n)
	}
	h.gave(to, nil, n)
	return n, err
}

// fetch passes a call that fills a buffer or, if that has no room, says how much it would need.
func (h *Host) fetch(call call, b []byte, do func(*direct) (int, error)) (int, error) {
	if len(b) == 0 {
		return ask(h, call, do)
	}
	return h.transfer(call, [][]byte{b}, (*journal.Coder).Fill, do)
}

// GetAttribute reads an extended attribute; with no room in value it returns the size.
func (h *Host) GetAttribute(fd FD, name string, value []byte) (int, error) {
	return h.fetch(call{callGetAttribute, "GetAttribute", looks, fd, name}, value, func(d *direct) (int, error) { return d.GetAttribute(fd, name, value) })
}

// ListAttributes writes the names of the extended attributes, each ended by a zero byte.
func (h *Host) ListAttributes(fd FD, names []byte) (int, error) {
	return h.fetch(call{callListAttributes, "ListAttributes", looks, fd, ""}, names, func(d *direct) (int, error) { return d.ListAttributes(fd, names) })
}

// Option reads an option's value, in the kernel's layout, into value.
func (h *Host) Option(fd FD, option SocketOption, value []byte) error {
	_, err := h.fetch(call{callOption, "Option", looks, fd, ""}, value, func(d *direct) (int, error) { return len(value), d.Option(fd, option, value) })
	return err
}
