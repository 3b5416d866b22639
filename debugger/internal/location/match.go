package location

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"example.com/vmdbg/debugger/internal/inspect"
	"example.com/vmdbg/debugger/internal/linemap"
	"example.com/vmdbg/vm/bytecode"
	"example.com/vmdbg/vm/classfile"
)

// A Fit says how well a class's name fits a location. Where several classes fit, the best are meant.
type Fit int

// The fits, from worst.
const (
	None      Fit = iota
	Tail          // the name without the outer class, or with a part of the package
	Unpackage     // the name without the package
	Whole
)

// Fit compares an internal class name with the location. A line may also be in a nested class.
// For a location with a file, it is a guess from the name: Holds decides.
func (l *Location) Fit(class string) Fit {
	if l.File != "" {
		outer, _, _ := strings.Cut(path.Base(class), "$")
		if strings.TrimSuffix(outer, "Kt") == l.Stem() {
			return l.folderFit(class)
		}
		return None
	}
	fit := l.nameFit(class)
	for l.Line > 0 {
		dollar := strings.LastIndexByte(class, '$')
		if dollar <= 0 {
			break
		}
		class = class[:dollar]
		fit = max(fit, l.nameFit(class))
	}
	return fit
}

// Holds is Fit for a class whose file is at hand.
func (l *Location) Holds(c *classfile.Class) Fit {
	switch {
	case l.File == "":
		return l.Fit(c.Name)
	case c.SourceFile == path.Base(l.File):
		return l.folderFit(c.Name)
	case c.SourceFile == "":
		return l.Fit(c.Name)
	}
	if inlined, ok := linemap.Of(c).ForeignFile(inspect.UTF8(path.Base(l.File))); ok {
		return l.folderFit(inlined.Class)
	}
	return None
}

// IsIn reports whether the location's line is meant to be in one of the files of a class that it holds.
func (l *Location) IsIn(c *classfile.Class, file linemap.File) bool {
	if l.File == "" || c.SourceFile == "" || c.SourceFile == path.Base(l.File) {
		return !file.Foreign
	}
	return file.Name == inspect.UTF8(path.Base(l.File))
}

// linesIn lists the entries of a method's line table that are of the location's file, with their real lines.
func (l *Location) linesIn(c *classfile.Class, m *classfile.Method) (entries []classfile.Line) {
	if m.Code == nil {
		return nil
	}
	lines := linemap.Of(c)
	for _, entry := range m.Code.Lines() {
		at := lines.Line(entry.Line)
		if l.IsIn(c, at.File) {
			entries = append(entries, classfile.Line{BCI: entry.BCI, Line: at.Line})
		}
	}
	return entries
}

// lineStarts lists the entries for the location's line.
func (l *Location) lineStarts(c *classfile.Class, m *classfile.Method) []classfile.Line {
	return slices.DeleteFunc(l.linesIn(c, m), func(entry classfile.Line) bool { return entry.Line != l.Line })
}

// Stem is the last part of the class's name, or the file's name without folder and extension.
func (l *Location) Stem() string {
	if l.File != "" {
		return strings.TrimSuffix(path.Base(l.File), path.Ext(l.File))
	}
	return l.dotted[strings.LastIndexByte(l.dotted, '.')+1:]
}

// folderFit compares a file's folders with a class's package: one must be the end of the other.
func (l *Location) folderFit(class string) Fit {
	folder, pkg := "/"+path.Dir(l.File), "/"+path.Dir(class)
	switch {
	case strings.HasSuffix(folder, pkg):
		return Whole
	case folder == "/." || pkg == "/." || strings.HasSuffix(pkg, folder):
		return Unpackage
	}
	return None
}

func (l *Location) nameFit(class string) Fit {
	if tail := l.dotted[strings.LastIndexAny(l.dotted, ".*?")+1:]; !strings.HasSuffix(class, tail) {
		return None // spares nearly every class the work below
	}
	name := separators.Replace(class)
	switch {
	case glob(l.dotted, name):
		return Whole
	case glob(l.dotted, name[strings.LastIndexByte(class, '/')+1:]):
		return Unpackage
	case glob("*."+l.dotted, name):
		return Tail
	}
	return None
}

// glob matches name against a pattern in which * is any run of characters and ? is any one.
func glob(pattern, name string) bool {
	matched, err := path.Match(pattern, name)
	return matched && err == nil
}

// IsGlob reports whether the location has wildcards.
func (l *Location) IsGlob() bool { return strings.ContainsAny(l.Class+l.Method, "*?") }

// Names reports whether the location names a method of a class that fits. A line names the
// methods that have code on it.
func (l *Location) Names(c *classfile.Class, m *classfile.Method) bool {
	switch {
	case l.descriptor != "":
		return m.Descriptor == l.descriptor && l.namesMethod(c, m)
	case m.Flags.Has(classfile.Bridge): // it only passes the call on
		return false
	case l.Line > 0:
		return len(l.lineStarts(c, m)) > 0 && l.picks(c, m)
	}
	return l.namesMethod(c, m) && l.takesParams(m)
}

func (l *Location) namesMethod(c *classfile.Class, m *classfile.Method) bool {
	if m.Name == "<init>" && (l.Method == "new" || l.Method == c.Name[strings.LastIndexAny(c.Name, "/$")+1:]) {
		return true
	}
	return glob(l.Method, m.Name)
}

func (l *Location) takesParams(m *classfile.Method) bool {
	if l.params == nil {
		return true
	}
	params, _ := classfile.ParseMethodDescriptor(m.Descriptor)
	return slices.EqualFunc(params, l.params, func(descriptor, typed string) bool {
		return strings.HasSuffix("."+separators.Replace(classfile.SourceName(descriptor)), "."+typed)
	})
}

// BCIs returns the bytecodes that the location stands for in a method that it names and that has
// code. A line has one for each copy of its statements, as in a finally block or a loop's head, but
// none where a statement that is under way comes back to it.
func (l *Location) BCIs(c *classfile.Class, m *classfile.Method) []int {
	code, err := bytecode.Decode(c, m)
	if err != nil {
		return nil
	}
	starts := map[int]bool{l.BCI: true}
	if l.BCI == Entry {
		starts = map[int]bool{m.Code.FirstLineBCI(): true}
	}
	if l.Line > 0 {
		clear(starts)
		for _, entry := range l.lineStarts(c, m) {
			starts[entry.BCI] = true
		}
	}
	var bcis []int
	inlinings := inlinings{}
	for i, in := range code.Instrs {
		if !starts[int(in.BCI)] || slices.Contains(bcis, int(in.BCI)) {
			continue
		}
		catches := slices.ContainsFunc(code.Handlers, func(h bytecode.Handler) bool { return h.Target == i })
		resumesReturn := i+1 < len(code.Instrs) && code.Instrs[i+1].Op.IsReturn() // after a finally block
		isFirst, follows := inlinings.arrive(c, m, code.Instrs, i)
		if follows {
			continue
		}
		if isFirst || in.Depth == 0 && !resumesReturn || catches {
			if in.Op == bytecode.Pop && linemap.IsKotlin(c) && i+1 < len(code.Instrs) {
				in = code.Instrs[i+1] // The line begins by dropping what a suspending call has returned, which a jump may pass.
			}
			bcis = append(bcis, int(in.BCI))
		}
	}
	return bcis
}

// inlinings are the copies of a line that have been met: one for each call of its function that Kotlin
// has inlined, and one for each inlined lambda on it. Java has only one.
type inlinings map[string]bool

// arrive reports whether an instruction is the first of its copy, or else follows an inlined call on the line.
func (met inlinings) arrive(c *classfile.Class, m *classfile.Method, instrs []bytecode.Instr, i int) (isFirst, follows bool) {
	calls := linemap.Calls(c, m, int(instrs[i].BCI))
	key := fmt.Sprint(calls)
	if calls != nil {
		key += fmt.Sprint(m.Code.LineAt(int(instrs[i].BCI)))
	}
	isFirst = !met[key]
	met[key] = true
	return isFirst, !isFirst && len(linemap.Calls(c, m, int(instrs[i-1].BCI))) > len(calls)
}
