package expr

import (
	"iter"
	"slices"

	"example.com/vmdbg/vm/classfile"
)

// Supertypes yields a class's file and those of all its supertypes, each once, in the order in
// which fields are looked up.
func Supertypes(class string, file func(string) *classfile.Class) iter.Seq[*classfile.Class] {
	return func(yield func(*classfile.Class) bool) {
		var seen []string
		var visit func(string) bool
		visit = func(name string) bool {
			if name == "" || slices.Contains(seen, name) {
				return true
			}
			seen = append(seen, name)
			c := file(name)
			return c == nil || yield(c) && !slices.ContainsFunc(c.Interfaces, func(i string) bool { return !visit(i) }) && visit(c.Super)
		}
		visit(class)
	}
}
