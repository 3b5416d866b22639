package trace

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strconv"

	"example.com/vmdbg/debugger/internal/inspect"
	"example.com/vmdbg/debugger/internal/linemap"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/classfile"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/memory"
)

// maxChars is the most characters of a string that a record has.
const maxChars = 200

// A Record is one thing that happened, in two forms: JSON fields, and a line of text. A category
// gives both, and the form that the sink does not read costs nothing. Records are appended to
// buffers that are used again, since a trace has millions.
type Record struct {
	event  string
	thread *thread
	method *method
	depth  int // how far its text is indented
	// fields are those after event, thread and method, each led by a comma.
	fields, text       []byte
	hasFields, hasText bool

	inspector *inspect.Inspector
	scratch   []byte
}

// A spelling is a name from the program, ready for either form.
type spelling struct{ plain, quoted, printable string }

func spell(name string) spelling {
	return spelling{name, string(appendQuoted(nil, name)), string(appendPrintable(nil, name))}
}

func isPlain[T string | []byte](text T) bool {
	for i := range len(text) {
		if c := text[i]; c < ' ' || c > '~' || c == '"' || c == '\\' {
			return false
		}
	}
	return true
}

// appendQuoted appends a JSON string.
func appendQuoted[T string | []byte](to []byte, text T) []byte {
	if isPlain(text) {
		return append(append(append(to, '"'), text...), '"')
	}
	buffer := bytes.NewBuffer(to)
	encoder := json.NewEncoder(buffer)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(string(text)) // a string always can be
	return bytes.TrimSuffix(buffer.Bytes(), []byte("\n"))
}

// appendPrintable appends text with escapes for all that a terminal would act on.
func appendPrintable[T string | []byte](to []byte, text T) []byte {
	if isPlain(text) {
		return append(to, text...)
	}
	quoted := strconv.Quote(string(text))
	return append(to, quoted[1:len(quoted)-1]...)
}

func (r *Record) key(name string) {
	r.fields = append(append(append(r.fields, `,"`...), name...), `":`...)
}

// String adds a field.
func (r *Record) String(name, value string) {
	if r.hasFields {
		r.key(name)
		r.fields = appendQuoted(r.fields, value)
	}
}

// Int adds a field.
func (r *Record) Int(name string, value int) {
	if r.hasFields {
		r.key(name)
		r.fields = strconv.AppendInt(r.fields, int64(value), 10)
	}
}

// Bool adds a field.
func (r *Record) Bool(name string, value bool) {
	if r.hasFields {
		r.key(name)
		r.fields = strconv.AppendBool(r.fields, value)
	}
}

// Object adds a field that names an object, such as Cell#17.
func (r *Record) Object(name string, object heap.Ref) {
	if r.hasFields {
		r.key(name)
		r.scratch = r.inspector.AppendName(r.scratch[:0], object)
		r.fields = appendQuoted(r.fields, r.scratch)
	}
}

// Value adds a field that is a VALUE.
func (r *Record) Value(name string, v inspect.Variable) {
	if r.hasFields {
		r.key(name)
		r.appendValue(v)
	}
}

// Values adds a field that is a list of count VALUEs.
func (r *Record) Values(name string, count int, value func(i int) inspect.Variable) {
	r.list(name, count, func(i int) { r.appendValue(value(i)) })
}

func (r *Record) list(name string, count int, appendItem func(i int)) {
	if !r.hasFields {
		return
	}
	r.key(name)
	r.fields = append(r.fields, '[')
	for i := range count {
		if i > 0 {
			r.fields = append(r.fields, ',')
		}
		appendItem(i)
	}
	r.fields = append(r.fields, ']')
}

func (r *Record) appendValue(v inspect.Variable) {
	r.fields = append(r.fields, `{"type":`...)
	if len(v.Descriptor) == 1 {
		r.fields = appendQuoted(r.fields, classfile.SourceName(v.Descriptor))
	} else {
		r.fields = appendQuoted(r.fields, r.inspector.Type(v))
	}
	if v.Name != "" {
		r.String("name", v.Name)
	}
	var truncated bool
	r.scratch, truncated = r.inspector.AppendText(r.scratch[:0], v, maxChars)
	r.key("value")
	r.fields = appendQuoted(r.fields, r.scratch)
	if truncated {
		r.Bool("truncated", true)
	}
	r.fields = append(r.fields, '}')
}

// Say adds words that are safe to print to the text.
func (r *Record) Say(words ...string) {
	if r.hasText {
		for _, word := range words {
			r.text = append(r.text, word...)
		}
	}
}

// Sayf is Say with a format.
func (r *Record) Sayf(format string, args ...any) {
	if r.hasText {
		r.text = fmt.Appendf(r.text, format, args...)
	}
}

// SayName adds a name that comes from the program to the text.
func (r *Record) SayName(name string) {
	if r.hasText {
		r.text = appendPrintable(r.text, name)
	}
}

// SayObject adds the name of an object to the text.
func (r *Record) SayObject(object heap.Ref) {
	if r.hasText {
		r.scratch = r.inspector.AppendName(r.scratch[:0], object)
		r.text = appendPrintable(r.text, r.scratch)
	}
}

// SayValue adds a value to the text, a string or a character in quotes.
func (r *Record) SayValue(v inspect.Variable) {
	if r.hasText {
		r.text = r.appendShown(r.text, v)
	}
}

func (r *Record) appendShown(to []byte, v inspect.Variable) []byte {
	switch v.Descriptor[0] { // the commonest need neither quotes nor escapes
	case 'I':
		return strconv.AppendInt(to, int64(v.Slot.Int()), 10)
	case 'J':
		return strconv.AppendInt(to, v.Slot.Long(), 10)
	}
	var truncated bool
	r.scratch, truncated = r.inspector.AppendText(r.scratch[:0], v, maxChars)
	switch {
	case v.Descriptor == "C":
		return append(appendPrintable(append(to, '\''), r.scratch), '\'')
	case !r.inspector.IsString(v.Object()):
		return appendPrintable(to, r.scratch)
	}
	to = append(appendPrintable(append(to, '"'), r.scratch), '"')
	if truncated {
		to = append(to, "…"...)
	}
	return to
}

// At adds the place in a frame's method to both forms.
func (r *Record) At(f vm.Frame) {
	r.Int("bci", f.BCI())
	r.Say("  at ", r.method.short.printable)
	r.position("line", "file", positionIn(f.Method, f.BCI()))
}

// positionIn spares a class without a line map the work of naming its file, since it runs for each record.
func positionIn(m *vm.Method, bci int) linemap.Position {
	if m.Code != nil && bci >= 0 && m.File.SourceDebugExtension == "" {
		return linemap.Position{Line: m.Code.LineAt(bci)}
	}
	return linemap.At(m.File, m.Code, bci)
}

// position follows a method's name. It names the file only if that is not the method's own.
func (r *Record) position(lineField, fileField string, at linemap.Position) {
	r.Int(lineField, at.Line)
	if at.Foreign {
		r.String(fileField, at.Name)
		r.Say(", ")
		r.SayName(at.Name)
	}
	if r.hasText && at.Line >= 0 {
		r.Sayf(":%d", at.Line)
	}
}

// An Access is a read or a write: of a register if Reg is set, of memory if Size is, and else of a local variable.
type Access struct {
	Local int
	Reg   string
	Addr  memory.Addr
	Size  int
	Name  string // of the variable, field or element, if that is known
	Value string
	shown string // the value in the text, if that differs
}

// Accesses adds reads and writes to both forms.
func (r *Record) Accesses(reads, writes []Access) {
	r.list("reads", len(reads), func(i int) { r.appendAccess(&reads[i]) })
	r.list("writes", len(writes), func(i int) { r.appendAccess(&writes[i]) })
	if r.hasText {
		for i := range reads {
			r.sayAccess(&reads[i], " = ")
		}
		for i := range writes {
			r.sayAccess(&writes[i], " ← ")
		}
	}
}

func appendAddr(to []byte, a memory.Addr) []byte {
	return strconv.AppendUint(append(to, "0x"...), uint64(a), 16)
}

func (r *Record) appendAccess(a *Access) {
	switch {
	case a.Reg != "":
		r.fields = appendQuoted(append(r.fields, `{"reg":`...), a.Reg)
	case a.Size != 0:
		r.fields = append(appendAddr(append(r.fields, `{"addr":"`...), a.Addr), '"')
		r.Int("size", a.Size)
	default:
		r.fields = strconv.AppendInt(append(r.fields, `{"local":`...), int64(a.Local), 10)
	}
	if a.Name != "" {
		r.String("name", a.Name)
	}
	r.String("value", a.Value)
	r.fields = append(r.fields, '}')
}

func (r *Record) sayAccess(a *Access, verb string) {
	r.Say("  ", a.Reg)
	r.SayName(a.Name)
	switch {
	case a.Size != 0:
		r.text = appendAddr(append(r.text, '{'), a.Addr)
		r.text = append(strconv.AppendInt(append(r.text, ':'), int64(a.Size), 10), '}')
	case a.Reg == "" && a.Name == "":
		r.text = strconv.AppendInt(append(r.text, "local "...), int64(a.Local), 10)
	}
	r.Say(verb, a.shown)
	if a.shown == "" {
		r.SayName(a.Value)
	}
}

// appendJSON appends the record as one JSON object.
func (r *Record) appendJSON(to []byte) []byte {
	to = append(append(append(to, `{"event":"`...), r.event...), '"')
	if r.thread != nil {
		to = append(append(to, `,"thread":`...), r.thread.name.quoted...)
	}
	if r.method != nil {
		to = append(append(to, `,"method":`...), r.method.full.quoted...)
	}
	return append(append(to, r.fields...), '}')
}

// appendIndented appends the record's text. Past a depth the indentation stops and a number says
// how deep it is, so that deep recursion makes no long lines.
func (r *Record) appendIndented(to []byte) []byte {
	const spaces = "                                                                "
	to = append(to, spaces[:min(2*r.depth, len(spaces))]...)
	if 2*r.depth > len(spaces) {
		to = append(strconv.AppendInt(append(to, '('), int64(r.depth+1), 10), ") "...)
	}
	return append(to, r.text...)
}
