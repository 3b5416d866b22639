package hunt

import (
	"fmt"
	"sync"
)

// keptOutput is how many bytes of a run's output are kept, from its end.
const keptOutput = 1 << 20

// A Chunk is a piece of the program's output.
type Chunk struct {
	Stderr bool
	Data   []byte
}

// output collects both streams of a run in their order.
type output struct {
	mutex         sync.Mutex // a child process writes from another goroutine
	chunks        []Chunk
	size, dropped int
}

type stream struct {
	*output
	stderr bool
}

func (s stream) Write(data []byte) (int, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if n := len(s.chunks); n == 0 || s.chunks[n-1].Stderr != s.stderr || len(s.chunks[n-1].Data) > keptOutput/16 {
		s.chunks = append(s.chunks, Chunk{Stderr: s.stderr})
	}
	last := &s.chunks[len(s.chunks)-1]
	last.Data = append(last.Data, data...)
	for s.size += len(data); s.size > keptOutput && len(s.chunks) > 1; s.chunks = s.chunks[1:] {
		s.size -= len(s.chunks[0].Data)
		s.dropped += len(s.chunks[0].Data)
	}
	return len(data), nil
}

// take returns what has been written, and starts again.
func (o *output) take() []Chunk {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	chunks := o.chunks
	if o.dropped > 0 {
		chunks = append([]Chunk{{true, fmt.Appendf(nil, "vmdbg: the first %d bytes of the output are left out\n", o.dropped)}}, chunks...)
	}
	o.chunks = nil
	o.size = 0
	o.dropped = 0
	return chunks
}
