package recording

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/javatest"
	"example.com/vmdbg/vm/journal"
	"example.com/vmdbg/vm/launch"
)

// recorded is the recording of a run in the current folder that has read classes/Main.class and no more.
func recorded(t *testing.T, args ...string) *Recording {
	t.Helper()
	args = append([]string{"--jdk", javatest.JDK(t, javatest.DefaultRelease).Home}, args...)
	program, err := launch.Parse(args, nil, func(string) string { return "" })
	if err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(t.TempDir(), "run.rec")
	log := journal.New()
	if _, err := Start(path, log, program, func(text string) { t.Error(text) }); err != nil {
		t.Fatal(err)
	}
	log.ClassRead("Main", []byte("first"))
	log.Finish("the test is over")
	r, err := Open(path)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestTheKeptRecordingOfVersion1Opens(t *testing.T) {
	r, err := Open(javatest.Testdata(t, "recordings/v1.rec"))
	if err != nil {
		t.Fatal(err)
	}
	if r.RulesVersion != 1 || r.Folder != "/mnt/work" || r.Program.JDK.Version != "21.0.10" || r.Ending != "the program exited with code 3" {
		t.Errorf("it follows rules %d, in %s, on %+v, and ends because %s", r.RulesVersion, r.Folder, r.Program.JDK, r.Ending)
	}
	if got, want := r.Command(), []string{"-cp", "classes", "Everything", "."}; !slices.Equal(got, want) {
		t.Errorf("its command is %q, want %q", got, want)
	}
}

func TestCommandGivesTheRunAgain(t *testing.T) {
	for _, want := range [][]string{
		{"--seed", "0", "-ea", "-Xmx32m", "-cp", "classes", "Main", "a b", ""},
		{"-Dkey=value", "-m", "app/p.Main"},
	} {
		if got := recorded(t, want...).Command(); !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestMatchNamesWhatDiffers(t *testing.T) {
	folder := t.TempDir()
	t.Chdir(folder)
	original := recorded(t, "-cp", "classes", "Main")
	t.Chdir(t.TempDir())
	for _, c := range []struct {
		name, class string
		change      func(*Recording)
		want        string
	}{
		{name: "the same", class: "first"},
		{name: "a class is gone"},
		{name: "older rules", change: func(r *Recording) { r.RulesVersion = 1 }},
		{name: "a class has changed", class: "second", want: "class Main in " + folder},
		{name: "newer rules", change: func(r *Recording) { r.RulesVersion = vm.RulesVersion + 1 }, want: "of the replay rules"},
		{name: "another processor", change: func(r *Recording) { r.Processor = "vax" }, want: `made on "vax"`},
		{name: "another JDK", change: func(r *Recording) { r.JDKHash = "00" }, want: "the JDK differs"},
	} {
		if err := os.RemoveAll(filepath.Join(folder, "classes")); err != nil {
			t.Fatal(err)
		}
		if c.class != "" {
			javatest.Files{"classes/Main.class": c.class}.Write(t, folder)
		}
		r := *original
		if c.change != nil {
			c.change(&r)
		}
		err := r.Match("")
		switch {
		case c.want == "" && (err != nil || r.Rules.Version != r.RulesVersion):
			t.Errorf("%s: got %v and the rules %+v", c.name, err, r.Rules)
		case c.want != "" && (err == nil || !strings.Contains(err.Error(), c.want)):
			t.Errorf("%s: got %v, want %q", c.name, err, c.want)
		}
	}
}

func TestAReplayFindsTheClassesOfAJarThatIsGone(t *testing.T) {
	folder := t.TempDir()
	t.Chdir(folder)
	javatest.Files{"booter.jar": javatest.Files{}.Jar(t, "Main-Class: Main", "Class-Path: classes/"), "classes/Main.class": "first"}.Write(t, folder)
	r := recorded(t, "-jar", "booter.jar")
	if err := errors.Join(os.Remove("booter.jar"), r.Match("")); err != nil {
		t.Fatal(err)
	}
	path := r.Local.OpenPath()
	defer path.Close()
	if _, _, err := path.Class("Main"); err != nil {
		t.Error(err)
	}
}
