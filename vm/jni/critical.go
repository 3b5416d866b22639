package jni

// HotSpot gives a critical section the array itself, and libraries rely on that: they write through
// two pointers to it, or release it with JNI_ABORT and expect their writes to stay. So the copy that
// they get here must seem to be the array. It is said to be no copy, a thread's sections on one array
// share it, and at each release whatever differs from the original is written back.

import (
	"bytes"
	"slices"
)

func getArrayCritical(a *activation) (word, error) {
	array := a.array(anyPrimitive)
	defer a.tellIsCopy(false)
	for _, l := range a.env.critical {
		if a.refs.get(l.array) == array {
			l.sections++
			return l.block, nil
		}
	}
	l := &loan{sections: 1}
	block, err := a.lendArray(array, l)
	if err != nil {
		return 0, err
	}
	l.array = a.refs.add(globalRef, array, nil)
	l.original = slices.Clone(l.bytes())
	a.env.critical = append(a.env.critical, l)
	return block, nil
}

func releaseArrayCritical(a *activation) (word, error) {
	array, l := a.array(anyPrimitive), a.loan()
	if !slices.Contains(a.env.critical, l) || a.refs.get(l.array) != array {
		misusef("the elements were not given out for this array by GetPrimitiveArrayCritical")
	}
	copyChanges(a.contents(array), l.bytes(), l.original)
	if a.int(2) == releaseCommit {
		l.committed = true
	} else {
		l.sections--
	}
	if l.sections == 0 {
		a.endCritical(l)
	} else {
		copy(l.original, l.bytes())
	}
	return 0, nil
}

func (a *activation) endCritical(l *loan) {
	a.env.critical = slices.DeleteFunc(a.env.critical, func(other *loan) bool { return other == l })
	a.refs.remove(l.array)
	a.endLoan(l)
}

// endCriticalSections is for those that C has left with JNI_COMMIT alone, which is enough on HotSpot.
func (a *activation) endCriticalSections() {
	for _, l := range slices.Clone(a.env.critical) {
		if l.committed {
			a.endCritical(l)
		}
	}
}

// copyChanges keeps what other threads have written to the rest of the array meanwhile.
func copyChanges(array, changed, original []byte) {
	const chunk = 4096
	for start := 0; start < len(array); start += chunk {
		end := min(start+chunk, len(array))
		switch {
		case bytes.Equal(changed[start:end], original[start:end]):
		case bytes.Equal(array[start:end], original[start:end]):
			copy(array[start:end], changed[start:end])
		default:
			for i := start; i < end; i++ {
				if changed[i] != original[i] {
					array[i] = changed[i]
				}
			}
		}
	}
}
