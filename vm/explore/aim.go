package explore

// A hunt learns from its first runs where the program has races, and aims later schedules at them. A run must
// stay a function of its seed alone, so the aim is written into the seed's upper bits.

import (
	"hash/fnv"

	"example.com/vmdbg/vm/bytecode"
)

const (
	aimedBit = 1 << 52
	aimShift = 32
	aimMask  = 1<<20 - 1
	// Elements is the name by which a seed is aimed at array elements.
	Elements = "(element)"
)

// An aim is a hash of the name of a field, or of a class of the JDK's. Zero is none.
type aim uint32

func aimAt(name string) aim {
	hash := fnv.New32a()
	_, _ = hash.Write([]byte(name)) // it cannot fail
	return aim(hash.Sum32()%aimMask + 1)
}

// Aimed returns a seed that switches threads only at the accesses to a field of that name, or inside the JDK's
// class of that name in internal form. It reports false if the seed is too great to leave room for the aim.
func Aimed(seed uint64, name string) (uint64, bool) {
	return aimedBit | uint64(aimAt(name))<<aimShift | seed, seed < 1<<aimShift
}

func aimOf(seed uint64) aim {
	if seed&aimedBit == 0 {
		return 0
	}
	return aim(seed >> aimShift & aimMask)
}

func (a aim) covers(op operation) bool {
	method := op.top.Method
	if method.Class.IsTrusted() {
		return a == aimAt(method.Class.Name) || a == aimAt(method.Class.File.NestHost)
	}
	// A thread must also be able to wait before a lock, to let another get to its access first.
	return op.top.IsPreamble() || method.Decoded().Instrs[op.top.Index].Op == bytecode.Monitorenter || a == aimAt(op.touches().what)
}
