//go:build long

package ctarget_test

import (
	"regexp"
	"testing"

	"example.com/vmdbg/vm/javatest"
)

func TestLongSQLitesFramesLieBetweenJavas(t *testing.T) {
	t.Parallel()
	const driver = "/usr/share/java/sqlite-jdbc.jar"
	classes := javatest.CompileWith(t, javatest.JDK(t, javatest.DefaultRelease), []string{"-g", "-cp", driver}, javatest.Testdata(t, "jni/jdk/Query.java"))
	got := javatest.Run(t, javatest.Binary(t), "--batch", "--ex", "break Twice.xFunc", "--ex", "continue", "--ex", "bt",
		"--ex", "break sqlite3_column_int", "--ex", "continue", "--ex", "delete", "--ex", "continue", "-cp", classes+":"+driver, "Query")
	want := `(?s)Twice.xFunc.* C +sqlite3_step +.*libsqlite3.so.*NativeDB.step.*Query.main.*breakpoint 2 in sqlite3_column_int.*\n42\n`
	if !regexp.MustCompile(want).MatchString(got.Stdout) {
		t.Errorf("got %+v", got)
	}
}
