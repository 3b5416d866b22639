package attach

import (
	"encoding/json"
	"net"
	"sync"

	"github.com/muesli/termenv"

	"example.com/vmdbg/ui/prompt"
)

// protocolVersion changes with the meaning of any message, since a run may be older than its client.
const protocolVersion = 1

// A Form is one of the debugger's front ends.
type Form int

// The forms. Unattended has nobody at the keys.
const (
	Unattended Form = iota
	Prompt
	Screen
)

// Options say how the debugger opens. Paths must be absolute.
type Options struct {
	Form       Form
	JSON       bool
	Commands   []string // to run at the first stop
	Batch      bool     // no commands follow those
	SourcePath []string
	Encoding   string
	History    int64 // as debugger.Options.HistoryBudget
	Hint       string
}

// An opening is what a run must know of its client.
type opening struct {
	Options
	Version     int
	Folder      string
	HistoryFile string
	Colors      termenv.Profile
}

// A kind says what a message is, and so which of its fields count.
type kind string

// From a run. It begins with a greeting, and ends with a farewell.
const (
	greeting kind = "greeting" // Run
	toStdout kind = "stdout"   // Data
	toStderr kind = "stderr"   // Data
	answer   kind = "answer"   // Reply, or Lines for complete
	farewell kind = "farewell" // Killed, and in Text any error
)

// From a client. It begins with open. It ends with leave, or by closing the connection.
const (
	open  kind = "open" // Opening
	leave kind = "leave"
	// Each of these four has an answer.
	start     kind = "start"
	execute   kind = "execute"  // Text
	interact  kind = "interact" // Text
	complete  kind = "complete" // Text
	interrupt kind = "interrupt"
	// These are for the screen.
	keys    kind = "keys"    // Data
	resize  kind = "resize"  // Width and Height
	console kind = "console" // Data
)

// From a build, to a run that has just connected.
const plan kind = "plan" // in Text, the file to record in, if any

// A message is one line of JSON.
type message struct {
	Kind          kind
	Text          string       `json:",omitzero"`
	Data          []byte       `json:",omitzero"`
	Lines         []string     `json:",omitzero"`
	Width, Height int          `json:",omitzero"`
	Killed        bool         `json:",omitzero"`
	Reply         prompt.Reply `json:",omitzero"`
	Run           Run          `json:",omitzero"`
	Opening       opening      `json:",omitzero"`
}

// A link is a connection that carries messages. Any goroutine may send, and one may receive.
type link struct {
	conn    *net.UnixConn
	peer    int // the other end's PID
	decoder *json.Decoder

	mu      sync.Mutex
	encoder *json.Encoder
}

func newLink(conn *net.UnixConn, peer int) *link {
	return &link{conn: conn, peer: peer, decoder: json.NewDecoder(conn), encoder: json.NewEncoder(conn)}
}

// send has no result. If the other end has gone, the one who receives learns of it.
func (l *link) send(m message) {
	l.mu.Lock()
	defer l.mu.Unlock()
	_ = l.encoder.Encode(m)
}

func (l *link) receive() (m message, err error) {
	err = l.decoder.Decode(&m)
	return m, err
}

func (l *link) close() { _ = l.conn.Close() } // Nothing is buffered.

// A stream sends what is written to it as messages of one kind.
type stream struct {
	link *link
	kind kind
}

func (s stream) Write(data []byte) (int, error) {
	s.link.send(message{Kind: s.kind, Data: data})
	return len(data), nil
}
