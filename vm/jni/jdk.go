package jni

// Libraries expect to find around them what java's launcher has loaded. So libjvm.so is opened too,
// though never started: it satisfies the dynamic linker, and brings libm and libstdc++ with it.
//
// The JDK's own libraries refer to each other by name and keep references in static variables. A copy
// will not do for a second machine, then; it gets the same ones, with their variables as they were at first.

import (
	"debug/elf"
	"errors"
	"path/filepath"
	"slices"
	"sync"

	"github.com/ebitengine/purego"

	"example.com/vmdbg/vm/memory"
	"example.com/vmdbg/vm/trap"
)

// jdkLibraries is the process's one set of them.
type jdkLibraries struct {
	mutex    sync.Mutex
	home     string
	user     *Runtime
	pristine map[uintptr][]segment // by handle
}

// segment is a copy of a library's static variables.
type segment struct {
	address memory.Addr
	data    []byte
}

// prepare opens what the launcher would have. What is missing is reported by the library that needs it.
func (j *jdkLibraries) prepare(p *process, home string) {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	if j.home != "" {
		return
	}
	j.home = home
	j.pristine = map[uintptr][]segment{}
	_, _ = purego.Dlopen("libm.so.6", purego.RTLD_LAZY|purego.RTLD_GLOBAL)
	jvm, err := purego.Dlopen(filepath.Join(home, "lib", "server", "libjvm.so"), purego.RTLD_LAZY|purego.RTLD_GLOBAL)
	if err != nil {
		return
	}
	if function, err := purego.Dlsym(jvm, "JNI_GetCreatedJavaVMs"); err == nil {
		_ = trap.Redirect(memory.Addr(function), memory.Addr(purego.NewCallback(p.getCreatedJavaVMs)))
	}
	_, _ = j.openLocked(filepath.Join(home, "lib", "libjava.so"))
}

// claim gives the libraries to a machine.
func (j *jdkLibraries) claim(r *Runtime) error {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	switch {
	case j.user == r:
		return nil
	case j.home != r.machine.Program.JDK.Home:
		return errors.New("this process has loaded the native libraries of another JDK, " + j.home)
	case j.user != nil && !j.user.isClosed():
		return errors.New("another session in this process is using the JDK's native libraries")
	}
	j.user = r
	for _, segments := range j.pristine {
		for _, s := range segments {
			copy(s.address.Bytes(len(s.data)), s.data)
		}
	}
	return nil
}

func (j *jdkLibraries) open(r *Runtime, path string) (*library, error) {
	if err := j.claim(r); err != nil {
		return nil, err
	}
	j.mutex.Lock()
	defer j.mutex.Unlock()
	return j.openLocked(path)
}

func (j *jdkLibraries) openLocked(path string) (*library, error) {
	handle, err := purego.Dlopen(path, purego.RTLD_LAZY)
	if err != nil {
		return nil, err
	}
	l := &library{path: path, openedAs: path, handle: handle, ofJDK: true, shared: true}
	if j.pristine[handle] == nil {
		j.pristine[handle], err = l.copyVariables()
	}
	return l, err
}

// copyVariables saves all of a library that stays writable once it is relocated.
func (l *library) copyVariables() (segments []segment, err error) {
	file, err := elf.Open(l.openedAs)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var readOnlyEnd uint64
	for _, program := range file.Progs {
		if program.Type == elf.PT_GNU_RELRO {
			readOnlyEnd = program.Vaddr + program.Memsz
		}
	}
	for _, program := range file.Progs {
		start, end := max(program.Vaddr, readOnlyEnd), program.Vaddr+program.Memsz
		if program.Type == elf.PT_LOAD && program.Flags&elf.PF_W != 0 && start < end {
			address := l.linkMap().base + memory.Addr(start)
			segments = append(segments, segment{address, slices.Clone(address.Bytes(int(end - start)))})
		}
	}
	return segments, nil
}

// useLibjava readies the helpers of libjava.so, such as JNU_NewStringPlatform, if a library links against it.
func (r *Runtime) useLibjava(e *env, l *library) error {
	const codeset = 14 // for nl_langinfo
	initialize := l.find("InitializeEncoding")
	if initialize == 0 {
		return nil
	}
	if err := e.process.jdk.claim(r); err != nil {
		return err
	}
	if !r.knowsEncoding.Swap(true) {
		callC(uintptr(initialize), uintptr(e.addr), uintptr(callC(e.process.libc.langinfo, codeset)))
	}
	return nil
}

// getCreatedJavaVMs is JNI_GetCreatedJavaVMs.
func (p *process) getCreatedJavaVMs(vms, room, count word) word {
	r := p.runtimeOf(trap.Self())
	found := int32(0)
	if r != nil {
		found = 1
		r.machine.Post(func() { r.machine.OpenToC = true })
	}
	if r != nil && int32(room) > 0 {
		*memory.At[word](vms.addr()) = r.javaVM
	}
	if count != 0 {
		*memory.At[int32](count.addr()) = found
	}
	return statusOK
}
