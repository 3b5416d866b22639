// Package linemap finds the source of code that a compiler has copied from other files, as Kotlin's
// does for inline functions. It is not offered as API.
//
// Such code gets line numbers past the end of the class's own file, and the class carries a map (SMAP,
// JSR 45) from those raw lines to the real ones. Java's stack traces show raw lines; users see mapped ones.
package linemap

import (
	"path"
	"strconv"
	"strings"

	"example.com/vmdbg/debugger/internal/inspect"
	"example.com/vmdbg/vm/classfile"
)

// A File is a source file.
type File struct {
	Name string // such as Scales.kt, in UTF-8
	// Class is the internal name of a class that the file declares, which tells its package.
	Class string
	// Foreign says that it is not the file of the class whose map names it.
	Foreign bool
}

// Path is the name with the folders of its package.
func (f File) Path() string {
	if f.Name == "" {
		return ""
	}
	return path.Join(path.Dir(inspect.UTF8(f.Class)), f.Name)
}

// A Position is a line of a source file. The line is -1 if it is unknown.
type Position struct {
	File
	Line int
}

// A Map is the default stratum of a class's SMAP. For a class that has none, it changes nothing.
type Map struct {
	class *classfile.Class
	files map[int]File
	spans []span
}

// A span is a LineInfo of JSR 45: count lines of a file, each of which takes stride raw lines.
type span struct{ line, file, count, raw, stride int }

// Of reads a class's map. It passes over what is malformed, since nothing checks the attribute.
func Of(c *classfile.Class) Map {
	m := Map{class: c}
	if !strings.HasPrefix(c.SourceDebugExtension, "SMAP") {
		return m
	}
	const headerLines = 3 // the last names the default stratum
	lines := strings.FieldsFunc(c.SourceDebugExtension, func(r rune) bool { return r == '\n' || r == '\r' })
	m.files = map[int]File{}
	inStratum := false
	section := ""
	file := 0
	for i := headerLines; i < len(lines); i++ {
		line := lines[i]
		switch {
		case strings.HasPrefix(line, "*S "):
			inStratum = line[len("*S "):] == lines[headerLines-1]
		case line[0] == '*':
			section = line
		case inStratum && section == "*F":
			class := c.Name
			if line[0] == '+' && i+1 < len(lines) {
				i++
				class = lines[i]
			}
			m.addFile(strings.TrimLeft(line, "+ "), class)
		case inStratum && section == "*L":
			s := readSpan(line, file)
			file = s.file
			m.spans = append(m.spans, s)
		}
	}
	return m
}

func (m *Map) addFile(line, class string) {
	id, name, _ := strings.Cut(line, " ")
	foreign := name != m.class.SourceFile || path.Dir(class) != path.Dir(m.class.Name)
	m.files[number(id, 0)] = File{inspect.UTF8(name), strings.Clone(class), foreign}
}

// readSpan reads "line#file,count:raw,stride". A span that names no file has that of the one before.
func readSpan(text string, file int) span {
	input, output, _ := strings.Cut(text, ":")
	start, count, _ := strings.Cut(input, ",")
	line, id, _ := strings.Cut(start, "#")
	raw, stride, _ := strings.Cut(output, ",")
	return span{number(line, -1), number(id, file), number(count, 1), number(raw, 0), number(stride, 1)}
}

func number(text string, otherwise int) int {
	n, err := strconv.ParseUint(strings.TrimSpace(text), 10, 16)
	if err != nil {
		return otherwise
	}
	return int(n)
}

// Own is the class's own file.
func (m Map) Own() File { return File{Name: inspect.UTF8(m.class.SourceFile), Class: m.class.Name} }

// ForeignFile finds another file with a name from which the class has code.
func (m Map) ForeignFile(name string) (File, bool) {
	for _, s := range m.spans {
		f := m.files[s.file]
		if f.Foreign && f.Name == name {
			return f, true
		}
	}
	return File{}, false
}

// Line maps a raw line.
func (m Map) Line(raw int) Position {
	for _, s := range m.spans {
		file, known := m.files[s.file]
		if known && raw >= s.raw && raw < s.raw+s.count*s.stride {
			return Position{file, s.line + (raw-s.raw)/s.stride}
		}
	}
	return Position{m.Own(), raw}
}

// At is the position of a bytecode in a method of a class. The code is nil for a native method.
func At(c *classfile.Class, code *classfile.Code, bci int) Position {
	if code == nil || bci < 0 {
		return Of(c).Line(-1)
	}
	raw := code.LineAt(bci)
	if raw < 0 && IsKotlin(c) { // the checks of a function's arguments come before its first line
		lines := code.Lines()
		if len(lines) > 0 {
			raw = lines[0].Line
		}
	}
	return Of(c).Line(raw)
}

// IsKotlin reports whether a class was written in Kotlin.
func IsKotlin(c *classfile.Class) bool {
	return strings.HasSuffix(c.SourceFile, ".kt")
}
