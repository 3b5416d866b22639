package launch

import (
	"flag"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"example.com/vmdbg/vm/javatest"
)

func TestArgfileIsSplitAsJavaDoes(t *testing.T) {
	classes := javatest.CompileText(t, "Echo.java", `class Echo {
		public static void main(String[] args) { System.out.print(String.join("\0", args)); }
	}`)
	const text = "# a comment\r\n\r\n  -ea Echo plain\tc:\\dir\f\"two words\" 'it\"s' mid\" \"dle \"\" # trailing 'comment\n" +
		`"a\tb\n\\\q#" "con\` + "\r\n     \ttinued\" \"open quote\n@nested @@twice é\rcut#short\nlast"
	t.Chdir(t.TempDir())
	write(t, "args", text)
	want := strings.Split(javatest.Java(t, "-cp", classes, "@args", "@after").Stdout, "\x00")
	if got := parse(t, "@args @after").Args; len(want) < 10 || !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func TestArgfileExpansion(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "path", "a:b")
	write(t, "empty", "# nothing\n")
	write(t, "marked", "\xef\xbb\xbfMain")
	write(t, "wide", "\xff\xfeM\x00a\x00i\x00n\x00\r\x00\n\x00")
	for line, want := range map[string][2]string{
		"@empty -cp @path Main":  {"a:b", "Main"},
		"-cp @@path @marked":     {"@path", "Main"},
		"@wide":                  {".", "Main"},
		"--disable-@files @path": {".", "@path"},
	} {
		if p := parse(t, line); [2]string{p.ClassPath, p.Main} != want {
			t.Errorf("%s: got %q and %q, want %q", line, p.ClassPath, p.Main, want)
		}
	}
}

func TestAnyArgumentSurvivesQuoting(t *testing.T) {
	must(t, flag.Set("rapid.seed", "1"))
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\r", `\r`)
	rapid.Check(t, func(t *rapid.T) {
		args := rapid.SliceOf(rapid.StringOf(rapid.RuneFrom([]rune("an é\\\"'#@\t\r\n")))).Draw(t, "args")
		text := ""
		for _, arg := range args {
			text += `"` + escape.Replace(arg) + `"` + rapid.SampledFrom([]string{" ", "\r\n", "\n\n", " # \"\n"}).Draw(t, "gap")
		}
		if got := splitArgfile(text); !slices.Equal(got, args) {
			t.Fatalf("%q gave %q", text, got)
		}
	})
}

// FuzzArgfile checks that the arguments of any file, written out in quotes, are read again unchanged.
func FuzzArgfile(f *testing.F) {
	f.Add("-cp 'a b' \"c\\\n  d\\t\" # comment\r\nMain ''")
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\r", `\r`)
	f.Fuzz(func(t *testing.T, text string) {
		_, _ = splitVariable(text)
		args := splitArgfile(text)
		quoted := ""
		for _, arg := range args {
			quoted += `"` + escape.Replace(arg) + `" `
		}
		if again := splitArgfile(quoted); !slices.Equal(again, args) {
			t.Fatalf("%q became %q", args, again)
		}
	})
}

func FuzzOutline(f *testing.F) {
	f.Add("package a.b; /* c */ import d.*; @E(\"f\") public class G { char h = '{'; String i = \"\"\"\n\"\"\"; } void main() {} // j")
	f.Fuzz(func(_ *testing.T, text string) { scanOutline(text) })
}
