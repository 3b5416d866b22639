//go:build long

package classpath_test

import (
	"bytes"
	"testing"

	"example.com/vmdbg/vm/classpath"
	"example.com/vmdbg/vm/javatest"
)

func TestLongCompressedImageFromJlink(t *testing.T) {
	jdk := javatest.JDK(t, 17)
	linked := &classpath.JDK{Home: t.TempDir() + "/runtime"}
	if r := javatest.Run(t, jdk.Tool("jlink"), "--add-modules=java.base", "--compress=2", "--output", linked.Home); r.ExitCode != 0 {
		t.Fatalf("jlink: %+v", r)
	}
	want, _, _ := openImage(t, jdk).Class("java/util/HashMap")
	got, _, _ := openImage(t, linked).Class("java/util/HashMap")
	if len(want) == 0 || !bytes.Equal(got, want) {
		t.Errorf("the compressed HashMap has %d bytes and differs from the plain one's %d", len(got), len(want))
	}
}
