// Package outfile opens the files that flags such as --record and --out name, so that a slip on the
// command line destroys nothing. A file that holds code is never replaced, and any other is left as it
// is until the program has launched. The package is not offered as API.
package outfile

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"

	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/launch"
)

// The modes of a file that anyone may read, and of one that is its owner's alone even if it existed.
const (
	Shared  fs.FileMode = 0o666
	Private fs.FileMode = 0o600
)

// A File is an output. Any goroutine may use it.
type File struct {
	file *os.File
	info fs.FileInfo
	mode fs.FileMode

	mu       sync.Mutex
	old      bool // it still has its old contents
	launched bool
	pending  spool
	err      error
}

// Check returns why Open would refuse to replace a file, if it would.
func Check(path string, program *launch.Program) error {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return nil
	}
	for _, element := range filepath.SplitList(program.ClassPath) {
		if other, err := os.Stat(element); err == nil && os.SameFile(info, other) {
			return fmt.Errorf("%s is on the class path, so it is not replaced: name a file for the output", path)
		}
	}
	kind := codeIn(path)
	if kind != "" {
		return fmt.Errorf("%s is a %s, so it is not replaced: name a file for the output", path, kind)
	}
	return nil
}

// codeIn names the kind of code that a file holds, by its name or its first bytes, or is empty.
func codeIn(path string) string {
	target, _ := filepath.EvalSymlinks(path) // without it, the given name counts
	named := func(extensions ...string) bool {
		return slices.Contains(extensions, strings.ToLower(filepath.Ext(path))) ||
			slices.Contains(extensions, strings.ToLower(filepath.Ext(target)))
	}
	magic := make([]byte, 4)
	if file, err := os.Open(path); err == nil {
		_, _ = file.Read(magic) // a shorter file matches nothing
		file.Close()
	}
	switch {
	case named(".java", ".kt", ".kts", ".scala", ".groovy", ".gradle", ".clj", ".jsh", ".c", ".h", ".cc", ".cpp"):
		return "source file"
	case named(".class"), bytes.Equal(magic, []byte{0xca, 0xfe, 0xba, 0xbe}):
		return "class file"
	case named(".jar", ".war", ".ear", ".jmod"), bytes.Equal(magic, []byte("PK\x03\x04")):
		return "jar or zip file"
	}
	return ""
}

// Open makes sure that a file can be written, and changes nothing that exists. A new file, a pipe
// and a device have nothing to lose, and are written at once.
func Open(path string, mode fs.FileMode, program *launch.Program) (*File, error) {
	if err := Check(path, program); err != nil {
		return nil, err
	}
	_, err := os.Stat(path)
	existed := err == nil
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, mode)
	if err != nil {
		return nil, err
	}
	info, err := file.Stat()
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	f := &File{file: file, info: info, mode: mode, old: existed && info.Mode().IsRegular()}
	if f.old && mode == Private && !mayChangeMode(info) {
		return nil, errors.Join(fmt.Errorf("%s is another user's, so it cannot be made private", path), file.Close())
	}
	return f, nil
}

func mayChangeMode(info fs.FileInfo) bool {
	return os.Geteuid() == 0 || os.Geteuid() == int(info.Sys().(*syscall.Stat_t).Uid)
}

// SameAs reports whether two outputs would overwrite each other.
func (f *File) SameAs(other *File) bool {
	return f.info.Mode().IsRegular() && os.SameFile(f.info, other.info)
}

// Claim reports false if another process has claimed the file, and still has it open.
func (f *File) Claim() bool {
	return !f.info.Mode().IsRegular() || !errors.Is(syscall.Flock(int(f.file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB), syscall.EWOULDBLOCK)
}

// AwaitLaunch lets the old contents go once a machine has found its main class.
func (f *File) AwaitLaunch(machine *vm.Machine) {
	machine.Subscribe(vm.Listener{MainClass: func(*vm.Class) { f.launch() }})
}

func (f *File) launch() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.launched = true
	if len(f.pending.latest) > 0 {
		f.replace()
	}
}

// replace empties the file, once it has its mode, and writes what has been waiting.
func (f *File) replace() {
	if f.old && f.mode == Private {
		f.err = f.file.Chmod(Private)
	}
	if f.old && f.err == nil {
		f.err = f.file.Truncate(0)
	}
	if f.old && f.err == nil {
		f.err = f.pending.moveTo(f.file)
	}
	f.old = false
	f.pending = spool{}
}

func (f *File) Write(data []byte) (int, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.old && !f.launched {
		return f.pending.Write(data)
	}
	f.replace()
	if f.err != nil {
		return 0, f.err
	}
	return f.file.Write(data)
}

// Close leaves the old contents, unless the program has launched.
func (f *File) Close() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.launched {
		f.replace()
	}
	return errors.Join(f.err, f.file.Close())
}
