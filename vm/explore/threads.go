package explore

import "example.com/vmdbg/vm"

// thread is what the explorer keeps of one.
type thread struct {
	*vm.Thread `snapshot:"shallow"`
	priority   float64
	touches    footprint // of its latest operation
	// owesTick says that its instruction is a switch point, whose tick the next turn must cover.
	owesTick bool
	// fresh says that what it is about to do is no repeat, and so is worth some of the delay budget.
	fresh   bool
	wakings int
	// visits is how often it has come to its latest operation.
	visits int32
	// isStarter says that it has started a thread since it last blocked.
	isStarter bool
}

// threadTable is indexed by thread ID. It grows in blocks, so that its entries never move.
type threadTable struct{ blocks [][]thread }

func (table *threadTable) of(t *vm.Thread) *thread {
	const blockSize = 32
	for t.ID/blockSize >= len(table.blocks) {
		table.blocks = append(table.blocks, make([]thread, blockSize))
	}
	entry := &table.blocks[t.ID/blockSize][t.ID%blockSize]
	entry.Thread = t
	return entry
}

// rivals are the ready threads that compete for the next turn, oldest first.
type rivals struct {
	table   *threadTable
	threads []*vm.Thread
}

func (r rivals) all(yield func(*thread) bool) {
	for _, t := range r.threads {
		if !yield(r.table.of(t)) {
			return
		}
	}
}

func (r rivals) oldest() *thread { return r.table.of(r.threads[0]) }

// best is the position and priority of the first rival with the highest priority.
func (r rivals) best() (position int, priority float64) {
	for i, t := range r.threads {
		if own := r.table.of(t).priority; i == 0 || own > priority {
			position, priority = i, own
		}
	}
	return position, priority
}
