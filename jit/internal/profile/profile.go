// Package profile is what one-pass code records about a method as it runs, for the optimiser to read.
//
// It is not offered as API.
package profile

import (
	"math"

	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/memory"
)

// Tally is what one-pass code records at one instruction.
type Tally struct {
	// At a call, these are the OR and the AND of the receivers' classes, equal while there is one.
	Any, All memory.Offset
	// At the head of a loop, and before the first instruction, this counts down.
	Count int32
}

func New(space *memory.Space, m *vm.Method, count int32) memory.Offset {
	length := len(m.Decoded().Instrs) - EntryTally
	record := space.NewRecord(length * TallyBytes)
	tallies := memory.Slice[Tally](space.Addr(record), length)
	for i := range tallies {
		tallies[i] = Tally{All: math.MaxUint32, Count: count}
	}
	return record + TallyBytes
}

const (
	TallyBytes = 12
	TallyAny   = 0
	TallyAll   = 4
	TallyCount = 8
	// EntryTally is the index whose tally counts calls.
	EntryTally = -1
)
