package attach

import (
	"bytes"
	"io"
)

// A heldWrite is output that would have wrecked the screen.
type heldWrite struct {
	to   io.Writer
	data []byte
}

// recentBytes is how much earlier output a new screen's console begins with.
const recentBytes = 8 << 10

// Beside returns a writer to out, for output that comes during the sessions but from elsewhere, such
// as a build's. While the screen is open that shows in its console, and reaches out only afterwards.
func (c *Client) Beside(out io.Writer) io.Writer { return beside{c, out} }

type beside struct {
	client *Client
	out    io.Writer
}

func (b beside) Write(data []byte) (int, error) {
	c := b.client
	c.mu.Lock()
	defer c.mu.Unlock()
	c.recent = append(c.recent, data...)
	if len(c.recent) > recentBytes {
		_, c.recent, _ = bytes.Cut(c.recent[len(c.recent)-recentBytes:], []byte("\n"))
	}
	if c.screen == nil {
		return b.out.Write(data)
	}
	c.screen.send(message{Kind: console, Data: data})
	c.held = append(c.held, heldWrite{b.out, bytes.Clone(data)})
	return len(data), nil
}

// divert sends the output of Beside to a run's screen, until its result is called.
func (c *Client) divert(l *link) (end func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.screen = l
	l.send(message{Kind: console, Data: c.recent})
	return func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		for _, held := range c.held {
			_, _ = held.to.Write(held.data) // If the terminal has gone, so has the reader.
		}
		c.screen, c.held = nil, nil
	}
}
