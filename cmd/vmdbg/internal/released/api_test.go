//go:build long

package released

import (
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"reflect"
	"strings"
	"testing"

	"example.com/vmdbg/vm/javatest"
)

const module = "example.com/vmdbg/"

func TestLongTheGoAPIRemains(t *testing.T) {
	eachRelease(t, func(t *testing.T, r release) {
		apiIn(t, javatest.Root(t)).keeps(t, apiIn(t, r.source), 300)
	})
}

// An api lists all that another Go program can reach from package debugger. A type goes by the name
// that debugger gives it, and else by its bare name, so it may move behind an alias.
type api struct {
	offer
	names     map[*types.TypeName]string
	described map[*types.TypeName]bool
}

func apiIn(t *testing.T, root string) offer {
	scope := importDebugger(t, root).Scope()
	a := api{offer{}, map[*types.TypeName]string{}, map[*types.TypeName]bool{}}
	var exported []types.Object
	for _, name := range scope.Names() {
		if token.IsExported(name) {
			exported = append(exported, scope.Lookup(name))
		}
	}
	for _, object := range exported {
		named, isNamed := types.Unalias(object.Type()).(*types.Named)
		if _, ok := object.(*types.TypeName); ok && isNamed {
			a.names[named.Obj()] = object.Name()
		}
	}
	for _, object := range exported {
		switch object := object.(type) {
		case *types.Const:
			a.add("const %s %s = %s", object.Name(), a.spell(object.Type()), object.Val())
		case *types.TypeName:
			a.add("type %s = %s", object.Name(), a.spell(object.Type()))
		default:
			a.add("%s %s", object.Name(), a.spell(object.Type()))
		}
	}
	return a.offer
}

func importDebugger(t *testing.T, root string) *types.Package {
	listing := javatest.RunIn(t, root, "go", "list", "-export", "-f", "{{.Export}}", "./debugger")
	if listing.ExitCode != 0 {
		t.Fatal(listing.Stderr)
	}
	open := func(string) (io.ReadCloser, error) { return os.Open(strings.TrimSpace(listing.Stdout)) }
	pkg, err := importer.ForCompiler(token.NewFileSet(), "gc", open).Import(module + "debugger")
	if err != nil {
		t.Fatal(err)
	}
	return pkg
}

func (a api) add(format string, args ...any) { a.offer[fmt.Sprintf(format, args...)] = true }

// spell names a type, and describes each of the project's types that it mentions.
func (a api) spell(typ types.Type) string {
	switch typ := types.Unalias(typ).(type) {
	case *types.Named:
		return a.spellNamed(typ)
	case *types.Pointer:
		return "*" + a.spell(typ.Elem())
	case *types.Slice:
		return "[]" + a.spell(typ.Elem())
	case *types.Array:
		return fmt.Sprintf("[%d]%s", typ.Len(), a.spell(typ.Elem()))
	case *types.Map:
		return "map[" + a.spell(typ.Key()) + "]" + a.spell(typ.Elem())
	case *types.Signature:
		variadic := ""
		if typ.Variadic() {
			variadic = "…"
		}
		return "func" + a.spell(typ.Params()) + variadic + " " + a.spell(typ.Results())
	case *types.Tuple:
		var parts []string
		for variable := range typ.Variables() {
			parts = append(parts, a.spell(variable.Type()))
		}
		return "(" + strings.Join(parts, ", ") + ")"
	default:
		return typ.String()
	}
}

func (a api) spellNamed(typ *types.Named) string {
	object := typ.Obj()
	if object.Pkg() == nil || !strings.HasPrefix(object.Pkg().Path(), module) {
		name := typ.Origin().String()
		for argument := range typ.TypeArgs().Types() {
			name += " of " + a.spell(argument)
		}
		return name
	}
	name, ok := a.names[object]
	if !ok {
		name = object.Name()
	}
	if !a.described[object] {
		a.described[object] = true
		a.describe(name, typ)
	}
	return name
}

func (a api) describe(name string, typ *types.Named) {
	for prefix, receiver := range map[string]types.Type{"": typ, "*": types.NewPointer(typ)} {
		for method := range types.NewMethodSet(receiver).Methods() {
			if method.Obj().Exported() {
				a.add("method %s%s.%s %s", prefix, name, method.Obj().Name(), a.spell(method.Type()))
			}
		}
	}
	structure, ok := typ.Underlying().(*types.Struct)
	if !ok {
		a.add("type %s %s", name, a.spell(typ.Underlying()))
		return
	}
	for i := range structure.NumFields() {
		field := structure.Field(i)
		if !field.Exported() {
			continue
		}
		key, _, _ := strings.Cut(reflect.StructTag(structure.Tag(i)).Get("json"), ",")
		a.add("field %s.%s %s %q", name, field.Name(), a.spell(field.Type()), key)
		if types.Comparable(typ) { // a value that is all private is only a handle
			a.add("%s is comparable", name)
		}
	}
}
