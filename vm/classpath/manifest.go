package classpath

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"

	"example.com/vmdbg/vm/classfile"
)

// maxFileSize bounds what is read whole. A jar's entries may inflate to any size.
const maxFileSize = classfile.MaxSize

// A Manifest is the main section of a jar's manifest, keyed in lower case.
type Manifest map[string]string

func parseManifest(text string) Manifest {
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
	main, _, _ := strings.Cut(text, "\n\n")
	attributes := Manifest{}
	for line := range strings.Lines(strings.ReplaceAll(main, "\n ", "")) {
		if key, value, ok := strings.Cut(line, ":"); ok {
			attributes[strings.ToLower(key)] = strings.TrimSpace(value)
		}
	}
	return attributes
}

func readManifest(jar *zip.Reader) (Manifest, error) {
	for _, file := range jar.File {
		if strings.EqualFold(file.Name, "META-INF/MANIFEST.MF") {
			text, err := readEntry(file)
			return parseManifest(string(text)), err
		}
	}
	return nil, nil
}

// Get returns an attribute, such as Main-Class, or "" if there is none.
func (m Manifest) Get(name string) string { return m[strings.ToLower(name)] }

// JarManifest reads a jar's manifest. That of a jar without one is empty.
func JarManifest(path string) (Manifest, error) {
	jar, err := openJar(path)
	if err != nil {
		return nil, err
	}
	defer jar.Close()
	return readManifest(&jar.Reader)
}

// JarAttribute is one attribute of JarManifest.
func JarAttribute(path, name string) (string, error) {
	attributes, err := JarManifest(path)
	return attributes.Get(name), err
}

func openJar(path string) (*zip.ReadCloser, error) {
	jar, err := zip.OpenReader(path)
	if errors.Is(err, zip.ErrInsecurePath) {
		err = nil // nothing is extracted
	}
	return jar, err
}

func readEntry(file *zip.File) ([]byte, error) {
	r, err := file.Open()
	if err != nil {
		return nil, err
	}
	defer r.Close()
	return readAll(r, file.FileInfo())
}

// ReadFile reads a class or source file, unless it is past the limit.
func ReadFile(files fs.FS, name string) ([]byte, error) {
	file, err := files.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	return readAll(file, info)
}

func readAll(r io.Reader, info fs.FileInfo) (data []byte, err error) {
	if info.Size() <= maxFileSize { // a pipe or a device does not know its size
		data, err = io.ReadAll(io.LimitReader(r, maxFileSize+1))
		if len(data) <= maxFileSize {
			return data, err
		}
	}
	return nil, &fs.PathError{Op: "read", Path: info.Name(), Err: fmt.Errorf("it is larger than the limit of %d MiB", maxFileSize>>20)}
}
