package classpath

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"strings"
)

// maxEntrySize bounds what is read from a jar, whose entries may inflate to any size.
const maxEntrySize = 64 << 20

// A manifest is the main section of a jar's manifest, keyed in lower case.
type manifest map[string]string

func parseManifest(text string) manifest {
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
	main, _, _ := strings.Cut(text, "\n\n")
	attributes := manifest{}
	for line := range strings.Lines(strings.ReplaceAll(main, "\n ", "")) {
		if key, value, ok := strings.Cut(line, ":"); ok {
			attributes[strings.ToLower(key)] = strings.TrimSpace(value)
		}
	}
	return attributes
}

func readManifest(jar *zip.Reader) (manifest, error) {
	for _, file := range jar.File {
		if strings.EqualFold(file.Name, "META-INF/MANIFEST.MF") {
			text, err := readEntry(file)
			return parseManifest(string(text)), err
		}
	}
	return nil, nil
}

// JarAttribute returns an attribute, such as Main-Class, from the main section
// of a jar's manifest, or "" if there is none.
func JarAttribute(path, name string) (string, error) {
	jar, err := openJar(path)
	if err != nil {
		return "", err
	}
	defer jar.Close()
	attributes, err := readManifest(&jar.Reader)
	return attributes[strings.ToLower(name)], err
}

func openJar(path string) (*zip.ReadCloser, error) {
	jar, err := zip.OpenReader(path)
	if errors.Is(err, zip.ErrInsecurePath) {
		err = nil // nothing is extracted
	}
	return jar, err
}

func readEntry(file *zip.File) ([]byte, error) {
	if file.UncompressedSize64 > maxEntrySize {
		return nil, fmt.Errorf("%s is larger than %d MiB", file.Name, maxEntrySize>>20)
	}
	r, err := file.Open()
	if err != nil {
		return nil, err
	}
	defer r.Close()
	return io.ReadAll(r)
}
