package expr

import (
	"slices"
	"strings"

	"example.com/vmdbg/debugger/expr/internal/syntax"
	"example.com/vmdbg/debugger/internal/inspect"
	"example.com/vmdbg/debugger/internal/spelling"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/classfile"
)

// methodsOf lists a class's methods and those that it inherits, the overriding before the overridden.
// An empty name stands for any.
func methodsOf(c *vm.Class, name string) (methods []*vm.Method) {
	var types []*vm.Class
	for ; c != nil; c = c.Super {
		types = append(types, c)
	}
	for i := 0; i < len(types); i++ {
		for j := range types[i].Methods {
			m := types[i].Methods[j]
			if (m.Name == name || name == "") && !m.Flags.Has(classfile.Bridge) && (i == 0 || m.Name[0] != '<') {
				methods = append(methods, m)
			}
		}
		for _, super := range types[i].Interfaces {
			if !slices.Contains(types, super) {
				types = append(types, super)
			}
		}
	}
	return methods
}

func overloads(c *vm.Class, name string) (found []*vm.Method) {
	for _, m := range methodsOf(c, encode(name)) {
		if !slices.ContainsFunc(found, func(other *vm.Method) bool {
			return classfile.ParamsOf(other.Descriptor) == classfile.ParamsOf(m.Descriptor)
		}) {
			found = append(found, m)
		}
	}
	return found
}

func noMethod(at int, c *vm.Class, name string, args []value) {
	var known, given []string
	for _, m := range overloads(c, name) {
		params, _ := classfile.ParseMethodDescriptor(m.Descriptor)
		known = append(known, spellAll(params))
	}
	if known == nil {
		for _, m := range methodsOf(c, "") {
			known = append(known, inspect.UTF8(m.Name))
		}
		syntax.Fail(at, "%s has no method %s%s", spell(c.Descriptor()), name, spelling.Hint(name, slices.Values(known)))
	}
	for _, arg := range args {
		given = append(given, arg.typ)
	}
	syntax.Fail(at, "%s.%s takes %s, not %s", spell(c.Descriptor()), name, strings.Join(known, " or "), spellAll(given))
}

func spellAll(types []string) string {
	names := make([]string, len(types))
	for i, typ := range types {
		names[i] = spell(typ)
	}
	return "(" + strings.Join(names, ", ") + ")"
}

// paramsFor lists the types that a method takes count arguments as, or returns false.
func paramsFor(m *vm.Method, count int, spread bool) ([]string, bool) {
	params, _ := classfile.ParseMethodDescriptor(m.Descriptor)
	if !spread {
		return params, len(params) == count
	}
	last := len(params) - 1
	if !m.Flags.Has(classfile.Varargs) || last < 0 || count < last || params[last][0] != '[' {
		return nil, false
	}
	return append(params[:last:last], slices.Repeat([]string{params[last][1:]}, count-last)...), true
}

// choose applies JLS 15.12.2 with the declared types, and failing that with the objects' classes.
// spread says that the last arguments go into an array.
func (e *evaluator) choose(at int, classes []*vm.Class, name string, args []value) (m *vm.Method, spread bool) {
	for range 2 {
		for _, c := range classes {
			candidates := overloads(c, name)
			for _, phase := range []struct{ boxing, spread bool }{{false, false}, {true, false}, {true, true}} {
				applicable := slices.DeleteFunc(slices.Clone(candidates), func(m *vm.Method) bool {
					params, ok := paramsFor(m, len(args), phase.spread)
					return !ok || !slices.EqualFunc(args, params, func(v value, to string) bool { return e.fits(v, to, phase.boxing) })
				})
				if len(applicable) > 0 {
					return e.mostSpecific(at, applicable, args, phase.spread), phase.spread
				}
			}
		}
		for i := range args {
			args[i] = e.exact(args[i])
		}
	}
	return nil, false
}

// isAsSpecific applies JLS 15.12.2.5 to two types that both take an argument. Of two interfaces that
// take a lambda, the one whose method has a result wins.
func (e *evaluator) isAsSpecific(a, b string) bool {
	if e.fits(unknown(a), b, false) {
		return true
	}
	x, y := e.abstractMethods(a), e.abstractMethods(b)
	return x != nil && y != nil && !returnsVoid(x[0]) && returnsVoid(y[0]) && !e.fits(unknown(b), a, false)
}

func (e *evaluator) mostSpecific(at int, applicable []*vm.Method, args []value, spread bool) *vm.Method {
	for _, m := range applicable {
		own, _ := paramsFor(m, len(args), spread)
		if !slices.ContainsFunc(applicable, func(other *vm.Method) bool {
			theirs, _ := paramsFor(other, len(args), spread)
			return !slices.EqualFunc(own, theirs, e.isAsSpecific)
		}) {
			return m
		}
	}
	if !slices.ContainsFunc(args, func(v value) bool { return v.typ == anyType }) {
		syntax.Fail(at, "the call is ambiguous between %s and %s; cast an argument", applicable[0].Signature(), applicable[1].Signature())
	}
	return applicable[0]
}
