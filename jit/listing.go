package jit

// What a listing needs to know of optimised code: where each instruction came from, and where in the
// code a frame stands.

import (
	"slices"
	"sort"

	"example.com/vmdbg/jit/amd64"
	"example.com/vmdbg/jit/graph"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/memory"
)

// positionAt is the bytecode that an instruction of optimised code came from, or nil.
func (r *Region) positionAt(address memory.Addr) *graph.Position {
	offset := uint32(address - r.Start)
	if r.optimized == nil || !r.Contains(address) || offset >= r.coldEnd {
		return nil
	}
	origins := r.optimized.origins[amd64.Hot]
	if offset >= r.hotEnd {
		origins, offset = r.optimized.origins[amd64.Cold], offset-r.hotEnd
	}
	if i := sort.Search(len(origins), func(i int) bool { return origins[i].offset > offset }); i > 0 {
		return origins[i-1].position
	}
	return nil
}

// InlinedAt is the call into which the instruction at an address is inlined, or nil. All instructions
// of one inlined call have the same.
func (r *Region) InlinedAt(address memory.Addr) *graph.Position {
	if p := r.positionAt(address); p != nil {
		return p.Caller
	}
	return nil
}

// BestRegionOf is the newest optimised region in use that starts in m, else its one-pass one, or nil.
func (c *Compiler) BestRegionOf(m *vm.Method) *Region {
	for _, r := range slices.Backward(c.OptimizedRegionsWith(m)) {
		if r.Method == m {
			return r
		}
	}
	return c.RegionOf(m)
}

// OptimizedCodeFor finds optimised code in use for the first of some frames, which are given newest
// first: a region that starts in one of them and inlines those before it, the more the better. The
// address is that of the frame's bytecode, or of the next one that has code.
func (c *Compiler) OptimizedCodeFor(frames []vm.Frame) (*Region, memory.Addr) {
	for last := len(frames) - 1; last >= 0; last-- {
		for _, r := range slices.Backward(c.OptimizedRegionsWith(frames[last].Method)) {
			if address := r.codeFor(frames[:last+1]); address != 0 {
				return r, address
			}
		}
	}
	return nil, 0
}

func (r *Region) codeFor(frames []vm.Frame) (address memory.Addr) {
	nearest := len(frames[0].Method.Decoded().Instrs)
	for _, o := range r.optimized.origins[amd64.Hot] {
		for p := o.position; p != nil && o.offset < r.hotEnd; p = p.Caller {
			if p.Method == frames[0].Method && p.Index >= frames[0].Index && p.Index < nearest && isCalledFrom(p, frames[1:]) {
				nearest, address = p.Index, r.Start+memory.Addr(o.offset)
			}
		}
	}
	return address
}

func isCalledFrom(p *graph.Position, callers []vm.Frame) bool {
	for _, f := range callers {
		if p = p.Caller; p == nil || p.Method != f.Method || p.Index != f.Index {
			return false
		}
	}
	return p.Caller == nil
}

// DepthOf is how deeply the innermost frame of a method is inlined at an address.
func (r *Region) DepthOf(address memory.Addr, m *vm.Method) (depth int) {
	p := r.positionAt(address)
	for p.Method != m {
		p = p.Caller
	}
	for ; p.Caller != nil; p = p.Caller {
		depth++
	}
	return depth
}
