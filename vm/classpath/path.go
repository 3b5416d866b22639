package classpath

import (
	"archive/zip"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// A Path is a read-only view of a class path, for looking at classes without
// running Java. It searches as the JDK's application class loader does, and is
// safe for concurrent use.
type Path struct {
	entries  []entry
	problems []error
}

// An entry is a folder, or a jar with its classes by internal name.
type entry struct {
	path    string
	jar     *zip.ReadCloser
	classes map[string]*zip.File
}

// ExpandWildcards replaces each element dir/* of a class path by the jars in
// that folder, sorted by name. As with java, one that matches nothing stays.
func ExpandWildcards(classPath string) string {
	elements := strings.Split(classPath, ":")
	for i, element := range elements {
		if element != "*" && !strings.HasSuffix(element, "/*") {
			continue
		}
		if _, err := os.Stat(element); err == nil {
			continue // a file that is really called *
		}
		dir := strings.TrimSuffix(element, "*")
		files, _ := os.ReadDir(dir + ".")
		var jars []string
		for _, file := range files {
			name := file.Name()
			ext := filepath.Ext(name)
			if (ext == ".jar" || ext == ".JAR") && !strings.Contains(name, ":") {
				jars = append(jars, dir+name)
			}
		}
		if len(jars) > 0 {
			elements[i] = strings.Join(jars, ":")
		}
	}
	return strings.Join(elements, ":")
}

// OpenPath indexes a class path as the given JDK release sees it. Like java it
// passes over elements that are missing or unreadable; Problems lists the latter.
func OpenPath(classPath string, release int) *Path {
	p := &Path{}
	seen := map[string]bool{}
	for element := range strings.SplitSeq(ExpandWildcards(classPath), ":") {
		// The JDK follows links here, but not in manifests' Class-Path.
		path, err := filepath.Abs(element)
		if err == nil {
			path, err = filepath.EvalSymlinks(path)
		}
		if err == nil {
			p.add(path, release, seen)
		}
	}
	return p
}

func (p *Path) add(path string, release int, seen map[string]bool) {
	info, err := os.Stat(path)
	if err != nil || seen[path] {
		return
	}
	seen[path] = true
	if info.IsDir() {
		p.entries = append(p.entries, entry{path: path})
	} else if err := p.addJar(path, release, seen); err != nil {
		p.problems = append(p.problems, fmt.Errorf("cannot read %s: %w", path, err))
	}
}

func (p *Path) addJar(path string, release int, seen map[string]bool) error {
	jar, err := openJar(path)
	if err != nil {
		return err
	}
	attributes, err := readManifest(&jar.Reader)
	if err != nil {
		return errors.Join(err, jar.Close())
	}
	newest := 0
	if strings.EqualFold(attributes["multi-release"], "true") {
		newest = release
	}
	p.entries = append(p.entries, entry{path, jar, indexJar(jar.File, newest)})
	for _, entry := range ResolveEntries(path, attributes["class-path"]) {
		p.add(entry, release, seen)
	}
	return nil
}

// ResolveEntries makes paths of a list of URLs in a jar's manifest, which may be relative to the jar.
func ResolveEntries(jar, list string) (paths []string) {
	absolute, _ := filepath.Abs(jar) // The jar has just been opened.
	base := &url.URL{Scheme: "file", Path: absolute}
	for reference := range strings.FieldsSeq(list) {
		target, err := base.Parse(reference)
		if err == nil && target.Scheme == "file" {
			paths = append(paths, filepath.Clean(target.Path))
		}
	}
	return paths
}

// indexJar picks, for each class, its newest version that is not newer than release.
func indexJar(files []*zip.File, release int) map[string]*zip.File {
	classes := make(map[string]*zip.File, len(files))
	versions := map[string]int{}
	for _, file := range files {
		name, version := file.Name, 0
		if rest, ok := strings.CutPrefix(name, "META-INF/versions/"); ok {
			var number string
			number, name, _ = strings.Cut(rest, "/")
			version, _ = strconv.Atoi(number)
			if version < 8 || version > release {
				continue
			}
		}
		class, isClass := className(name)
		if isClass && version >= versions[class] {
			classes[class] = file
			if version > 0 {
				versions[class] = version
			}
		}
	}
	return classes
}

func className(file string) (string, bool) {
	name, ok := strings.CutSuffix(file, ".class")
	return name, ok && name != "module-info"
}

// Entries lists the folders and jars in search order, as absolute paths, those
// that manifests add included.
func (p *Path) Entries() []string {
	paths := make([]string, len(p.entries))
	for i, e := range p.entries {
		paths[i] = e.path
	}
	return paths
}

// Problems says which elements exist but could not be read.
func (p *Path) Problems() []error { return p.problems }

// Class returns the class file for a name such as com/acme/Main, and the folder
// or jar that holds it. The error for a class that is nowhere is fs.ErrNotExist.
func (p *Path) Class(internalName string) (data []byte, origin string, err error) {
	if fs.ValidPath(internalName) {
		for _, e := range p.entries {
			if file, ok := e.classes[internalName]; ok {
				data, err := readEntry(file)
				return data, e.path, err
			}
			if e.jar != nil {
				continue
			}
			if data, err := ReadFile(os.DirFS(e.path), internalName+".class"); err == nil {
				return data, e.path, nil
			}
		}
	}
	return nil, "", fmt.Errorf("class %s: %w", internalName, fs.ErrNotExist)
}

// Classes yields each class's internal name once, in search order. It walks
// folders as it goes, so a caller that stops early does not pay for the rest.
func (p *Path) Classes() iter.Seq[string] {
	return func(yield func(string) bool) {
		seen := map[string]bool{}
		for _, e := range p.entries {
			for name := range e.names() {
				if !seen[name] && !yield(name) {
					return
				}
				seen[name] = true
			}
		}
	}
}

func (e entry) names() iter.Seq[string] {
	if e.jar != nil {
		return slices.Values(slices.Sorted(maps.Keys(e.classes)))
	}
	return func(yield func(string) bool) {
		_ = fs.WalkDir(os.DirFS(e.path), ".", func(path string, file fs.DirEntry, err error) error {
			name, isClass := className(path)
			switch {
			case err != nil: // an unreadable folder holds no class for java either
			case file.IsDir() && path != "." && strings.Contains(file.Name(), "."):
				return fs.SkipDir // cannot be a package; this spares .git
			case !file.IsDir() && isClass && !yield(name):
				return fs.SkipAll
			}
			return nil
		})
	}
}

// Close closes the jars.
func (p *Path) Close() error {
	var errs []error
	for _, e := range p.entries {
		if e.jar != nil {
			errs = append(errs, e.jar.Close())
		}
	}
	return errors.Join(errs...)
}
