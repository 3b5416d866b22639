package main_test

import (
	"slices"
	"strings"
	"testing"

	"example.com/vmdbg/vm/javatest"
)

func TestNativesListsOnlyWhatIsMissing(t *testing.T) {
	t.Parallel()
	got := javatest.Run(t, javatest.Binary(t), "natives")
	missing := strings.Fields(got.Stdout)
	if got.ExitCode != 0 || !slices.IsSorted(missing) {
		t.Fatalf("want a sorted list, got %+v", got)
	}
	// Sockets Direct Protocol has gone from Linux.
	if !slices.Contains(missing, "sun/net/sdp/SdpSupport.create0()I") {
		t.Errorf("a method without a body is not listed:\n%s", got.Stdout)
	}
	for _, method := range missing {
		class, _, _ := strings.Cut(method, ".")
		if slices.Contains([]string{"java/lang/Class", "java/lang/Thread", "java/lang/invoke/VarHandle", "jdk/internal/misc/Unsafe"}, class) {
			t.Errorf("%s is listed as missing", method)
		}
	}
}

func TestUnsupportedFeaturesAreRefusedByName(t *testing.T) {
	t.Parallel()
	classes := javatest.CompileText(t, "Refused.java", `
public class Refused {
    public static void main(String[] args) throws Exception {
        try {
            System.loadLibrary("awt_xawt");
        } catch (UnsatisfiedLinkError e) {
            System.out.println(e.getMessage());
        }
        var factory = Class.forName("java.lang.LiveStackFrame").getMethod("getStackWalker");
        factory.setAccessible(true);
        try {
            ((StackWalker) factory.invoke(null)).forEach(frame -> {});
        } catch (UnsupportedOperationException e) {
            System.out.println(e.getMessage());
        }
    }
}`)
	got := javatest.Run(t, javatest.Binary(t), "run", "--add-opens", "java.base/java.lang=ALL-UNNAMED", "-cp", classes, "Refused")
	for _, feature := range []string{"windows on a screen", "LiveStackFrame"} {
		if !strings.Contains(got.Stdout, "vmdbg does not support "+feature) {
			t.Errorf("%s is not refused by name: %+v", feature, got)
		}
	}
}
