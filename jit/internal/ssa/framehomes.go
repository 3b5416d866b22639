package ssa

// The arguments, and all that is needed after a call, are loaded from the frame. Such a value needs
// no spill slot, and no store to one, as long as nothing writes its place in the frame.

// findFrameHomes marks the values that can stay where they were loaded from.
func (a *allocator) findFrameHomes() {
	if a.f.KeepsStores {
		return // an exit also writes the headers of frames, and this code goes on afterwards
	}
	written := a.frameWrites()
	for _, b := range a.f.Blocks {
		for _, v := range b.Values {
			if v.Op == Load && v.Place == InFrame && v.needsHome() {
				writes := written[v.Aux]
				v.Home.InFrame = writes == nil || !writes.overlaps(a.wholes[v.ID])
			}
		}
	}
}

// frameWrites finds, by offset, the points at which a store or an exit writes to the frame.
func (a *allocator) frameWrites() map[int64]bitSet {
	written := map[int64]bitSet{}
	write := func(offset int64, at point) {
		if written[offset] == nil {
			written[offset] = newBitSet(a.numbering.points)
		}
		written[offset].add(int32(at + 1))
	}
	writeSaves := func(exit *Exit, at point) {
		if exit == nil {
			return
		}
		for _, save := range exit.Saves {
			write(int64(save.Offset), at)
		}
	}
	for _, b := range a.f.Blocks {
		for i, v := range b.Values {
			if v.Op == Store && v.Place == InFrame {
				write(v.Aux, a.numbering.at(b, i))
			}
			writeSaves(v.Exit, a.numbering.at(b, i))
		}
		writeSaves(b.Exit, a.numbering.at(b, len(b.Values)))
	}
	return written
}
