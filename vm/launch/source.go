package launch

// A .java argument is compiled into the user's cache folder:
//
//	KEY.sources   the other source files that javac used last time, one a line
//	DIGEST/       the classes
//
// KEY covers the file, the JDK and the options; DIGEST covers those other
// sources as well. A folder appears by a rename and never changes afterwards,
// so sessions share the cache without locks, and one that is running keeps its
// classes when the source is edited.

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/vmdbg/vm/classpath"
)

type compiled struct {
	mainClass  string
	classDir   string
	sourceDirs []string
}

type sourceFile struct {
	outline
	path string // absolute
	text string
	stem string // the name under which javac must see it, without .java
	root string // where its package's tree starts
	// needsCopy says that javac would refuse the file for its name or its byte order mark.
	needsCopy bool
}

func readSource(name string) (*sourceFile, error) {
	path, err := filepath.Abs(name)
	if err != nil {
		return nil, err
	}
	data, err := classpath.ReadFile(os.DirFS(filepath.Dir(path)), filepath.Base(path))
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", name, errors.Unwrap(err))
	}
	s := &sourceFile{path: path, text: strings.TrimPrefix(string(data), "\ufeff"), stem: strings.TrimSuffix(filepath.Base(path), ".java")}
	if strings.HasPrefix(s.text, "#!") && !strings.HasSuffix(path, ".java") {
		s.text = "//" + s.text[2:]
	}
	s.outline = scanOutline(s.text)
	if s.publicType != "" && !s.implicit {
		s.stem = s.publicType
	}
	s.root = strings.TrimSuffix(filepath.Dir(path), "/"+strings.ReplaceAll(s.pkg, ".", "/")) + "/"
	s.needsCopy = filepath.Base(path) != s.stem+".java" || s.text != string(data)
	return s, nil
}

// A Script is a program that was given as a source file.
type Script struct {
	File      string
	ClassPath string
	Options   []string // for javac
}

// Compile brings the classes of a program that has a Script up to date with its source.
func (p *Program) Compile() error {
	built, err := compileSource(p.JDK, p.Script.File, p.Script.ClassPath, p.Script.Options)
	if err != nil {
		return err
	}
	p.Main = built.mainClass
	p.SourceDirs = built.sourceDirs
	*p = *p.WithClassPath(built.classDir + ":" + p.Script.ClassPath)
	return nil
}

func compileSource(jdk *classpath.JDK, name, classPath string, options []string) (compiled, error) {
	source, err := readSource(name)
	if err != nil {
		return compiled{}, err
	}
	cache, err := os.UserCacheDir()
	if err == nil {
		cache = filepath.Join(cache, "vmdbg", "classes")
		err = os.MkdirAll(cache, 0o700)
	}
	if err != nil {
		return compiled{}, fmt.Errorf("no cache folder to compile %s into: %w", name, err)
	}
	options = append([]string{"-cp", classPath, "-sourcepath", source.root}, options...)
	key := digest(slices.Concat([]string{jdk.Home, jdk.Version, source.path, source.text}, options, jarStamps(classPath)))
	listing := filepath.Join(cache, key+".sources")
	dirFor := func(others []string) string {
		parts := []string{key}
		for _, path := range others {
			text, _ := os.ReadFile(path) // one that is gone counts as changed
			parts = append(parts, path, string(text))
		}
		return filepath.Join(cache, digest(parts))
	}

	listed, _ := os.ReadFile(listing)
	dir := dirFor(strings.FieldsFunc(string(listed), func(r rune) bool { return r == '\n' }))
	if _, err := os.Stat(dir); err != nil {
		scratch, err := os.MkdirTemp(cache, "compiling-")
		if err != nil {
			return compiled{}, err
		}
		defer os.RemoveAll(scratch)
		if err := source.javac(jdk, scratch, options); err != nil {
			return compiled{}, fmt.Errorf("cannot compile %s: %w", name, err)
		}
		others := source.othersCompiled(scratch)
		dir = dirFor(others)
		err = os.Rename(scratch, dir)
		if err != nil && !errors.Is(err, fs.ErrExist) {
			return compiled{}, err
		}
		if err := os.WriteFile(listing, []byte(strings.Join(others, "\n")), 0o600); err != nil {
			return compiled{}, err
		}
	}

	built := compiled{
		mainClass:  strings.TrimPrefix(source.pkg+"."+source.mainType(source.stem), "."),
		classDir:   dir,
		sourceDirs: slices.Compact([]string{filepath.Clean(source.root), filepath.Dir(source.path)}),
	}
	if source.needsCopy {
		built.sourceDirs = slices.Insert(built.sourceDirs, 0, dir)
	}
	return built, nil
}

func (s *sourceFile) javac(jdk *classpath.JDK, out string, options []string) error {
	input := s.path
	if s.needsCopy {
		input = filepath.Join(out, strings.ReplaceAll(s.pkg, ".", "/"), s.stem+".java")
		if err := errors.Join(os.MkdirAll(filepath.Dir(input), 0o700), os.WriteFile(input, []byte(s.text), 0o600)); err != nil {
			return err
		}
	}
	if err := Javac(context.Background(), jdk, out, append([]string{"-Xprefer:source"}, options...), input); err != nil {
		return errors.New(strings.ReplaceAll(err.Error(), input, s.path))
	}
	return nil
}

// othersCompiled lists the sources that javac found for itself, judging by the classes in out.
func (s *sourceFile) othersCompiled(out string) []string {
	var others []string
	classes := classpath.OpenPath(out, 0)
	defer classes.Close()
	for class := range classes.Classes() {
		if path := s.root + class + ".java"; path != s.path && isFile(path) {
			others = append(others, path)
		}
	}
	return others
}

// jarStamps changes when a jar does, whose constants javac may have copied.
func jarStamps(classPath string) []string {
	var stamps []string
	for _, path := range filepath.SplitList(classPath) {
		info, err := os.Stat(path)
		if err == nil && !info.IsDir() {
			stamps = append(stamps, fmt.Sprint(info.Size(), info.ModTime().UnixNano()))
		}
	}
	return stamps
}

func digest(parts []string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return fmt.Sprintf("%x", sum[:12])
}
