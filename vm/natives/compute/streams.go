package compute

import "example.com/vmdbg/vm"

// streams holds the compression streams of one kind. Java knows each by a
// handle, its place plus one, which it takes for an address.
type streams[T any] struct {
	open []*T
	free []int64
}

func addStream[T any](c *vm.Call, stream *T) int64 {
	s := vm.StateOf[streams[T]](c)
	n := len(s.free) - 1
	if n >= 0 {
		handle := s.free[n]
		s.free = s.free[:n]
		s.open[handle-1] = stream
		return handle
	}
	s.open = append(s.open, stream)
	return int64(len(s.open))
}

// streamOf returns the stream whose handle is the call's first parameter.
func streamOf[T any](c *vm.Call) *T { return vm.StateOf[streams[T]](c).open[c.Long(0)-1] }

func endStream[T any](c *vm.Call) error {
	s, handle := vm.StateOf[streams[T]](c), c.Long(0)
	s.open[handle-1] = nil
	s.free = append(s.free, handle)
	return nil
}

// progress packs the outcome of a call as Inflater and Deflater expect it.
func progress(read, written int, finished bool) int64 {
	packed := int64(read) | int64(written)<<31
	if finished {
		packed |= 1 << 62
	}
	return packed
}

// registerDictionary adds both forms of setDictionary for a class.
func registerDictionary(table vm.Natives, class string, set func(c *vm.Call, dictionary []byte) bool) {
	for i, name := range [len(bufferKinds)]string{"setDictionary", "setDictionaryBuffer"} {
		table[class+name] = func(c *vm.Call) error {
			if dictionary, _ := bufferKinds[i].view(c, 1); !set(c, dictionary) {
				return c.Throw("java/lang/IllegalArgumentException", "the stream does not take this dictionary now")
			}
			return nil
		}
	}
}
