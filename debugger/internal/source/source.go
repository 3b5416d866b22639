// Package source finds the source files of classes. It is not offered as API.
package source

import (
	"archive/zip"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"example.com/vmdbg/vm/classpath"
)

// A File is the text of a source file.
type File struct {
	Path  string // for a file in an archive, archive!/name
	Lines []string
	// Modified is when a file outside an archive was last written. For any other it is zero.
	Modified time.Time

	imports []Import // nil until they are asked for
}

// A Class is what is known of a class whose source is wanted.
type Class struct {
	Name       string // internal
	SourceFile string
	Module     string // the JDK's module that holds it, if any
	Origin     string // the folder or jar that holds it, if known
}

// A Finder searches for source, and remembers what it has read.
type Finder struct {
	given    []string
	jdkHome  string
	charset  encoding.Encoding
	archives map[string]*zip.ReadCloser // nil for a path that is no archive
	files    map[Class]*File            // nil for a class without source
}

// CheckEncoding fails for a name that NewFinder does not know.
func CheckEncoding(name string) error {
	if _, err := htmlindex.Get(name); err != nil {
		return fmt.Errorf("%s is no known encoding; try a name such as UTF-8, ISO-8859-1, windows-1252 or Shift_JIS", name)
	}
	return nil
}

// NewFinder returns a finder that tries the given folders and jars first. The program's files are in
// the named encoding, or in UTF-8 if there is none, unless they begin with a byte order mark.
func NewFinder(given []string, jdkHome, encodingName string) *Finder {
	charset, err := htmlindex.Get(encodingName)
	if err != nil {
		charset = encoding.Nop
	}
	return &Finder{given: given, jdkHome: jdkHome, charset: charset, archives: map[string]*zip.ReadCloser{}, files: map[Class]*File{}}
}

// Close closes the archives and forgets the files. The finder reads them anew if it is used again.
func (f *Finder) Close() (err error) {
	for _, archive := range f.archives {
		if archive != nil {
			err = errors.Join(err, archive.Close())
		}
	}
	clear(f.archives)
	clear(f.files)
	return err
}

// Find returns a class's source, or nil.
func (f *Finder) Find(c Class) *File {
	file, known := f.files[c]
	if !known {
		file = f.search(c)
		f.files[c] = file
	}
	return file
}

// Read reads the file at a path as it is now, or returns nil.
func (f *Finder) Read(name string) *File {
	return f.first(f.charset, []string{filepath.Dir(name)}, filepath.Base(name))
}

func (f *Finder) search(c Class) *File {
	base := path.Base(c.SourceFile) // the class file may say anything
	name := path.Join(path.Dir(c.Name), base)
	if c.Module != "" {
		roots := append(f.given[:len(f.given):len(f.given)], filepath.Join(f.jdkHome, "lib", "src.zip"))
		return f.first(encoding.Nop, roots, path.Join(c.Module, name), name)
	}
	if file := f.first(f.charset, f.given, name, base); file != nil {
		return file
	}
	roots := append(rootsNear(c.Origin), projectRoots(".")...)
	if path.Ext(base) == ".java" {
		return f.first(f.charset, roots, name)
	}
	return f.first(f.charset, roots, name, base) // other languages do not tie folders to packages
}

func (f *Finder) first(charset encoding.Encoding, roots []string, names ...string) *File {
	for _, name := range names {
		for _, root := range roots {
			files, where := f.open(root, name)
			text, err := classpath.ReadFile(files, name)
			if err == nil {
				text, _, err = transform.Bytes(unicode.BOMOverride(charset.NewDecoder()), text)
			}
			if err != nil {
				continue
			}
			file := &File{Path: where, Lines: splitLines(string(text))}
			if info, err := os.Stat(where); err == nil {
				file.Modified = info.ModTime()
			}
			return file
		}
	}
	return nil
}

func (f *Finder) open(root, name string) (files fs.FS, where string) {
	archive, known := f.archives[root]
	if !known {
		archive, _ = zip.OpenReader(root) // anything else is read as a folder
		f.archives[root] = archive
	}
	if archive != nil {
		return archive, root + "!/" + name
	}
	return os.DirFS(root), filepath.Join(root, name)
}

// splitLines breaks lines where javac does.
func splitLines(text string) []string {
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
	return strings.Split(strings.TrimSuffix(text, "\n"), "\n")
}

// projectDepth is how far below a project its build tool puts classes: build/classes/java/main.
const projectDepth = 4

// rootsNear lists the places where builds keep the source of a folder or jar of classes.
func rootsNear(origin string) []string {
	if origin == "" {
		return nil
	}
	roots := []string{origin}
	if stem, isJar := strings.CutSuffix(origin, ".jar"); isJar {
		roots = append(roots, stem+"-sources.jar")
		// Gradle's cache gives each file of an artifact a folder of its own.
		artifact := filepath.Dir(filepath.Dir(origin))
		folders, _ := os.ReadDir(artifact)
		for _, folder := range folders {
			roots = append(roots, filepath.Join(artifact, folder.Name(), filepath.Base(stem)+"-sources.jar"))
		}
	}
	for range projectDepth {
		origin = filepath.Dir(origin)
		roots = append(roots, projectRoots(origin)...)
	}
	return roots
}

func projectRoots(project string) []string {
	var roots []string
	for _, folder := range []string{"src/main/java", "src/test/java", "src/main/kotlin", "src/test/kotlin", "src", "."} {
		roots = append(roots, filepath.Join(project, folder))
	}
	return roots
}
