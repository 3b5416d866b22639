package jni

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/ebitengine/purego"

	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/heap"
)

const unsatisfiedLink = "java/lang/UnsatisfiedLinkError"

// library is a shared object. None is ever closed, since it may have threads running.
type library struct {
	path     string
	openedAs string // the name that the dynamic linker knows
	handle   uintptr
}

func (l *library) find(symbol string) word {
	address, _ := purego.Dlsym(l.handle, symbol) // zero says as much
	return word(address)
}

// open gives each machine a library with fresh static variables, and as it is on disk now. For that,
// all but the first load a copy.
func (p *process) open(path string) (*library, error) {
	l := &library{path: path, openedAs: path}
	if _, again := p.opened.LoadOrStore(path, true); again {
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
		if err := os.WriteFile(l.openedAs, data, 0o700); err != nil {
			return nil, err
		}
	}
	var err error
	if l.handle, err = purego.Dlopen(l.openedAs, purego.RTLD_LAZY); err != nil && l.openedAs == path {
		p.opened.Delete(path)
	}
	return l, err
}

// setUp comes before the machine's first library.
func (r *Runtime) setUp(c *vm.Call) error {
	p, err := theProcess()
	if err != nil {
		return c.Throw(unsatisfiedLink, err.Error())
	}
	class, err := c.DefineClass(vm.Definition{Loader: c.Boot, Data: attachedClassFile(), Hidden: true})
	if err != nil {
		return err
	}
	r.attached = &class.Methods[0]
	r.attached.SetNative(r.runAttached)
	r.process, r.javaVM = p, p.store(p.vmTable)
	p.runtimes.Store(r.javaVM, r)
	return nil
}

// load is NativeLibraries.load(library, path, ..., throwIfFails). The JDK has seen to it that no
// class loader has the library yet.
func (r *Runtime) load(c *vm.Call) error {
	if err := refuseInDetour(c); err != nil {
		return err
	}
	if r.process == nil {
		if err := r.setUp(c); err != nil {
			return err
		}
	}
	path, loader := c.GoString(c.Ref(1)), c.ClassOfMirror(c.RefField(c.Ref(0), "fromClass")).Loader
	var l *library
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
		l, failure = a.env.process.open(path)
		return 0
	})
}

// initialize runs a library's JNI_OnLoad.
func (r *Runtime) initialize(c *vm.Call, loader *vm.Loader, l *library) error {
	r.opened = append(r.opened, l)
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
	a.code, c.OpenToC = &cFunction{address: onLoad}, true
	a.finish = func(version word) (vm.Native, error) {
		if a.Heap.Get(a.pending) != heap.Null {
			return nil, nil
		}
		return nil, accept(version)
	}
	return a.start(func() word { return callC(uintptr(onLoad), uintptr(r.javaVM), 0) })
}
