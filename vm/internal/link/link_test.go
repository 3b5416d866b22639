package link

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"example.com/vmdbg/vm/bytecode"
	"example.com/vmdbg/vm/classfile"
	"example.com/vmdbg/vm/classfile/classbuild"
	"example.com/vmdbg/vm/classpath"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/javatest"
	"example.com/vmdbg/vm/memory"
)

// A world is a registry on the JDK's classes with no machine around it. It is its own Thread, whose
// loaders ask the bootstrap loader for what they lack, and whose exceptions are plain errors.
type world struct{ *Registry }

func newWorld(t *testing.T) world {
	image, err := classpath.OpenImage(javatest.JDK(t, javatest.DefaultRelease))
	if err != nil {
		t.Fatal(err)
	}
	space, err := memory.Reserve()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = space.Close()
		_ = image.Close()
	})
	r := NewRegistry(Config{
		Space: space, Heap: heap.New(space, heap.Config{Size: 64 << 20}), Image: image, Unloads: true, LikeHotSpot: true,
		OnClassLoaded: func(*Class) {}, OnMethodPrepared: func(*Method) {}, Text: func(heap.Ref) string { return "a loader" },
	})
	r.LoadKnownClasses()
	return world{r}
}

func (w world) LoadClass(loader *Loader, name string) (*Class, error) {
	if c := loader.Loaded(name); c != nil {
		return c, nil
	}
	return w.BootClass(name), nil
}

func (w world) ResolveClass(pool ConstantPool, index classfile.Index) (*Class, error) {
	return w.LoadClass(pool.Class.Loader, pool.File.Pool.ClassName(index))
}

func (world) NestHost(c *Class) (*Class, error) { return c, nil }

func (world) Throwf(class, format string, args ...any) error {
	return fmt.Errorf("%s: %s", class, fmt.Sprintf(format, args...))
}

func (w world) newLoader() *Loader {
	return w.LoaderOf(w.Heap.New(w.BootClass("java/net/URLClassLoader").Offset))
}

func (w world) define(loader *Loader, built *classbuild.Class) (*Class, error) {
	d := Definition{Loader: loader, Data: built.Bytes()}
	file, err := classfile.Parse(d.Data)
	if err != nil {
		return nil, err
	}
	c, err := Linker{w}.Derive(d, file)
	if err != nil {
		return nil, err
	}
	c.Super, _ = w.LoadClass(loader, file.Super)
	if err := (Linker{w}).Admit(c); err != nil {
		return nil, err
	}
	w.Install(c, d)
	return c, nil
}

func TestFieldsAreAlignedAndNeverOverlap(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	descriptors := rapid.SliceOfN(rapid.SampledFrom([]string{"Z", "S", "I", "J", "D", "Ljava/lang/Object;"}), 0, 8)
	rapid.Check(t, func(t *rapid.T) {
		loader, super := w.newLoader(), "java/lang/Object"
		owners := map[uint32]*Field{}
		for _, name := range []string{"A", "B", "C"} {
			built := classbuild.New(name)
			built.Super = super
			for i, descriptor := range descriptors.Draw(t, name) {
				built.Field(0, fmt.Sprint("f", i), descriptor)
			}
			c, err := w.define(loader, built)
			if err != nil {
				t.Fatal(err)
			}
			for _, f := range c.Fields {
				size := SizeOfType(f.Descriptor[0])
				if f.Offset%size != 0 || f.Offset < heap.HeaderSize || f.Offset+size > c.Record().Size {
					t.Fatalf("%s of %d bytes is at %d in an object of %d", f, size, f.Offset, c.Record().Size)
				}
				for at := f.Offset; at < f.Offset+size; at++ {
					if owners[at] != nil {
						t.Fatalf("%s overlaps %s", f, owners[at])
					}
					owners[at] = f
				}
			}
			super = name
		}
	})
}

func TestALoaderConstraintRefusesTheSecondClassOfAName(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	a, b, free := w.newLoader(), w.newLoader(), w.newLoader()
	if violated := constrain(a, b, "(LShared;)V"); violated != "" {
		t.Fatalf("nothing is loaded, but %s is in the way", violated)
	}
	if _, err := w.define(a, classbuild.New("Shared")); err != nil {
		t.Fatal(err)
	}
	if _, err := w.define(free, classbuild.New("Shared")); err != nil {
		t.Errorf("a loader without a constraint: %v", err)
	}
	if _, err := w.define(b, classbuild.New("Shared")); err == nil || !strings.Contains(err.Error(), "loader constraint violation") {
		t.Errorf("the constrained loader: %v", err)
	}
	if violated := constrain(a, free, "LShared;"); violated != "Shared" {
		t.Errorf("two loaders with a class each: %q", violated)
	}
}

func TestUnloadedClassesGiveTheirRecordsBack(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	built := classbuild.New("Plugin")
	built.Field(classfile.Static, "state", "Ljava/lang/Object;")
	built.Method(classfile.Static, "run", "()V").Op(bytecode.Return)
	var used []int64
	for range 3 {
		var kept *Class
		for range 100 {
			c, err := w.define(w.newLoader(), built)
			if err != nil || c.Methods[0].Prepare() != nil {
				t.Fatal(err)
			}
			kept = c
		}
		mirror := kept.Mirror()
		w.Heap.Collect(heap.Major, func(_ bool, visit func(*heap.Ref)) { visit(&mirror) })
		var unloaded []*Class
		w.Unload(func(c *Class) { unloaded = append(unloaded, c) })
		if len(unloaded) < 99 || slices.Contains(unloaded, kept) || kept.Mirror() != mirror {
			t.Fatalf("%d classes were unloaded, and the one in use: %v", len(unloaded), kept.IsUnloaded())
		}
		w.Recycle()
		used = append(used, w.Space.RecordBytes())
	}
	if used[2] != used[1] {
		t.Errorf("the records take %v bytes after each round", used)
	}
}
