package symbols

import (
	"errors"
	"path"
	"slices"
	"strings"
	"sync"

	"example.com/vmdbg/debugger/internal/inspect"
	"example.com/vmdbg/debugger/internal/linemap"
	"example.com/vmdbg/debugger/internal/source"
	"example.com/vmdbg/vm/classfile"
	"example.com/vmdbg/vm/classpath"
	"example.com/vmdbg/vm/launch"
)

// A Catalog is the classes that a program could load, read without running it. Names are internal.
type Catalog struct {
	// ProgramNames lists the classes on the class path, and LibraryNames those of the JDK.
	ProgramNames, LibraryNames func() []string

	// Sources finds source files. It is nil where nobody reads them.
	Sources *source.Finder

	path    *classpath.Path
	image   *classpath.Image
	files   map[string]*classfile.Class // nil for one that is missing or malformed
	origins map[string]string
	filters []string // They are here since they outlast a machine.
}

// OpenCatalog opens a program's JDK and class path.
func OpenCatalog(p *launch.Program) (*Catalog, error) {
	image, err := classpath.OpenImage(p.JDK)
	if err != nil {
		return nil, err
	}
	c := &Catalog{image: image, filters: DefaultFilters()}
	c.openPath(p)
	c.LibraryNames = sync.OnceValue(func() (names []string) {
		for _, name := range image.Classes() {
			names = append(names, strings.Clone(name))
		}
		slices.Sort(names)
		return names
	})
	return c, nil
}

func (c *Catalog) openPath(p *launch.Program) {
	c.path = p.OpenPath()
	c.files = map[string]*classfile.Class{}
	c.origins = map[string]string{}
	c.ProgramNames = sync.OnceValue(func() []string { return slices.Collect(c.path.Classes()) })
}

// Reopen forgets all that has been read of the program's classes and sources, since they may have been rebuilt.
func (c *Catalog) Reopen(p *launch.Program) error {
	err := c.ReopenClasses(p)
	if c.Sources != nil {
		err = errors.Join(err, c.Sources.Close())
	}
	return err
}

// ReopenClasses is Reopen that keeps the sources.
func (c *Catalog) ReopenClasses(p *launch.Program) error {
	err := c.path.Close()
	c.openPath(p)
	return err
}

// Close closes the files that the catalog reads.
func (c *Catalog) Close() error { return errors.Join(c.path.Close(), c.image.Close()) }

// Module names the JDK's module that a class belongs to, and is "" for one of the program's own.
func (c *Catalog) Module(class string) string {
	if !strings.Contains(class, "/") {
		return ""
	}
	return c.image.ModuleOf(path.Dir(class))
}

// InLibrary reports whether a class belongs to the JDK.
func (c *Catalog) InLibrary(class string) bool { return c.Module(class) != "" }

// File returns a class's file, or nil.
func (c *Catalog) File(class string) *classfile.Class {
	file, known := c.files[class]
	if known {
		return file
	}
	data, _, inImage := c.image.Class(class)
	if inImage {
		data = slices.Clone(data) // Names are parts of it, and callers may keep them past Close.
	} else {
		data, _, _ = c.path.Class(class)
	}
	if parsed, err := classfile.Parse(data); err == nil && parsed.Name == class {
		file = parsed
	}
	c.files[strings.Clone(class)] = file
	return file
}

// SourceOf returns the file that declares a class, or nil.
func (c *Catalog) SourceOf(class *classfile.Class) *source.File {
	return c.Source(linemap.Of(class).Own())
}

// Source finds a source file, or returns nil.
func (c *Catalog) Source(file linemap.File) *source.File {
	if c.Sources == nil || file.Name == "" {
		return nil
	}
	class := source.Class{Name: inspect.UTF8(file.Class), SourceFile: file.Name, Module: strings.Clone(c.Module(file.Class))}
	if class.Module == "" {
		class.Origin = c.Origin(file.Class)
	}
	return c.Sources.Find(class)
}

// Origin is the folder or jar that holds one of the program's classes, or "".
func (c *Catalog) Origin(class string) string {
	origin, known := c.origins[class]
	if !known {
		_, origin, _ = c.path.Class(class)
		c.origins[strings.Clone(class)] = origin
	}
	return origin
}
