//go:build long

package released

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"example.com/vmdbg/vm/javatest"
)

// An offer is a set of things on which users may rely, each spelt as a line.
type offer map[string]bool

// keeps fails for each released line that is gone. There must be enough of them to show that the listing works.
func (today offer) keeps(t *testing.T, released offer, atLeast int) {
	t.Helper()
	if len(released) < atLeast {
		t.Fatalf("only %d things were found in the release: %v", len(released), released)
	}
	for _, line := range slices.Sorted(maps.Keys(released)) {
		if !today[line] {
			t.Errorf("released, and gone: %s", line)
		}
	}
}

func TestLongFlagsAndCommandsRemain(t *testing.T) {
	eachRelease(t, func(t *testing.T, r release) {
		names(t, r, javatest.Binary(t)).keeps(t, names(t, r, r.binary), 100)
	})
}

var (
	subcommandInHelp = regexp.MustCompile(`(?m)^  vmdbg (\w+)`)
	flagInHelp       = regexp.MustCompile(`(?m)^  (--[\w-]+)`)
)

// names lists the subcommands, flags, commands and aliases that a binary's help has.
func names(t *testing.T, r release, binary string) offer {
	found := offer{}
	for _, subcommand := range subcommandInHelp.FindAllStringSubmatch(javatest.Run(t, binary, "help").Stdout, -1) {
		found["vmdbg "+subcommand[1]] = true
		for _, flag := range flagInHelp.FindAllStringSubmatch(javatest.Run(t, binary, "help", subcommand[1]).Stdout, -1) {
			found["vmdbg "+subcommand[1]+" "+flag[1]] = true
		}
	}
	session := javatest.Run(t, binary, "--batch", "--json", "--ex", "help", "-cp", r.classes(t, "bench/Hello.java"), "Hello")
	for line := range strings.Lines(session.Stdout) {
		var help struct {
			Commands []struct {
				Name    string
				Aliases []string
			}
		}
		if err := json.Unmarshal([]byte(line), &help); err != nil {
			t.Fatal(err, line)
		}
		for _, command := range help.Commands {
			for _, spelling := range append(command.Aliases, command.Name) {
				found[spelling+" as the command "+command.Name] = true
			}
		}
	}
	return found
}

// The release's own transcripts use every command. The subcommands that are not sessions come after them.
func TestLongJSONFieldsRemain(t *testing.T) {
	eachRelease(t, func(t *testing.T, r release) {
		var commandLines [][]string
		for _, path := range r.glob(t, "transcripts/*.txt") {
			commandLines = append(commandLines, r.sessionOf(t, path))
		}
		scenarios, hangs, rare := r.classes(t, "scenarios/*.java"), r.classes(t, "hangs/*.java"), r.classes(t, "hunt/rare/*.java")
		const categories = "calls,receivers,threads,locks,classes,exceptions,io"
		commandLines = append(commandLines,
			[]string{"trace", "--json", "--seed", "1", "--events", categories, "-cp", hangs, "StockImport"},
			[]string{"trace", "--json", "--events", "bytecodes", "-cp", scenarios, "Steps"},
			[]string{"profile", "--json", "--stats", "-cp", scenarios, "Steps"},
			[]string{"hunt", "--json", "--runs", "3000", "--jobs", "1", "-cp", rare, "SeatSwap"},
			[]string{"hunt", "--json", "--runs", "3", "--jobs", "1", "-cp", rare, "TokenHolder"},
			[]string{"replay", "--json", "--show", r.glob(t, "recordings/*.rec")[0]},
		)
		fields(t, javatest.Binary(t), commandLines).keeps(t, fields(t, r.binary, commandLines), 500)
	})
}

// sessionOf makes a command line of a transcript. Its format is in testdata/transcripts/README.md.
func (r release) sessionOf(t *testing.T, path string) []string {
	archive, err := txtar.ParseFile(path)
	if err != nil {
		t.Fatal(err)
	}
	header := map[string][]string{}
	for line := range strings.Lines(string(archive.Comment)) {
		name, value, _ := strings.Cut(line, ":")
		header[name] = strings.Fields(value)
	}
	source := filepath.Join(t.TempDir(), archive.Files[0].Name)
	if len(archive.Files) == 1 {
		source = r.glob(t, header["source"][0])[0]
	} else if err := os.WriteFile(source, archive.Files[0].Data, 0o644); err != nil {
		t.Fatal(err)
	}
	classes := javatest.CompileWith(t, javatest.JDK(t, javatest.DefaultRelease), header["javac"], source)
	args := []string{"debug", "--batch", "--json", "--sourcepath", filepath.Dir(source), "-cp", classes}
	for line := range strings.Lines(string(archive.Files[len(archive.Files)-1].Data)) {
		if command, ok := strings.CutPrefix(line, "(vmdbg) "); ok {
			args = append(args, "--ex", strings.TrimSpace(command))
		}
	}
	return append(args, header["vmdbg"]...)
}

// fields lists the path and the type of each field in a binary's events.
func fields(t *testing.T, binary string, commandLines [][]string) offer {
	found := offer{}
	for _, args := range commandLines {
		for line := range strings.Lines(javatest.RunIn(t, t.TempDir(), binary, args...).Stdout) {
			var event map[string]any
			if err := json.Unmarshal([]byte(line), &event); err != nil {
				t.Fatal(args, err, line)
			}
			kind := fmt.Sprint(event["event"])
			if kind == "result" {
				kind += fmt.Sprint(" of ", event["command"])
			}
			found.addFields(kind+": ", event)
		}
	}
	return found
}

var (
	// The keys of a profile's counts are names of methods and classes. Whether it has any samples is chance.
	byChance = regexp.MustCompile(`^result of profile: \.(stats\.\w+\.|methods|loops)`)
	// How deep a tree is depends on the data.
	nestedTree = regexp.MustCompile(`(\.tree\[\])+`)
)

func (o offer) addFields(path string, value any) {
	if byChance.MatchString(path) {
		return
	}
	switch value := value.(type) {
	case map[string]any:
		for name, field := range value {
			o.addFields(path+"."+name, field)
		}
	case []any:
		for _, element := range value {
			o.addFields(path+"[]", element)
		}
	case nil:
	default:
		o[fmt.Sprintf("%s is a %T", nestedTree.ReplaceAllString(path, ".tree[]"), value)] = true
	}
}
