package bytecode

// maxHandlerPairs bounds instructions times handlers, which every analysis has to visit.
const maxHandlerPairs = 1 << 28

// measureDepths sets the Depth of every reachable instruction.
func (d *decoder) measureDepths() (err error) {
	if len(d.Instrs)*len(d.Handlers) > maxHandlerPairs {
		return d.failf(0, "%d exception handlers are too many for %d instructions (the limit on their product is %d)",
			len(d.Handlers), len(d.Instrs), maxHandlerPairs)
	}
	pending := make([]int, 0, 32)
	// arrive records a depth and reports whether the instruction was unvisited.
	arrive := func(index int, depth int32) bool {
		in := &d.Instrs[index]
		switch {
		case int(depth) > d.MaxStack:
			err = d.failf(in.BCI, "operand stack overflow: %d slots but max_stack is %d", depth, d.MaxStack)
		case in.Depth < 0:
			in.Depth = depth
			return true
		case in.Depth != depth:
			err = d.failf(in.BCI, "the operand stack has %d slots on one path and %d on another", in.Depth, depth)
		}
		return false
	}
	enqueue := func(index int, depth int32) {
		if arrive(index, depth) {
			pending = append(pending, index)
		}
	}
	enqueue(0, 0)
	for len(pending) > 0 && err == nil {
		start := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		last := start
		for ; ; last++ {
			in := d.Instrs[last]
			pops, pushes := StackEffect(&d.class.Pool, in)
			if pops > int(in.Depth) {
				return d.failf(in.BCI, "operand stack underflow: %v needs %d slots but there are %d", in.Op, pops, in.Depth)
			}
			depth := in.Depth + int32(pushes-pops)
			d.Jumps(in, func(target int) { enqueue(target, depth) })
			if in.Op.FallsThrough() && last+1 == len(d.Instrs) {
				return fault(d.class, d.method, int(in.BCI), errFallsOff)
			}
			if !in.Op.FallsThrough() || !arrive(last+1, depth) {
				break
			}
		}
		for _, h := range d.Handlers {
			if h.Start <= last && start < h.End {
				enqueue(h.Target, 1)
			}
		}
	}
	return err
}
