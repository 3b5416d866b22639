package vm

import (
	"fmt"
	"slices"

	"example.com/vmdbg/vm/classpath"
	"example.com/vmdbg/vm/host"
)

// bootPath is what -Xbootclasspath/a gives the bootstrap loader. Those classes are the program's own.
type bootPath struct {
	files    map[string][]byte `snapshot:"shallow"`
	origins  map[string]string `snapshot:"shallow"` // the jar or folder of each package
	defining []string
}

// readBootPath reads every class at once, so that no file stays open and a miss costs nothing.
func readBootPath(t *Thread, _ task) error {
	if t.Program.BootPath == "" {
		return nil
	}
	appended := &t.Boot.appended
	appended.files = map[string][]byte{}
	appended.origins = map[string]string{}
	for _, file := range host.Learn(t.host, t.bootPathFiles) {
		if file.Problem != "" {
			return fmt.Errorf("-Xbootclasspath/a: %s", file.Problem)
		}
		appended.files[file.Name], appended.origins[packageOf(file.Name)] = file.Data, file.Origin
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
		if m.Boot.packages[packageOf(name)] != nil {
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

// AppendedOrigin is the jar or folder from which -Xbootclasspath/a gives the loader a package, or "".
func (l *Loader) AppendedOrigin(pkg string) string { return l.appended.origins[pkg] }

// FindInBootLoader is FindBootClass with the classes of -Xbootclasspath/a, which may fail to be defined.
func (t *Thread) FindInBootLoader(name string) (*Class, error) {
	appended := &t.Boot.appended
	if c := t.FindBootClass(name); c != nil || appended.files[name] == nil {
		return c, nil
	}
	if slices.Contains(appended.defining, name) {
		return nil, t.Throw("java/lang/ClassCircularityError", name)
	}
	appended.defining = append(appended.defining, name)
	defer func() { appended.defining = appended.defining[:len(appended.defining)-1] }()
	return t.DefineClass(Definition{Loader: t.Boot, Name: name, Data: appended.files[name]})
}
