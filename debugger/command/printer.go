package command

import (
	"bytes"
	"encoding/json"
	"io"
	"sync"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// A Printer writes outcomes and the program's output as text or as JSON Lines. Any goroutine may use it.
type Printer struct {
	json           bool
	stdout, stderr io.Writer
	program        [2]io.WriteCloser

	mu      sync.Mutex
	midLine io.Writer // the stream on which the program has left a line open
	err     error
}

// NewPrinter returns a printer. As JSON, everything goes to stdout.
func NewPrinter(stdout, stderr io.Writer, asJSON bool) *Printer {
	p := &Printer{json: asJSON, stdout: stdout, stderr: stderr}
	for i, s := range []stream{{p, "stdout", stdout}, {p, "stderr", stderr}} {
		// The decoder holds back a character that is split between writes.
		p.program[i] = transform.NewWriter(s, unicode.UTF8.NewDecoder())
	}
	return p
}

// ProgramOutput returns the writers for the program's standard output and standard error.
func (p *Printer) ProgramOutput() (stdout, stderr io.Writer) { return p.program[0], p.program[1] }

// Err is the first error in writing, if any.
func (p *Printer) Err() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.err
}

// Close writes what is left of the program's output, and returns Err.
func (p *Printer) Close() error {
	for _, w := range p.program {
		_ = w.Close() // Err has it
	}
	return p.Err()
}

// An event is a result that is not reported as a "result" event.
type event interface{ event() string }

// Print reports an outcome. As text, errors go to stderr.
func (p *Printer) Print(o Outcome) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.print(o)
}

// Progress shows a person a line about a slow command. A script that reads JSON gets none.
func (p *Printer) Progress(text string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.json {
		p.endProgramsLine()
		p.write(p.stderr, []byte(text+"\n"))
	}
}

func (p *Printer) endProgramsLine() {
	if p.midLine != nil {
		p.write(p.midLine, []byte("\n"))
		p.midLine = nil
	}
}

func (p *Printer) print(o Outcome) {
	own, isEvent := o.Result.(event)
	switch {
	case !p.json:
		p.printText(o)
	case o.Err != nil:
		p.emit(header{"error", o.Command}, Done{o.Err.Error()})
	case isEvent:
		p.emit(header{Event: own.event()}, o.Result)
	case o.Result != nil:
		p.emit(header{"result", o.Command}, o.Result)
	}
	for _, next := range o.Then {
		p.print(next)
	}
}

func (p *Printer) printText(o Outcome) {
	text := o.ownText()
	if text == "" {
		return
	}
	p.endProgramsLine()
	if o.Err != nil {
		p.write(p.stderr, []byte(text+"\n"))
	} else {
		p.write(p.stdout, []byte(text+"\n"))
	}
}

type header struct {
	Event   string `json:"event"`
	Command string `json:"command,omitempty"`
}

// emit writes one object with the fields of both head and body.
func (p *Printer) emit(head header, body any) {
	line, _ := marshal(head) // two strings cannot fail
	fields, err := marshal(body)
	if err != nil && p.err == nil {
		p.err = err
	}
	if len(fields) > len("{}") {
		line = append(append(line[:len(line)-1], ','), fields[1:]...)
	}
	p.write(p.stdout, append(line, '\n'))
}

func (p *Printer) write(w io.Writer, data []byte) {
	if p.err == nil {
		_, p.err = w.Write(data)
	}
}

// marshal is json.Marshal, but leaves a name such as <init> readable.
func marshal(v any) ([]byte, error) {
	var b bytes.Buffer
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(v)
	return bytes.TrimSuffix(b.Bytes(), []byte("\n")), err
}

// A stream takes whole characters of the program's output.
type stream struct {
	printer *Printer
	name    string
	to      io.Writer
}

func (s stream) Write(text []byte) (int, error) {
	p := s.printer
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case len(text) == 0:
	case p.json:
		p.emit(header{Event: "output"}, map[string]string{"stream": s.name, "text": string(text)})
	default:
		p.write(s.to, []byte(escapeLines(string(text))))
		p.midLine = nil
		if text[len(text)-1] != '\n' {
			p.midLine = s.to
		}
	}
	return len(text), p.err
}
