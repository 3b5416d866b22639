// Package cstack reads the C code that is loaded in this process: which library holds an address, its
// symbols, source lines and inlined calls, and by its call frame information the stack of a thread.
//
// Everything is read on demand, and each kind of information by itself, so a library that is stripped
// or damaged loses only what the missing part would have given.
//
// It is not offered as API.
package cstack

import (
	"bytes"
	"debug/elf"
	"io"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"sync"

	"github.com/go-delve/delve/pkg/dwarf/frame"

	"example.com/vmdbg/vm/jni"
	"example.com/vmdbg/vm/memory"
	"example.com/vmdbg/vm/trap"
)

// An Image is a loaded library.
type Image struct {
	Path string
	// Base is what the dynamic linker has added to the file's addresses.
	Base       memory.Addr
	start, end memory.Addr
	file       *elf.File

	debugFile  func() *elf.File // the file itself unless there is a separate one
	symbols    func() []elf.Symbol
	functions  func() []function
	imports    func() map[memory.Addr]string
	callFrames func() frame.FrameDescriptionEntries
	info       func() *Info
	places     map[memory.Addr][]Place
	rules      map[memory.Addr]*rule
}

// Images is all of a process's libraries.
type Images struct {
	files func() []jni.File
	all   []*Image
	tried map[memory.Addr]bool // by base
}

// NewImages is given the means to list what is loaded.
func NewImages(files func() []jni.File) *Images {
	return &Images{files: files, tried: map[memory.Addr]bool{}}
}

// All lists the libraries that can be read.
func (s *Images) All() []*Image {
	for _, file := range s.files() {
		if s.tried[file.Base] {
			continue
		}
		s.tried[file.Base] = true
		if image := guarded(func() *Image { return openImage(file) }); image != nil {
			s.all = append(s.all, image)
		}
	}
	return s.all
}

// At is the library that holds an address, or nil.
func (s *Images) At(address memory.Addr) *Image {
	if image := s.Loaded(address); image != nil {
		return image
	}
	s.All()
	return s.Loaded(address)
}

// Loaded is At, but does not look for libraries that are new.
func (s *Images) Loaded(address memory.Addr) *Image {
	for _, image := range s.all {
		if image.start <= address && address < image.end {
			return image
		}
	}
	return nil
}

func openImage(loaded jni.File) *Image {
	var contents io.ReaderAt
	switch {
	case loaded.Contents != nil:
		contents = bytes.NewReader(loaded.Contents)
	case strings.HasPrefix(loaded.Path, "linux-vdso"): // the kernel's code is in no file
		contents = inMemory(loaded.Base)
	default:
		contents = bytes.NewReader(jni.MapFile(loaded.Path))
	}
	file, err := elf.NewFile(contents)
	if err != nil {
		return nil
	}
	image := &Image{Path: loaded.Path, Base: loaded.Base, start: ^memory.Addr(0), file: file, places: map[memory.Addr][]Place{}, rules: map[memory.Addr]*rule{}}
	for _, program := range file.Progs {
		if program.Type == elf.PT_LOAD {
			image.start = min(image.start, image.address(program.Vaddr))
			image.end = max(image.end, image.address(program.Vaddr+program.Memsz))
		}
	}
	image.debugFile = onDemand(image.findDebugFile)
	image.symbols = onDemand(image.readSymbols)
	image.functions = onDemand(image.readFunctions)
	image.imports = onDemand(image.readImports)
	image.callFrames = onDemand(image.readCallFrames)
	image.info = onDemand(image.readInfo)
	return image
}

// address converts one that the file gives.
func (image *Image) address(inFile uint64) memory.Addr { return image.Base + memory.Addr(inFile) }

// Name is that of the library's file.
func (image *Image) Name() string { return filepath.Base(image.Path) }

// IsSystem reports whether the library is one of those that vmdbg itself runs on.
func (image *Image) IsSystem() bool {
	return slices.ContainsFunc([]string{"libc.so", "ld-linux", "linux-vdso", "libpthread.so", "libdl.so"}, func(prefix string) bool {
		return strings.HasPrefix(image.Name(), prefix)
	})
}

// inMemory reads a file that is mapped whole at an address.
type inMemory memory.Addr

func (m inMemory) ReadAt(buffer []byte, offset int64) (int, error) {
	if err := trap.Read(buffer, memory.Addr(m)+memory.Addr(offset)); err != nil {
		return 0, err
	}
	return len(buffer), nil
}

// guarded returns the zero value if read panics, as the parsers do on damaged input.
func guarded[T any](read func() T) (result T) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() { _ = recover() }()
	return read()
}

func onDemand[T any](read func() T) func() T {
	return sync.OnceValue(func() T { return guarded(read) })
}

// sectionData is nil for a section that is absent or unreadable.
func sectionData(file *elf.File, name string) []byte {
	section := file.Section(name)
	if section == nil || section.Type == elf.SHT_NOBITS {
		return nil
	}
	data, _ := section.Data()
	return data
}
