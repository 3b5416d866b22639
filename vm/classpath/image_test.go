package classpath_test

import (
	"bytes"
	"os"
	"strings"
	"testing"

	"example.com/vmdbg/vm/classpath"
	"example.com/vmdbg/vm/javatest"
)

func openImage(t testing.TB, jdk *classpath.JDK) *classpath.Image {
	image, err := classpath.OpenImage(jdk)
	must(t, err)
	t.Cleanup(func() { must(t, image.Close()) })
	return image
}

func TestImageFindsEveryClassThatItLists(t *testing.T) {
	jdk := javatest.JDK(t, 17)
	image := openImage(t, jdk)
	count := 0
	for module, name := range image.Classes() {
		data, found, ok := image.Class(name)
		if !ok || found != module || !bytes.HasPrefix(data, []byte("\xca\xfe\xba\xbe")) {
			t.Fatalf("%s/%s: found %v, in %q", module, name, ok, found)
		}
		count++
	}
	if count < 20000 {
		t.Errorf("only %d classes", count)
	}
	if object, _, _ := image.Class("java/lang/Object"); int(object[7]) != jdk.MaxClassVersion() {
		t.Errorf("Object has version %d, want %d", object[7], jdk.MaxClassVersion())
	}
	for _, name := range []string{"", "/", "Main", "java/lang/Absent", "java.lang/Object", "java/lang/", strings.Repeat("a/", 500)} {
		if _, _, ok := image.Class(name); ok {
			t.Errorf("found %q", name)
		}
	}
	for pkg, want := range map[string]string{"java/lang": "java.base", "java.sql": "java.sql", "java": "", "com/acme": ""} {
		if got := image.ModuleOf(pkg); got != want {
			t.Errorf("ModuleOf(%q) = %q, want %q", pkg, got, want)
		}
	}
}

func TestDamagedImageIsRefused(t *testing.T) {
	whole := openImage(t, javatest.JDK(t, 17)).Bytes()
	jdk := &classpath.JDK{Home: t.TempDir()}
	for size, want := range map[int]string{0: "empty", 10: "not a runtime image", 1000: "index is truncated", 4 << 20: "it is truncated"} {
		write(t, jdk.ImagePath(), string(whole[:size]))
		if _, err := classpath.OpenImage(jdk); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%d bytes: got %v, want %q", size, err, want)
		}
	}
	must(t, os.Remove(jdk.ImagePath()))
	if _, err := classpath.OpenImage(jdk); err == nil {
		t.Error("opened an image that does not exist")
	}
}

func BenchmarkImageClass(b *testing.B) {
	image := openImage(b, javatest.JDK(b, 17))
	for b.Loop() {
		image.Class("java/util/concurrent/ConcurrentHashMap")
	}
}
