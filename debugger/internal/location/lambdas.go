package location

import (
	"slices"
	"strings"

	"example.com/vmdbg/vm/bytecode"
	"example.com/vmdbg/vm/classfile"
)

// FunctionMadeBy is the method behind the lambda or method reference that an instruction makes, if it makes one.
func FunctionMadeBy(c *classfile.Class, in bytecode.Instr) (body classfile.MemberRef, ok bool) {
	if in.Op != bytecode.Invokedynamic {
		return body, false
	}
	i, _, _ := c.Pool.Dynamic(in.Index())
	if i >= len(c.Bootstraps) || len(c.Bootstraps[i].Args) < 2 {
		return body, false
	}
	_, factory := c.Pool.MethodHandle(c.Bootstraps[i].Method)
	_, member := c.Pool.MethodHandle(c.Bootstraps[i].Args[1])
	return c.Pool.Member(member), c.Pool.Member(factory).Class == "java/lang/invoke/LambdaMetafactory"
}

// IsLambda reports whether a method's name is one that a compiler gives to a lambda's body.
func IsLambda(name string) bool {
	return strings.Contains(name, "lambda$") || strings.Contains(name, "$anonfun$")
}

// lambdasOf lists a class's lambdas in the order of the source, which their numbers do not follow where they nest.
func lambdasOf(c *classfile.Class) (lambdas []*classfile.Method) {
	var visit func(m *classfile.Method)
	visit = func(m *classfile.Method) {
		if m.Code == nil {
			return
		}
		code, err := bytecode.Decode(c, m)
		if err != nil {
			return
		}
		for _, in := range code.Instrs {
			body, ok := FunctionMadeBy(c, in)
			i := slices.IndexFunc(c.Methods, func(m classfile.Method) bool { return ok && m.Name == body.Name && m.Descriptor == body.Descriptor })
			if i >= 0 && IsLambda(body.Name) && !slices.Contains(lambdas, &c.Methods[i]) {
				lambdas = append(lambdas, &c.Methods[i])
				visit(&c.Methods[i])
			}
		}
	}
	for i := range c.Methods {
		if !IsLambda(c.Methods[i].Name) {
			visit(&c.Methods[i])
		}
	}
	return lambdas
}

// lambdasOnLine lists the lambdas that have code on the location's line.
func (l *Location) lambdasOnLine(c *classfile.Class) []*classfile.Method {
	return slices.DeleteFunc(lambdasOf(c), func(m *classfile.Method) bool { return len(l.lineStarts(c, m)) == 0 })
}

// picks reports whether a method with code on the line is the one that the location's # chooses.
func (l *Location) picks(c *classfile.Class, m *classfile.Method) bool {
	switch l.Lambda {
	case AnyLambda:
		return true
	case 0:
		return !IsLambda(m.Name)
	}
	lambdas := l.lambdasOnLine(c)
	return l.Lambda <= len(lambdas) && lambdas[l.Lambda-1].Name == m.Name && lambdas[l.Lambda-1].Descriptor == m.Descriptor
}
