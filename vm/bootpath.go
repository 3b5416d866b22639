package vm

import (
	"fmt"
	"slices"

	"example.com/vmdbg/vm/classpath"
	"example.com/vmdbg/vm/host"
	"example.com/vmdbg/vm/internal/link"
)

// readBootPath reads every class at once, so that no file stays open and a miss costs nothing.
func readBootPath(t *Thread, _ task) error {
	if t.machine.Program.BootPath == "" {
		return nil
	}
	for _, file := range host.Learn(t.machine.host, t.machine.bootPathFiles) {
		if file.Problem != "" {
			return fmt.Errorf("-Xbootclasspath/a: %s", file.Problem)
		}
		t.Boot.Append(file.Name, file.Origin, file.Data)
	}
	return nil
}

// bootPathFile is a class on the boot path, as a journal holds it.
type bootPathFile struct {
	Name, Origin, Problem string
	Data                  []byte
}

func (m *Machine) bootPathFiles() (files []bootPathFile) {
	path := classpath.OpenPath(m.Program.BootPath, 0)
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

// FindInBootLoader is FindBootClass with the classes of -Xbootclasspath/a, which may fail to be defined.
func (t *Thread) FindInBootLoader(name string) (*Class, error) {
	c := t.FindBootClass(name)
	data := t.Boot.Appended(name)
	if c != nil || data == nil {
		return c, nil
	}
	if slices.Contains(t.definingInBoot, name) {
		return nil, t.Throw("java/lang/ClassCircularityError", name)
	}
	t.definingInBoot = append(t.definingInBoot, name)
	defer func() { t.definingInBoot = t.definingInBoot[:len(t.definingInBoot)-1] }()
	return t.DefineClass(Definition{Loader: t.Boot, Name: name, Data: data})
}
