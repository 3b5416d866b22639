package interp

import (
	"math"

	"example.com/vmdbg/vm/heap"
)

// Int reads an int, or a narrower type.
func (s Slot) Int() int32 { return int32(s) }

// Long reads a long.
func (s Slot) Long() int64 { return int64(s) }

// Float reads a float.
func (s Slot) Float() float32 { return math.Float32frombits(uint32(s)) }

// Double reads a double.
func (s Slot) Double() float64 { return math.Float64frombits(uint64(s)) }

// Ref reads a reference.
func (s Slot) Ref() heap.Ref { return heap.Ref(s) }

// IntSlot holds an int.
func IntSlot(v int32) Slot { return Slot(uint32(v)) }

// BoolSlot holds a boolean.
func BoolSlot(v bool) Slot {
	if v {
		return 1
	}
	return 0
}

// FloatSlot holds a float.
func FloatSlot(v float32) Slot { return Slot(math.Float32bits(v)) }

// DoubleSlot holds a double.
func DoubleSlot(v float64) Slot { return Slot(math.Float64bits(v)) }

// ToInt converts as d2i does, where Go leaves the result open.
func ToInt(v float64) int32 {
	switch {
	case v >= math.MaxInt32:
		return math.MaxInt32
	case v > math.MinInt32:
		return int32(v)
	case v <= math.MinInt32:
		return math.MinInt32
	}
	return 0
}

// ToLong converts as d2l does.
func ToLong(v float64) int64 {
	switch {
	case v >= math.MaxInt64:
		return math.MaxInt64
	case v > math.MinInt64:
		return int64(v)
	case v <= math.MinInt64:
		return math.MinInt64
	}
	return 0
}

func compare[T int64 | float32 | float64](a, b T, unordered int32) Slot {
	switch {
	case a < b:
		return IntSlot(-1)
	case a > b:
		return 1
	case a == b:
		return 0
	}
	return IntSlot(unordered)
}
