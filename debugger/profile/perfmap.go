package profile

import (
	"fmt"
	"io"
	"time"

	"example.com/vmdbg/debugger"
	"example.com/vmdbg/debugger/internal/inspect"
	"example.com/vmdbg/jit"
	"example.com/vmdbg/vm/memory"
)

// A perfMap names compiled code for Linux perf. Addresses are never used twice, so it only grows.
// A nil one does nothing.
type perfMap struct {
	out      io.Writer
	compiler *jit.Compiler
	written  memory.Addr // the start of the latest region in the map
	waited   time.Duration
	err      error
}

// tick keeps the map fresh for `perf top`, and for a process that is killed.
func (p *perfMap) tick(elapsed time.Duration) {
	const patience = 250 * time.Millisecond
	if p == nil {
		return
	}
	p.waited += elapsed
	if p.waited >= patience {
		p.waited, p.err = 0, p.flush()
	}
}

func (p *perfMap) flush() error {
	if p == nil {
		return nil
	}
	if p.err != nil {
		return p.err
	}
	var lines []byte
	for _, r := range p.compiler.Regions() {
		if r.Start <= p.written {
			continue
		}
		lines = fmt.Appendf(lines, "%x %x %s\n", uint64(r.Start), r.Size, debugger.Escape(inspect.UTF8(r.Method.String())))
		p.written = r.Start
	}
	_, err := p.out.Write(lines)
	return err
}
