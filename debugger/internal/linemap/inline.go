package linemap

// Kotlin marks the extent of an inlined function, and of a lambda that is inlined into it, with a
// variable that is never read. It adds $iv to the name of a function's own variable at each inlining.

import (
	"cmp"
	"slices"
	"strings"

	"example.com/vmdbg/debugger/internal/inspect"
	"example.com/vmdbg/vm/classfile"
)

const (
	functionMarker = "$i$f$"
	lambdaMarker   = "$i$a$-"
	inlinedSuffix  = "$iv"
)

// A Call is a call that the compiler has replaced by the callee's body.
type Call struct {
	Function string // that is called, or to which the lambda was passed
	IsLambda bool
	From     Position
}

// Calls lists the inlined calls that a bytecode lies in, the outermost first.
func Calls(c *classfile.Class, m *classfile.Method, bci int) (calls []Call) {
	if m.Code == nil || c.SourceDebugExtension == "" {
		return nil
	}
	markers := slices.DeleteFunc(m.Code.Variables(), func(v classfile.Variable) bool {
		return !isMarker(v.Name) || bci < v.Start || bci >= v.Start+v.Length
	})
	for i := range markers {
		markers[i].Start = beginning(m.Code, markers[i])
	}
	slices.SortStableFunc(markers, func(a, b classfile.Variable) int { return cmp.Or(a.Start-b.Start, a.Slot-b.Slot) })
	if len(markers) > 0 && markers[0].Name == functionMarker+m.Name { // this is the function itself
		markers = markers[1:]
	}
	lines := Of(c)
	for _, v := range markers {
		name, isLambda := strings.CutPrefix(strings.TrimPrefix(v.Name, functionMarker), lambdaMarker)
		name, _, _ = strings.Cut(name, "-")
		calls = append(calls, Call{inspect.UTF8(name), isLambda, lines.Line(m.Code.LineAt(v.Start - 1))})
	}
	return calls
}

// beginning is where a marker's call begins. A suspension splits the marker's range, and the later parts
// begin on the function's first line, where a coroutine restores its variables.
func beginning(code *classfile.Code, marker classfile.Variable) int {
	lines := code.Lines()
	parts := slices.DeleteFunc(code.Variables(), func(v classfile.Variable) bool {
		return v.Name != marker.Name || v.Slot != marker.Slot || v.Start > marker.Start
	})
	slices.SortFunc(parts, func(a, b classfile.Variable) int { return b.Start - a.Start })
	for _, part := range parts {
		if len(lines) == 0 || code.LineAt(part.Start-1) != lines[0].Line {
			return part.Start
		}
	}
	return parts[len(parts)-1].Start
}

func isMarker(variable string) bool {
	return strings.HasPrefix(variable, functionMarker) || strings.HasPrefix(variable, lambdaMarker)
}

// Depth is how many inline functions deep the source is that was written inside some calls. A lambda
// was written where the function that it is passed to was called.
func Depth(calls []Call) (depth int) {
	calledAt := map[string]int{}
	for _, call := range calls {
		if call.IsLambda {
			depth = calledAt[call.Function]
		} else {
			calledAt[call.Function] = depth
			depth++
		}
	}
	return depth
}

// AsWritten gives the variables at a bytecode the names that they have in its source, and leaves out
// the compiler's own, and the variables of the other inlined functions. Where two have one name, it keeps the inner.
func AsWritten(c *classfile.Class, m *classfile.Method, bci int, variables []classfile.Variable) []classfile.Variable {
	if !IsKotlin(c) {
		return variables
	}
	suffix := strings.Repeat(inlinedSuffix, Depth(Calls(c, m, bci)))
	var written []classfile.Variable
	for _, v := range variables {
		v.Name = strings.TrimSuffix(v.Name, suffix)
		isWorking := isMarker(v.Name) || slices.Contains([]string{"$completion", "$continuation", "$result"}, v.Name)
		if !isWorking && !strings.HasSuffix(v.Name, inlinedSuffix) {
			if strings.Count(v.Name, "$") == 1 { // a lambda has captured it
				v.Name = strings.TrimPrefix(v.Name, "$")
			}
			written = slices.DeleteFunc(written, func(outer classfile.Variable) bool { return outer.Name == v.Name })
			written = append(written, v)
		}
	}
	return written
}

// A Frame is a method, or a function or lambda that was inlined into it, and where that stands.
type Frame struct {
	Name string // "" for the method
	Position
}

// Frames is the stack that a bytecode would have without inlining, the newest frame first.
func Frames(c *classfile.Class, m *classfile.Method, bci int) (frames []Frame) {
	at := At(c, m.Code, bci)
	for _, call := range slices.Backward(Calls(c, m, bci)) {
		name := call.Function
		if call.IsLambda {
			name = "lambda of " + name
		}
		frames = append(frames, Frame{name, at})
		at = call.From
	}
	return append(frames, Frame{Position: at})
}

// OwnLine is a bytecode's line in its class's own file. For code from another, it is the line of the call.
func OwnLine(c *classfile.Class, m *classfile.Method, bci int) int {
	frames := Frames(c, m, bci)
	own := slices.IndexFunc(frames, func(f Frame) bool { return !f.Foreign })
	return frames[max(own, 0)].Line
}
