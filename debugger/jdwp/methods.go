package jdwp

import (
	"cmp"
	"slices"

	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/classfile"
)

func methodCommands() map[byte]command {
	return map[byte]command{
		1: {run: lineTable},
		2: {run: variableTable(withoutGenerics)},
		3: {run: bytecodes},
		4: {run: isObsolete},
		5: {run: variableTable(withGenerics)},
	}
}

// codeOf reads a method that is not native. Its code is empty if it is abstract.
func (in *reader) codeOf() (*vm.Method, *classfile.Code) {
	m := in.classAndMethod()
	require(!m.Method.Flags.Has(classfile.Native), errNativeMethod)
	return m, cmp.Or(m.Code, &classfile.Code{})
}

func lineTable(_ *client, in *reader, out *writer) {
	m, code := in.codeOf()
	if m.Code == nil {
		out.long(-1)
	} else {
		out.long(0)
	}
	out.long(int64(len(code.Bytes) - 1))
	writeList(out, code.Lines(), func(line classfile.Line) {
		out.long(int64(line.BCI))
		out.int(line.Line)
	})
}

func variableTable(g generics) func(*client, *reader, *writer) {
	return func(_ *client, in *reader, out *writer) {
		m, code := in.codeOf()
		variables := code.Variables()
		// The compiler writes no table for a method without variables, so the class says whether there is any.
		hasTable := func(other *vm.Method) bool { return other.Code != nil && other.Code.Variables() != nil }
		require(variables != nil || slices.ContainsFunc(m.Class.Methods, hasTable), errAbsentInformation)
		argSlots := classfile.ArgSlots(m.Descriptor)
		if !m.IsStatic() {
			argSlots++
		}
		out.int(argSlots)
		writeList(out, variables, func(v classfile.Variable) {
			out.long(int64(v.Start))
			out.name(v.Name)
			out.name(v.Descriptor)
			g.write(out, v.Signature)
			out.int(v.Length)
			out.int(v.Slot)
		})
	}
}

func bytecodes(_ *client, in *reader, out *writer) {
	m := in.classAndMethod()
	if m.Code == nil {
		out.int(0)
		return
	}
	out.string(string(m.Code.Bytes))
}

func isObsolete(_ *client, in *reader, out *writer) {
	in.class()
	out.bool(in.methodOrNil() == nil)
}
