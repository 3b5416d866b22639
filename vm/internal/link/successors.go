package link

// This file finds which method of a new class file takes the place of which loaded one, and whether
// it does the same.

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"example.com/vmdbg/vm/bytecode"
	"example.com/vmdbg/vm/classfile"
)

type methodName struct{ name, descriptor string }

func nameOf(m *classfile.Method) methodName { return methodName{m.Name, m.Descriptor} }

func methodsByName(file *classfile.Class) map[methodName]*classfile.Method {
	methods := make(map[methodName]*classfile.Method, len(file.Methods))
	for i := range file.Methods {
		methods[nameOf(&file.Methods[i])] = &file.Methods[i]
	}
	return methods
}

func isLambda(name string) bool { return strings.HasPrefix(name, "lambda$") }

// Change works out what an approved revision does to the class as it is now.
func (r *Revision) Change() *Change {
	change := &Change{Revision: r, successors: map[*Method]*classfile.Method{}}
	unmatched := methodsByName(r.file)
	match := func(fits func(old *Method, candidate *classfile.Method) bool) {
		for _, m := range r.Class.Methods {
			for i := 0; i < len(r.file.Methods) && change.successors[m] == nil && isLambda(m.Name); i++ {
				candidate := &r.file.Methods[i]
				if unmatched[nameOf(candidate)] != nil && isSameLambdaType(m.Method, candidate) && fits(m, candidate) {
					change.successors[m] = candidate
					delete(unmatched, nameOf(candidate))
				}
			}
		}
	}
	// javac numbers a class's lambdas anew when one comes or goes, and their objects must not follow the numbers.
	if r.scope == Members {
		match(func(old *Method, candidate *classfile.Method) bool {
			return comparison{old.File, r.file, nil}.same(old.Method, candidate)
		})
		match(func(*Method, *classfile.Method) bool { return true })
	}
	for _, m := range r.Class.Methods {
		if successor := unmatched[nameOf(m.Method)]; successor != nil && change.successors[m] == nil && isCalledAlike(m.Method, successor) {
			change.successors[m] = successor
			delete(unmatched, nameOf(successor))
		}
	}
	for i := range r.file.Methods {
		if m := &r.file.Methods[i]; unmatched[nameOf(m)] != nil {
			change.added = append(change.added, m)
		}
	}
	change.sortMethods()
	return change
}

// isSameLambdaType holds for two lambdas in methods of one name that take and capture the same.
func isSameLambdaType(a, b *classfile.Method) bool {
	unnumbered := func(name string) string { return strings.TrimRight(name, "0123456789") }
	return unnumbered(a.Name) == unnumbered(b.Name) && a.Descriptor == b.Descriptor && a.Flags == b.Flags
}

// isCalledAlike reports whether a call that has been linked to one method is right for the other.
func isCalledAlike(a, b *classfile.Method) bool {
	const dispatch = classfile.Static | classfile.Private | classfile.Final
	return a.Flags&dispatch == b.Flags&dispatch
}

func (change *Change) sortMethods() {
	renamed := map[string]string{}
	for m, successor := range change.successors {
		renamed[m.Name] = successor.Name
	}
	for _, m := range change.Class.Methods {
		switch successor := change.successors[m]; {
		case m.Name == RemovedMethod:
		case successor == nil:
			change.Removed = append(change.Removed, m)
			if isLambda(m.Name) {
				renamed[m.Name] = RemovedMethod
			}
		}
	}
	for _, m := range change.Class.Methods {
		switch successor := change.successors[m]; {
		case successor == nil:
		case (comparison{m.File, change.file, renamed}).same(m.Method, successor):
			change.Kept = append(change.Kept, m)
		default:
			change.Replaced = append(change.Replaced, m)
		}
	}
}

// A comparison compares code from two versions of a class.
type comparison struct {
	old, new *classfile.Class
	// renamed has the new names of the old version's methods.
	renamed map[string]string
}

// same reports whether two methods have the same instructions at the same places, whatever the indexes of their constants.
func (c comparison) same(a, b *classfile.Method) bool {
	if a.Flags != b.Flags || a.Code == nil || b.Code == nil {
		return a.Flags == b.Flags
	}
	if len(a.Code.Bytes) != len(b.Code.Bytes) || a.Code.MaxStack != b.Code.MaxStack || a.Code.MaxLocals != b.Code.MaxLocals {
		return false
	}
	x, xErr := bytecode.Decode(c.old, a)
	y, yErr := bytecode.Decode(c.new, b)
	return xErr == nil && yErr == nil && slices.EqualFunc(x.Instrs, y.Instrs, c.sameInstr) &&
		slices.EqualFunc(x.Handlers, y.Handlers, c.sameHandler) && reflect.DeepEqual(x.Switches, y.Switches)
}

func (c comparison) sameInstr(a, b bytecode.Instr) bool {
	if a.Op.NamesConstant() && b.Op.NamesConstant() {
		if !c.sameConstant(a.Index(), b.Index(), 0) {
			return false
		}
		b.A = a.A
	}
	return a == b
}

func (c comparison) sameHandler(a, b bytecode.Handler) bool {
	sameType := c.sameConstant(a.CatchType, b.CatchType, 0)
	b.CatchType = a.CatchType
	return sameType && a == b
}

func (c comparison) sameConstant(i, j classfile.Index, depth int) bool {
	// Dynamic constants can nest without end. To take two for different is always safe.
	const deepest = 4
	a, b := &c.old.Pool, &c.new.Pool
	if a.Tag(i) != b.Tag(j) || depth > deepest {
		return false
	}
	switch a.Tag(i) {
	case classfile.TagFieldref, classfile.TagMethodref, classfile.TagInterfaceMethodref:
		x, y := a.Member(i), b.Member(j)
		if x.Class == c.old.Name && isLambda(x.Name) {
			x.Name = cmp.Or(c.renamed[x.Name], x.Name)
		}
		return x.Class == y.Class && x.Name == y.Name && x.Descriptor == y.Descriptor
	case classfile.TagMethodHandle:
		xKind, x := a.MethodHandle(i)
		yKind, y := b.MethodHandle(j)
		return xKind == yKind && c.sameConstant(x, y, depth)
	case classfile.TagDynamic, classfile.TagInvokeDynamic:
		xNumber, xName, xDescriptor := a.Dynamic(i)
		yNumber, yName, yDescriptor := b.Dynamic(j)
		x, y := c.old.Bootstraps[xNumber], c.new.Bootstraps[yNumber]
		sameArgument := func(i, j classfile.Index) bool { return c.sameConstant(i, j, depth+1) }
		return xName == yName && xDescriptor == yDescriptor && sameArgument(x.Method, y.Method) && slices.EqualFunc(x.Args, y.Args, sameArgument)
	}
	// Each of these is empty for a constant of another kind.
	return a.Bits(i) == b.Bits(j) && a.String(i) == b.String(j) && a.ClassName(i) == b.ClassName(j) && a.MethodType(i) == b.MethodType(j)
}
