package deflate

// Level 0 only stores. Blocks go straight from the input to the output while both are large enough,
// and otherwise gather in the window, so their lengths depend on the caller's buffers.

const (
	maxStored = 1<<16 - 1
	// maxGathered bounds a block that waits for room in the output, with its header.
	maxGathered = 1 << 16
)

// store is compress for level 0.
func (z *Deflater) store(flush Flush) bool {
	w, given := &z.window, z.in
	for z.phase == inBlocks && z.storeDirectly(flush) {
	}
	w.remember(given[:len(given)-len(z.in)])
	if z.phase == afterLastBlock {
		return true
	}
	if flush != NoFlush && flush != Finish && len(z.in) == 0 && w.blockStart == w.at {
		return true
	}
	if len(z.in) > w.room() && w.blockStart >= windowSize {
		w.slide()
	}
	n := min(len(z.in), w.room())
	w.appendUnlinked(z.in[:n])
	z.consume(n)
	z.storeGathered(flush)
	return false
}

// storeDirectly writes one block to the output, and reports false if none is due or fits.
func (z *Deflater) storeDirectly(flush Flush) bool {
	w := &z.window
	gathered := w.text[w.blockStart:]
	available := len(gathered) + len(z.in)
	length := min(maxStored, available, len(z.out)-z.bits.storedHeaderSize())
	flushing := length == available && (flush == Finish || flush != NoFlush && length > 0)
	if length < windowSize && !flushing {
		return false
	}
	last := flush == Finish && length == available
	z.bits.storedHeader(length, last)
	z.handOut()
	fromWindow := copy(z.out[:length], gathered)
	w.blockStart += fromWindow
	z.consume(copy(z.out[fromWindow:length], z.in))
	z.out = z.out[length:]
	if last {
		z.phase = afterLastBlock
	}
	return true
}

// storeGathered makes a block of the window's bytes, if they are many or must be flushed.
func (z *Deflater) storeGathered(flush Flush) {
	w := &z.window
	gathered := w.text[w.blockStart:]
	length := min(len(gathered), maxGathered-z.bits.storedHeaderSize())
	isAll := len(z.in) == 0 && length == len(gathered)
	flushing := isAll && (flush == Finish || flush != NoFlush && length > 0)
	if length < windowSize && !flushing {
		return
	}
	last := flush == Finish && isAll
	z.bits.storedBlock(gathered[:length], last)
	w.blockStart += length
	if last {
		z.phase = afterLastBlock
	}
	z.handOut()
}

// remember keeps text that went straight to the output, for the matches of a later level.
func (w *window) remember(text []byte) {
	switch {
	case len(text) == 0:
		return
	case len(text) >= windowSize:
		w.reset()
		text = text[len(text)-windowSize:]
	case len(text) >= w.room():
		w.slide()
	}
	w.appendUnlinked(text)
	w.blockStart = w.at
}

func (w *window) appendUnlinked(text []byte) {
	w.text = append(w.text, text...)
	w.at = len(w.text)
	w.unlinked = min(w.unlinked+len(text), windowSize)
}
