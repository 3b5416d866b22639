package main

import (
	"bytes"
	"embed"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

//go:embed demos/*.java demos/*.c
var demoSources embed.FS

// A demo is a built-in example. Its hint names keys, and its commands do the same at a prompt.
// Its files are a Java file, and then any C file that the program is given as a library.
type demo struct{ name, files, hint, commands string }

// demos lists the examples. The first is the default.
var demos = []demo{
	{
		"tour", "Orders.java",
		"Press i a few times and watch the operand stack. n runs a line, b sets a breakpoint, c continues. Next, try vmdbg demo hotloop or deadlock.",
		"stepi 2, stack, break Orders.total, continue, locals",
	},
	{
		"hotloop", "Collatz.java",
		"Press c, let the loop get hot, and pause it with Ctrl-C: its machine code appears beside the bytecode. l changes the layout.",
		"continue --for 1s, bt, disasm --machine, jit",
	},
	{
		"deadlock", "Transfers.java",
		"Press c. The program stops as the deadlock forms, and the hang view explains it. Enter on a row goes to its frame.",
		"continue, locks, thread refund, bt",
	},
	{
		"recursion", "Hanoi.java",
		"Type :break show, then Enter, Esc and c. u selects a caller, = compares it with its own, and p makes c stop when that frame pops.",
		"break Hanoi.show, continue, bt, compare 1 2, framepop 2",
	},
	{
		"native", "Sorter.java sorter.c",
		"Press s to step from Java into C and back into Java. u and d move between their frames. c runs on to a crash in C.",
		"break Sorter.compare, continue, bt, frame 1.1, locals, print s->first->word, delete, continue, print taken",
	},
}

func demoNames() string {
	var names []string
	for _, d := range demos {
		names = append(names, d.name)
	}
	return strings.Join(names, ", ")
}

func demoMain(f *debugFlags, args []string) int {
	chosen := demos[0]
	for _, d := range demos {
		i := slices.Index(args, d.name)
		if i >= 0 {
			chosen = d
			args = slices.Delete(slices.Clone(args), i, i+1)
			break
		}
	}
	if len(args) > 0 && !strings.HasPrefix(args[0], "-") {
		return complain(exitUsage, fmt.Errorf("there is no example %q; choose one of %s", args[0], demoNames()))
	}
	programArgs, err := chosen.prepare()
	if err != nil {
		return complain(exitFailure, fmt.Errorf("cannot prepare the example: %w", err))
	}
	flags := newFlags("demo")
	f.screenHint, f.promptHint = chosen.hint, "Try: "+chosen.commands
	f.define(flags)
	program, err := parseWithProgress(slices.Concat(args, programArgs), flags)
	if err != nil {
		return parseFailure(err, flags)
	}
	return f.debug(program)
}

// prepare returns the program and its arguments.
func (d demo) prepare() ([]string, error) {
	java, c, hasC := strings.Cut(d.files, " ")
	path, err := saveDemoFile(java)
	if err != nil || !hasC {
		return []string{path}, err
	}
	library, err := buildDemoLibrary(c)
	return []string{path, library}, err
}

// saveDemoFile puts an example's source in the user's cache folder, where it is compiled like any other.
func saveDemoFile(file string) (path string, err error) {
	text, err := demoSources.ReadFile("demos/" + file)
	if err != nil {
		return "", err
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	path = filepath.Join(cache, "vmdbg", "demos", file)
	saved, _ := os.ReadFile(path) // if it cannot be read, it is written
	if bytes.Equal(saved, text) {
		return path, nil
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return "", err
	}
	draft := fmt.Sprint(path, ".", os.Getpid()) // another session may be reading the file
	if err := os.WriteFile(draft, text, 0o600); err != nil {
		return "", err
	}
	return path, os.Rename(draft, path)
}
