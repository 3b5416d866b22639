package jni

import (
	"debug/elf"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ebitengine/purego"
	"golang.org/x/sys/unix"

	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/memory"
	"example.com/vmdbg/vm/natives"
	"example.com/vmdbg/vm/trap"
)

const unsatisfiedLink = "java/lang/UnsatisfiedLinkError"

// library is a shared object. None is ever closed, since it may have threads running.
type library struct {
	path     string
	openedAs string // the name that the dynamic linker knows
	handle   uintptr
	ofJDK    bool
	// shared says that it is not the machine's own, so it is never copied and its destructors are not run.
	shared bool
	// contents stay mapped for debuggers, since many programs delete a library once it is loaded.
	contents []byte
}

// linkMap is the start of the dynamic linker's record of a library, which a handle points to.
type linkMap struct{ base, name, dynamic, next memory.Addr }

func (l *library) linkMap() *linkMap { return memory.At[linkMap](memory.Addr(l.handle)) }

// dynamicEntry is a value in the library's dynamic section, or zero.
func (l *library) dynamicEntry(tag elf.DynTag) word {
	for address := l.linkMap().dynamic; ; address += memory.Addr(memory.SizeOf[elf.Dyn64]()) {
		if entry := memory.At[elf.Dyn64](address); entry.Tag == int64(tag) || entry.Tag == int64(elf.DT_NULL) {
			return word(entry.Val)
		}
	}
}

func (l *library) find(symbol string) word {
	address, _ := purego.Dlsym(l.handle, symbol) // zero says as much
	return word(address)
}

// open gives each machine a library with fresh static variables, and as it is on disk now. For that,
// all but the first load a copy.
func (p *process) open(path string, shared bool) (*library, error) {
	_, again := p.opened.Load(path)
	l := &library{path: path, openedAs: path, shared: shared || !strings.Contains(path, "/") || !again && isLoaded(path)}
	if !l.shared {
		_, again = p.opened.LoadOrStore(path, true)
	}
	if again && !l.shared {
		dir, err := os.MkdirTemp("", "vmdbg-jni-")
		if err != nil {
			return nil, err
		}
		defer os.RemoveAll(dir)
		data, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		l.openedAs = filepath.Join(dir, filepath.Base(path))
		p.opened.Store(l.openedAs, true)
		if err := os.WriteFile(l.openedAs, data, 0o700); err != nil {
			return nil, err
		}
	}
	handle, err := purego.Dlopen(l.openedAs, purego.RTLD_LAZY)
	if err != nil {
		if l.openedAs == path {
			p.opened.Delete(path)
		}
		return nil, err
	}
	l.handle = handle
	l.contents = MapFile(l.linkMap().name.CString())
	return l, nil
}

func isLoaded(path string) bool {
	const onlyIfLoaded = 4
	_, err := purego.Dlopen(path, purego.RTLD_LAZY|onlyIfLoaded)
	return err == nil
}

// open runs on an OS thread, since a library's initialisers may do anything.
func (r *Runtime) open(e *env, path string, ofJDK bool) (l *library, err error) {
	if ofJDK {
		l, err = e.process.jdk.open(r, path)
	} else {
		l, err = e.process.open(path, false)
	}
	if err != nil {
		return nil, err
	}
	return l, r.useLibjava(e, l)
}

// setUp comes before each use of C, and acts before the first.
func (r *Runtime) setUp(c *vm.Call) error {
	if r.process != nil {
		return nil
	}
	p, err := theProcess()
	if err != nil {
		return c.Throw(unsatisfiedLink, err.Error())
	}
	class, err := c.DefineClass(vm.Definition{Loader: c.Boot, Data: attachedClassFile(), Hidden: true})
	if err != nil {
		return err
	}
	r.attached = class.Methods[0]
	r.machine.SetNative(r.attached, r.runAttached)
	r.process = p
	r.serial = p.started.Add(1)
	r.javaVM = p.store(p.vmTable)
	r.strangers = trap.Threads()
	r.machine.Subscribe(vm.Listener{ThreadEnded: r.threadEnded})
	r.shareProcess()
	p.runtimes.Store(r.javaVM, r)
	return nil
}

// shareProcess makes the process what C would find under java.
func (r *Runtime) shareProcess() {
	const lineBuffered, defaultAction = 1, 0
	p, outside := r.process, r.machine.Host()
	p.jdk.prepare(p, r.machine.Program.JDK.Home)
	outside.ShareDescriptors()
	outside.ShareEnvironment(p.environment)
	if outside.ShareOutput() {
		callC(p.libc.setvbuf, p.stdout(), 0, lineBuffered, 0)
	}
	if !outside.Catches(unix.SIGCHLD) {
		// Go's handler would interrupt C's calls. Go installs it again on demand only after Ignore.
		signal.Ignore(unix.SIGCHLD)
		callC(p.libc.signal, uintptr(unix.SIGCHLD), defaultAction)
	}
	if p.traps != nil {
		p.traps.CatchExit()
	}
}

// load is NativeLibraries.load(library, path, ..., throwIfFails). The JDK has seen to it that no
// class loader has the library yet.
func (r *Runtime) load(c *vm.Call) error {
	if err := refuseInDetour(c); err != nil {
		return err
	}
	if err := r.setUp(c); err != nil {
		return err
	}
	path, loader := c.GoString(c.Ref(1)), c.ClassOfMirror(c.RefField(c.Ref(0), "fromClass")).Loader
	ofJDK := natives.IsJDKLibrary(c, path)
	l := r.openedAt(path)
	var failure error
	a := r.newActivation(c, loader)
	a.place = "in the initialisers of " + filepath.Base(path)
	a.finish = func(word) (vm.Native, error) {
		switch {
		case failure == nil:
			return func(c *vm.Call) error { return r.initialize(c, loader, l) }, nil
		case c.Bool(c.ArgCount() - 1):
			return nil, c.Throwf(unsatisfiedLink, "%s: %v", path, failure)
		}
		return nil, c.ReturnBool(false)
	}
	return a.start(func() word {
		if l == nil {
			l, failure = r.open(a.env, path, ofJDK)
		}
		return 0
	})
}

// openedAt is the library that the machine has opened by a path, or nil.
func (r *Runtime) openedAt(path string) *library {
	if i := slices.IndexFunc(r.opened, func(l *library) bool { return l.path == path }); i >= 0 {
		return r.opened[i]
	}
	return nil
}

func (r *Runtime) adopt(l *library) {
	if !slices.Contains(r.opened, l) {
		r.mutex.Lock()
		r.opened = append(r.opened, l)
		r.mutex.Unlock()
	}
	if r.Loaded != nil {
		r.Loaded()
	}
}

// initialize runs a library's JNI_OnLoad.
func (r *Runtime) initialize(c *vm.Call, loader *vm.Loader, l *library) error {
	r.adopt(l)
	accept := func(version word) error {
		if !r.supports(version) {
			return c.Throw(unsatisfiedLink, fmt.Sprintf("unsupported JNI version 0x%08X required by %s", uint32(version), l.path))
		}
		r.libraries[loader] = append(r.libraries[loader], l)
		c.SetIntField(c.Ref(0), "jniVersion", int32(version))
		c.SetLongField(c.Ref(0), "handle", int64(l.handle))
		return c.ReturnBool(true)
	}
	onLoad := l.find("JNI_OnLoad")
	if onLoad == 0 {
		return accept(word(r.versions[0]))
	}
	a := r.newActivation(c, loader)
	a.code = &cFunction{address: onLoad}
	if !l.ofJDK { // those call in only on Java's threads
		r.machine.OpenToC = true
	}
	a.finish = func(version word) (vm.Native, error) {
		if a.Heap.Get(a.pending) != heap.Null {
			return nil, nil
		}
		return nil, accept(version)
	}
	return a.start(func() word { return callC(uintptr(onLoad), uintptr(r.javaVM), 0) })
}
