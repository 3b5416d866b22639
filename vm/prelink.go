package vm

// Linking a lambda or a string concatenation takes longer than all the rest of a small program's run.
// So a seeded run links those of the classes nearest to its main class before the seed takes effect,
// where a search of many seeds pays for it once, and readies the parts of java.util.concurrent that
// they use, whose variable handles cost as much. No code of the program's runs for that, and what
// fails is forgotten, to fail again when the program comes to it.

import (
	"slices"
	"strings"

	"example.com/vmdbg/vm/bytecode"
	"example.com/vmdbg/vm/classfile"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/internal/link"
	"example.com/vmdbg/vm/interp"
)

const (
	mostPrelinkedClasses = 48
	mostPrelinkedSites   = 96

	concurrentPackage = "java/util/concurrent/"
)

// prelinker is a list of tasks, each of which is tried until it returns nil or throws.
type prelinker struct {
	registry   *link.Registry
	classes    []*Class
	concurrent []*Class
	sites      int
	todo       []task
	escaped    func(*Thread, heap.Ref) error // the main thread's own
}

func (t *Thread) prelink(main *Class, then task) {
	p := &prelinker{registry: t.Registry, escaped: t.escaped}
	// An agent that has no transformer yet must get its chance to see the classes being loaded.
	awaitsTransformer := len(t.machine.agents) > 0 && !t.machine.hasTransformers()
	if loader := main.Loader.Object(); loader != heap.Null && t.ClassOf(loader).IsTrusted() && !awaitsTransformer {
		p.add(main)
	}
	t.machine.seeded.prelinker = p
	t.escaped = func(t *Thread, _ heap.Ref) error {
		t.machine.seeded.prelinker.todo = t.machine.seeded.prelinker.todo[1:]
		return nil
	}
	t.next = func(t *Thread) error {
		p := t.machine.seeded.prelinker
		if len(p.todo) == 0 {
			for _, c := range p.classes {
				c.ForgetFailures()
			}
			t.escaped = p.escaped
			t.next = then
			t.machine.seeded.prelinker = nil
			return nil
		}
		err := p.todo[0](t)
		if err == nil {
			p.todo = p.todo[1:]
		}
		return err
	}
}

func (p *prelinker) add(c *Class) {
	if c.IsTrusted() {
		p.addConcurrent(c)
		return
	}
	if c.File == nil || len(p.classes) == mostPrelinkedClasses || slices.Contains(p.classes, c) {
		return
	}
	p.classes = append(p.classes, c)
	p.todo = append(p.todo, func(t *Thread) error {
		err := t.Link(c)
		if err == nil {
			t.machine.seeded.prelinker.addSites(c)
		}
		return err
	})
	pool := &c.File.Pool
	for i := range classfile.Index(pool.Len()) {
		if pool.Tag(i) != classfile.TagClass {
			continue
		}
		p.todo = append(p.todo, func(t *Thread) error {
			named, err := t.loadFrom(c.Constants(), pool.ClassName(i))
			if err == nil {
				t.machine.seeded.prelinker.add(named)
			}
			return err
		})
	}
}

// addConcurrent readies a class of java.util.concurrent, and those that it makes or extends.
func (p *prelinker) addConcurrent(c *Class) {
	if !strings.HasPrefix(c.Name, concurrentPackage) || slices.Contains(p.concurrent, c) {
		return
	}
	p.concurrent = append(p.concurrent, c)
	if initializesAlone(c) {
		p.todo = append(p.todo, func(t *Thread) error { return t.Initialize(c) })
	}
	p.addConcurrent(c.Super)
	pool := &c.File.Pool
	for i := range classfile.Index(pool.Len()) {
		switch ref := pool.Member(i); {
		case ref.Class == "java/lang/invoke/VarHandle":
			p.todo = append(p.todo, func(t *Thread) error { return t.linkHandleCalls(c, i) })
		case ref.Name == "<init>" && strings.HasPrefix(ref.Class, concurrentPackage) && !strings.Contains(ref.Class, "ForkJoin"):
			p.addConcurrent(p.registry.BootClass(ref.Class))
		}
	}
}

// initializesAlone holds for classes whose initialisers use variable handles, and read no property,
// clock or entropy that main might have changed by the time they would have run.
func initializesAlone(c *Class) bool {
	name, _, _ := strings.Cut(strings.TrimPrefix(c.Name, concurrentPackage), "$")
	return strings.HasPrefix(name, "atomic/") || strings.HasPrefix(name, "locks/") || strings.HasSuffix(name, "Queue") ||
		slices.Contains([]string{"FutureTask", "ThreadPoolExecutor", "ConcurrentSkipListMap", "ConcurrentLinkedDeque", "Phaser"}, name)
}

// linkHandleCalls links a class's calls of one method of VarHandle.
func (t *Thread) linkHandleCalls(c *Class, called classfile.Index) error {
	for i := range c.Methods {
		method := c.Methods[i]
		for index, in := range method.Decoded().Instrs {
			if in.Op != bytecode.Invokevirtual || in.Index() != called || method.Instr(index).Real != interp.Resolve {
				continue
			}
			if err := t.resolve(method, method.Instr(index)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p *prelinker) addSites(c *Class) {
	for i := range c.Methods {
		method := c.Methods[i]
		for index, in := range method.Decoded().Instrs {
			if in.Op != bytecode.Invokedynamic || p.sites == mostPrelinkedSites || !hasPlainBootstrap(c, in.Index()) {
				continue
			}
			p.sites++
			p.todo = append(p.todo, func(t *Thread) error {
				if method.Instr(index).Real != interp.Resolve {
					return nil
				}
				return t.linkCallSite(method, index)
			})
		}
	}
}

// hasPlainBootstrap holds for the call sites that javac makes for lambdas, concatenations and records.
func hasPlainBootstrap(c *Class, site classfile.Index) bool {
	pool := &c.File.Pool
	number, _, _ := pool.Dynamic(site)
	bootstrap := c.File.Bootstraps[number]
	_, member := pool.MethodHandle(bootstrap.Method)
	owner := pool.Member(member).Class
	isDynamic := func(arg classfile.Index) bool { return pool.Tag(arg) == classfile.TagDynamic }
	return !slices.ContainsFunc(bootstrap.Args, isDynamic) && (owner == "java/lang/runtime/ObjectMethods" ||
		strings.HasPrefix(owner, "java/lang/invoke/") && strings.HasSuffix(strings.ToLower(owner), "factory"))
}

// refuseWhilePrelinking keeps a class of the program's from being initialised early, as an interface
// with default methods would be by a lambda's class.
func (t *Thread) refuseWhilePrelinking(c *Class) error {
	if t.machine.seeded == nil || t.machine.seeded.prelinker == nil || c.IsTrusted() || c.Hidden || c.DeclaredMethod("<clinit>", "()V") == nil {
		return nil
	}
	return t.Throw(link.LinkageError, c.JavaName()+" cannot be initialised before main")
}
