package debugger

import (
	"errors"
	"path"
	"slices"
	"strings"
	"sync"

	"example.com/vmdbg/vm/classfile"
	"example.com/vmdbg/vm/classpath"
	"example.com/vmdbg/vm/launch"
)

// A catalog is the classes that the program could load, read without running it. Names are internal.
type catalog struct {
	path         *classpath.Path
	image        *classpath.Image
	programNames func() []string
	libraryNames func() []string
	files        map[string]*classfile.Class // nil for one that is missing or malformed
	origins      map[string]string
}

func openCatalog(p *launch.Program) (*catalog, error) {
	image, err := classpath.OpenImage(p.JDK)
	if err != nil {
		return nil, err
	}
	c := &catalog{path: p.OpenPath(), image: image, files: map[string]*classfile.Class{}, origins: map[string]string{}}
	c.programNames = sync.OnceValue(func() []string { return slices.Collect(c.path.Classes()) })
	c.libraryNames = sync.OnceValue(func() (names []string) {
		for _, name := range image.Classes() {
			names = append(names, strings.Clone(name))
		}
		slices.Sort(names)
		return names
	})
	return c, nil
}

func (c *catalog) close() error { return errors.Join(c.path.Close(), c.image.Close()) }

// module names the JDK's module that a class belongs to, and is "" for one of the program's own.
func (c *catalog) module(class string) string {
	if !strings.Contains(class, "/") {
		return ""
	}
	return c.image.ModuleOf(path.Dir(class))
}

func (c *catalog) inLibrary(class string) bool { return c.module(class) != "" }

// file returns a class's file, or nil.
func (c *catalog) file(class string) *classfile.Class {
	file, known := c.files[class]
	if known {
		return file
	}
	data, _, inImage := c.image.Class(class)
	if inImage {
		data = slices.Clone(data) // names are parts of it, and callers may keep them past close
	} else {
		data, _, _ = c.path.Class(class)
	}
	if parsed, err := classfile.Parse(data); err == nil && parsed.Name == class {
		file = parsed
	}
	c.files[strings.Clone(class)] = file
	return file
}

// origin is the folder or jar that holds one of the program's classes, or "".
func (c *catalog) origin(class string) string {
	origin, known := c.origins[class]
	if !known {
		_, origin, _ = c.path.Class(class)
		c.origins[strings.Clone(class)] = origin
	}
	return origin
}
