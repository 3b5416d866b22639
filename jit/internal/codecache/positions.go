package codecache

// What a listing needs to know of optimised code: where each instruction came from, and where in the
// code a frame stands.

import (
	"sort"

	"example.com/vmdbg/jit/graph"
	"example.com/vmdbg/jit/internal/amd64"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/memory"
)

// PositionAt is the bytecode that an instruction of optimised code came from, or nil.
func (r *Region) PositionAt(address memory.Addr) *graph.Position {
	offset := uint32(address - r.Start)
	if r.Optimized == nil || !r.Contains(address) || offset >= r.ColdEnd {
		return nil
	}
	origins := r.Optimized.Origins[amd64.Hot]
	if offset >= r.HotEnd {
		origins, offset = r.Optimized.Origins[amd64.Cold], offset-r.HotEnd
	}
	if i := sort.Search(len(origins), func(i int) bool { return origins[i].Offset > offset }); i > 0 {
		return origins[i-1].Position
	}
	return nil
}

// InlinedAt is the call into which the instruction at an address is inlined, or nil. All instructions
// of one inlined call have the same.
func (r *Region) InlinedAt(address memory.Addr) *graph.Position {
	if p := r.PositionAt(address); p != nil {
		return p.Caller
	}
	return nil
}

func (r *Region) CodeFor(frames []vm.Frame) (address memory.Addr) {
	nearest := len(frames[0].Method.Decoded().Instrs)
	for _, o := range r.Optimized.Origins[amd64.Hot] {
		for p := o.Position; p != nil && o.Offset < r.HotEnd; p = p.Caller {
			if p.Method == frames[0].Method && p.Index >= frames[0].Index && p.Index < nearest && isCalledFrom(p, frames[1:]) {
				nearest, address = p.Index, r.Start+memory.Addr(o.Offset)
			}
		}
	}
	return address
}

func isCalledFrom(p *graph.Position, callers []vm.Frame) bool {
	for _, f := range callers {
		p = p.Caller
		if p == nil || p.Method != f.Method || p.Index != f.Index {
			return false
		}
	}
	return p.Caller == nil
}

// DepthOf is how deeply the innermost frame of a method is inlined at an address.
func (r *Region) DepthOf(address memory.Addr, m *vm.Method) (depth int) {
	p := r.PositionAt(address)
	for p.Method != m {
		p = p.Caller
	}
	for ; p.Caller != nil; p = p.Caller {
		depth++
	}
	return depth
}
