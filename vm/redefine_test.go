package vm_test

import (
	"errors"
	"strings"
	"testing"

	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/javatest"
)

// edited is a program that reports, stops and reports again.
// Each case replaces some text of it.
const edited = `import java.util.*;
import java.util.function.*;
public class Edited {
	static int counter = 10;
	static Supplier<String> first, second;
	static Base object = new Derived();
	/*fields*/
	static class Base { String name() { return "base"; } static String kind() { return "base"; } }
	static class Derived extends Base { /*members*/ public String toString() { return "own"; } }
	enum Colour { RED /*colours*/ }
	static void makeLambdas() {
		/*lambdas*/
		first = () -> "one";
		second = () -> "two";
	}
	static String report() { return counter + " " + first.get() + " " + second.get() + " " + object.name() + " " + Derived.kind() + " " + object.toString().startsWith("own") /*report*/; }
	static void stop() {}
	public static void main(String[] args) {
		makeLambdas();
		Colour.values();
		for (int i = 0; i < 2; i++) {
			counter++;
			System.out.println(report());
			if (i == 0) stop();
		}
	}
}`

// redefineAtStop runs Edited to its stop, and gives all its classes the code that some replacements lead to.
func redefineAtStop(t *testing.T, replacements ...string) (*subject, error) {
	t.Helper()
	s := boot(t, nil, "-cp", javatest.CompileText(t, "Edited.java", edited), "Edited")
	stopping := s.Subscribe(vm.Listener{Instruction: func(*vm.Thread, bool, bool) { s.Stop() }})
	stopping.AddProbe(s.main.DeclaredMethod("stop", ""), 0)
	s.run()
	stopping.Cancel()
	var versions []vm.NewVersion
	for name, data := range javatest.FilesIn(t, javatest.CompileText(t, "Edited.java", strings.NewReplacer(replacements...).Replace(edited))) {
		versions = append(versions, vm.NewVersion{Class: s.main.Loader.Loaded(strings.TrimSuffix(name, ".class")), Data: []byte(data)})
	}
	_, err := s.Current().RedefineAside(t.Context(), 100_000_000, vm.Members, versions)
	return s, err
}

func TestMembersComeAndGo(t *testing.T) {
	t.Parallel()
	for name, each := range map[string]struct {
		replacements []string
		want         string
	}{
		"a lambda before the others": {[]string{"/*lambdas*/", `first = () -> "zero";`}, "12 one two base base true"},
		"a changed lambda":           {[]string{`"two"`, `"deux"`}, "12 one deux base base true"},
		"overrides come and go": {
			[]string{`/*members*/ public String toString() { return "own"; }`, `String name() { return "derived"; } static String kind() { return "hiding"; }`},
			"12 one two derived hiding false",
		},
		"static fields": {
			[]string{
				"/*fields*/", `static final int SIZE = 3; static String word = counter > 5 ? "big" : "small"; static List<Integer> list = new ArrayList<>();
					static { for (int i = 0; i < SIZE; i++) list.add(i); }`,
				"/*report*/", `+ " " + word + list`,
			},
			"12 one two base base true big[0, 1, 2]",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s, err := redefineAtStop(t, each.replacements...)
			if err != nil {
				t.Fatal(err)
			}
			for frame := range s.Current().Frames() {
				if frame.Method.IsObsolete() {
					t.Errorf("%s has not changed, but its frame is in an old body", frame.Method)
				}
			}
			if got, want := s.finish(), "11 one two base base true\n"+each.want+"\n"; got != want {
				t.Errorf("got\n%swant\n%s", got, want)
			}
		})
	}
}

func TestARefusalNamesTheCauseAndChangesNothing(t *testing.T) {
	t.Parallel()
	for want, replacements := range map[string][]string{
		"the new instance field size":       {"/*members*/", "int size;"},
		"the new constant GREEN":            {"/*colours*/", ", GREEN"},
		"its interfaces have changed":       {"Derived extends Base", "Derived extends Base implements Cloneable"},
		"initialised together with an old ": {"/*fields*/", "static int other; static { other = counter = 3; }"},
	} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			s, err := redefineAtStop(t, append(replacements, `"two"`, `"deux"`)...)
			if _, refused := errors.AsType[*vm.Refusal](err); !refused || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v", err)
			}
			if got := s.finish(); !strings.HasSuffix(got, "12 one two base base true\n") {
				t.Errorf("then it printed\n%s", got)
			}
		})
	}
}
