package vm

import (
	"errors"
	"fmt"
	"slices"

	"example.com/vmdbg/vm/classpath"
	"example.com/vmdbg/vm/host"
	"example.com/vmdbg/vm/internal/link"
)

func readBootPath(t *Thread, _ task) error {
	if t.machine.Program.BootPath == "" {
		return nil
	}
	if err := t.machine.AppendBootPath(t.machine.Program.BootPath); err != nil {
		return fmt.Errorf("-Xbootclasspath/a: %w", err)
	}
	return nil
}

// AppendBootPath gives the bootstrap loader some jars and folders. It reads every class at once, so
// that no file stays open and a miss costs nothing.
func (m *Machine) AppendBootPath(path string) error {
	var classes []link.AppendedClass
	for _, file := range host.Learn(m.host, func() []bootPathFile { return m.bootPathFiles(path) }) {
		if file.Problem != "" {
			return errors.New(file.Problem)
		}
		classes = append(classes, link.AppendedClass{Name: file.Name, Origin: file.Origin, Data: file.Data})
	}
	m.Boot.Append(classes)
	return nil
}

// bootPathFile is a class on the boot path, as a journal holds it.
type bootPathFile struct {
	Name, Origin, Problem string
	Data                  []byte
}

func (m *Machine) bootPathFiles(elements string) (files []bootPathFile) {
	path := classpath.OpenPath(elements, 0)
	defer path.Close()
	for name := range path.Classes() {
		if m.Boot.ModuleOfPackage(link.PackageOf(name)).Name != "" {
			continue // a module has that package
		}
		data, origin, err := path.Class(name)
		if err != nil {
			return []bootPathFile{{Problem: err.Error()}}
		}
		files = append(files, bootPathFile{Name: name, Origin: origin, Data: data})
	}
	return files
}

// FindInBootLoader is FindBootClass with the appended classes and with transformers, so it may fail or run Java.
func (t *Thread) FindInBootLoader(name string) (*Class, error) {
	if c := t.Boot.Loaded(name); c != nil {
		return c, nil
	}
	data := t.BootFile(name)
	switch {
	case data != nil && !t.machine.hasTransformers():
		return t.FindBootClass(name), nil
	case data == nil:
		data = t.Boot.Appended(name)
	}
	if data == nil {
		return nil, nil
	}
	if slices.Contains(t.definingInBoot, name) {
		return nil, t.Throw("java/lang/ClassCircularityError", name)
	}
	t.definingInBoot = append(t.definingInBoot, name)
	defer func() { t.definingInBoot = t.definingInBoot[:len(t.definingInBoot)-1] }()
	return t.DefineClass(Definition{Loader: t.Boot, Name: name, Data: data})
}
