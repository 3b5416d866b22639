package classpath_test

import (
	"archive/zip"
	"bytes"
	"errors"
	"io/fs"
	"slices"
	"testing"

	"example.com/vmdbg/vm/classpath"
)

// jar returns an archive of names, each followed by its content.
func jar(t *testing.T, entries ...string) string {
	var buf bytes.Buffer
	w := zip.NewWriter(&buf)
	for entry := range slices.Chunk(entries, 2) {
		f, err := w.Create(entry[0])
		must(t, err)
		_, err = f.Write([]byte(entry[1]))
		must(t, err)
	}
	must(t, w.Close())
	return buf.String()
}

func TestPath(t *testing.T) {
	const manifest = "META-INF/MANIFEST.MF"
	t.Chdir(t.TempDir())
	write(t, "classes/a/First.class", "folder")
	write(t, "classes/.git/Hidden.class", "")
	write(t, "lib/app.jar", "#!/bin/sh\nexec java -jar \"$0\"\n"+jar(t,
		manifest, "class-path: ../d%C3%A9ps/my%20l\r\n ib.jar absent.jar app.jar\r\n\r\nName: x\r\nClass-Path: ../no.jar\r\n",
		"a/First.class", "shadowed", "App.class", "app", "META-INF/versions/11/App.class", "not multi-release"))
	write(t, "lib/broken.jar", "not a zip")
	write(t, "lib/notes.txt", "")
	write(t, "no.jar", jar(t, "No.class", ""))
	write(t, "déps/my lib.jar", jar(t, manifest, "Multi-Release: true\n",
		"META-INF/versions/21/V.class", "21", "META-INF/versions/11/V.class", "11", "META-INF/versions/9/V.class", "9",
		"V.class", "base", "module-info.class", ""))

	for release, version := range map[int]string{17: "11", 21: "21"} {
		path := classpath.OpenPath("classes:absent:lib/*", release)
		for name, want := range map[string]string{"a/First": "folder", "App": "app", "V": version} {
			if data, _, err := path.Class(name); string(data) != want {
				t.Errorf("JDK %d: %s is %q, %v; want %q", release, name, data, err, want)
			}
		}
		for _, name := range []string{"No", "../classes/a/First"} {
			if _, _, err := path.Class(name); !errors.Is(err, fs.ErrNotExist) {
				t.Errorf("%s: got %v", name, err)
			}
		}
		if got := slices.Collect(path.Classes()); !slices.Equal(got, []string{"a/First", "App", "V"}) {
			t.Errorf("classes: %q", got)
		}
		if len(path.Entries()) != 3 || len(path.Problems()) != 1 {
			t.Errorf("entries %q, problems %q", path.Entries(), path.Problems())
		}
		must(t, path.Close())
	}
}

func TestExpandWildcards(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, name := range []string{"top.jar", "my lib/b.jar", "my lib/a.JAR", "my lib/c.zip", "my lib/sub/d.jar"} {
		write(t, name, "")
	}
	const want = "top.jar::my lib/a.JAR:my lib/b.jar:none/*:my lib/*.jar"
	if got := classpath.ExpandWildcards("*::my lib/*:none/*:my lib/*.jar"); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
