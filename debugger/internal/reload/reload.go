// Package reload finds and compiles the new code that a user wants in a running program. It is not offered as API.
package reload

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"example.com/vmdbg/vm/classfile"
	"example.com/vmdbg/vm/classpath"
	"example.com/vmdbg/vm/launch"
)

// Classes has class files by their internal names.
type Classes map[string][]byte

// Read adds a class file.
func (c Classes) Read(path string) error {
	data, err := classpath.ReadFile(os.DirFS(filepath.Dir(path)), filepath.Base(path))
	if err != nil {
		return fmt.Errorf("cannot read %s: %w", path, errors.Unwrap(err))
	}
	file, err := classfile.Parse(data)
	if err != nil {
		return fmt.Errorf("%s is no class file: %w", path, err)
	}
	c[file.Name] = data
	return nil
}

// ReadAll adds the class files below a folder.
func (c Classes) ReadAll(dir string) error {
	return filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".class" {
			return err
		}
		return c.Read(path)
	})
}

// A Workshop compiles edited sources. It keeps the classes in a folder of its own, so that it never
// writes into the user's build, and a restart can still run them.
type Workshop struct {
	dir string // empty until the first compilation
}

// A Job is sources to compile for a program.
type Job struct {
	Program  *launch.Program
	Sources  []string
	Encoding string
	// Like, unless nil, is a class that the build has made of one of the sources. The new ones get its options.
	Like *classfile.Class
}

// Compile adds the classes of a job to classes.
func (w *Workshop) Compile(ctx context.Context, job Job, classes Classes) (err error) {
	if w.dir == "" {
		w.dir, err = os.MkdirTemp("", "vmdbg-reloaded-")
	}
	if err != nil {
		return err
	}
	out, err := os.MkdirTemp("", "vmdbg-compiling-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(out)
	if err := launch.Javac(ctx, job.Program.JDK, out, w.options(job), job.Sources...); err != nil {
		return err
	}
	compiled := Classes{}
	if err := compiled.ReadAll(out); err != nil {
		return err
	}
	for name, data := range compiled {
		classes[name] = data
		path := filepath.Join(w.dir, name+".class")
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, data, 0o600)); err != nil {
			return err
		}
	}
	return nil
}

func (w *Workshop) options(job Job) []string {
	path := job.Program.OpenPath()
	defer path.Close()
	options := []string{"-implicit:none", "-sourcepath", "", "-cp", strings.Join(append([]string{w.dir}, path.Entries()...), ":")}
	if job.Encoding != "" {
		options = append(options, "-encoding", job.Encoding)
	}
	if job.Like == nil {
		return options
	}
	// The release decides how nested classes reach each other's private members, so it must stay the same.
	release := strconv.Itoa(8 + max(int(job.Like.Major)-classfile.Java8, 0))
	options = append(options, "-source", release, "-target", release)
	if job.Like.Minor == classfile.PreviewMinor {
		options = append(options, "--enable-preview")
	}
	for _, m := range job.Like.Methods {
		if len(m.Parameters) > 0 && m.Parameters[0].Name != "" && m.Name != "<init>" {
			return append(options, "-parameters")
		}
	}
	return options
}

// ForRestart returns a program with the workshop's classes ahead of its own, other than those that its
// build has made again since.
func (w *Workshop) ForRestart(program *launch.Program) (*launch.Program, error) {
	if w.dir == "" || program.ClassPath == "" {
		return program, nil
	}
	own := program.WithClassPath(strings.TrimPrefix(program.ClassPath, w.dir+":"))
	built := own.OpenPath()
	defer built.Close()
	kept := Classes{}
	if err := kept.ReadAll(w.dir); err != nil {
		return nil, err
	}
	for name := range kept {
		path := filepath.Join(w.dir, name+".class")
		if _, origin, err := built.Class(name); err == nil && ModifiedAt(origin, name).After(ModifiedAt(path, "")) {
			if err := os.Remove(path); err != nil {
				return nil, err
			}
		}
	}
	return own.WithClassPath(w.dir + ":" + own.ClassPath), nil
}

// Close removes the workshop's classes.
func (w *Workshop) Close() error { return os.RemoveAll(w.dir) }

// ModifiedAt is when a file was last written, or a class in a folder. It is zero for one that is missing.
func ModifiedAt(path, class string) time.Time {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return time.Time{}
	case info.IsDir():
		return ModifiedAt(filepath.Join(path, class+".class"), "")
	}
	return info.ModTime()
}
