package launch

import (
	"errors"
	"os"
	"slices"
	"strings"
	"testing"

	"example.com/vmdbg/vm/javatest"
)

func TestOutlineFindsTheMainClass(t *testing.T) {
	const main = " { public static void main(String[] a) {} } "
	for source, want := range map[string]string{
		"package a . /* ; */ b;\r\npublic class File" + main:                    "a.b/File",
		"// class No\n/* class No */ @A(No.class) final class Café" + main:      "/Café",
		"package a.record; import record.B; record R(int x)" + main:             "a.record/R",
		"class Helper { class Inner" + main + "} class Second" + main:           "/Second",
		"class First" + main + "public class File" + main:                       "/First",
		"interface Shape {} public class File extends App {} ;;":                "/File",
		`class A { String s = "}\"", t = """` + "\n" + `"}"""; } enum E` + main: "/E",
		`class A { char c = '}', d = '"'; } enum E` + main:                      "/E",
		"record Point(int x) {} void main() { }":                                "/File",
	} {
		o := scanOutline(source)
		if got := o.pkg + "/" + o.mainType("File"); got != want {
			t.Errorf("%s: got %s, want %s", source, got, want)
		}
	}
}

func TestSourceIsCompiledOnlyWhenItChanges(t *testing.T) {
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	root := t.TempDir() + "/my sources é"
	write(t, root+"/shop/Prices.java", "package shop; class Prices { static final int TEA = 3; }")
	write(t, root+"/shop/try-it.java", "\ufeff"+`package shop;
		public class Till { public static void main(String[] args) { System.out.print(Prices.TEA); } }`)
	launch := func(want string) *Program {
		p, err := Parse([]string{root + "/shop/try-it.java"}, nil, environment(t))
		must(t, err)
		if got := javatest.Run(t, p.JDK.Tool("java"), "-cp", p.ClassPath, p.Main); got.Stdout != want {
			t.Fatalf("got %+v, want %s", got, want)
		}
		return p
	}
	if p := launch("3"); !slices.Contains(p.SourceDirs, root) {
		t.Errorf("the sources are said to be in %q", p.SourceDirs)
	}

	t.Setenv("JDK_JAVAC_OPTIONS", "--break-javac")
	launch("3")
	must(t, os.Unsetenv("JDK_JAVAC_OPTIONS"))

	write(t, root+"/shop/Prices.java", "package shop; class Prices { static final int TEA = 4; }")
	launch("4")

	write(t, root+"/shop/try-it.java", "package shop;\npublic class Till { int x = ; }")
	_, err := Parse([]string{root + "/shop/try-it.java"}, nil, environment(t))
	if _, ok := errors.AsType[*ProgramError](err); !ok || !strings.Contains(err.Error(), root+"/shop/try-it.java:2: error") {
		t.Errorf("got %v", err)
	}
}
