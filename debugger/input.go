package debugger

import (
	"bytes"
	"errors"
	"io"
	"sync"
)

// typedInput is a standard input that is fed by calls which never block.
type typedInput struct {
	mu      sync.Mutex
	changed sync.Cond
	waiting bytes.Buffer
	closed  bool
}

func newTypedInput() *typedInput {
	in := new(typedInput)
	in.changed.L = &in.mu
	return in
}

func (in *typedInput) Read(b []byte) (int, error) {
	in.mu.Lock()
	defer in.mu.Unlock()
	for in.waiting.Len() == 0 {
		if in.closed {
			return 0, io.EOF
		}
		in.changed.Wait()
	}
	return in.waiting.Read(b)
}

func (in *typedInput) add(text string, last bool) error {
	if in == nil {
		return errors.New("the program has a standard input of its own")
	}
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.closed {
		return errors.New("the program's standard input is closed")
	}
	in.waiting.WriteString(text)
	in.closed = last
	in.changed.Broadcast()
	return nil
}

// Input adds to the program's standard input. It is safe to call at any time, and does not block.
func (s *Session) Input(text string) error { return s.input.Load().add(text, false) }

// CloseInput ends the program's standard input. It is safe to call at any time.
func (s *Session) CloseInput() error { return s.input.Load().add("", true) }
