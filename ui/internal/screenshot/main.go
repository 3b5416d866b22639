// Screenshot runs vmdbg on one of its examples in a terminal emulator, and writes the screen as
// SVG to the file that it is given. It is not offered as API.
package main

import (
	"log"
	"os"
	"os/exec"
	"time"

	"github.com/charmbracelet/x/vt"

	"example.com/vmdbg/ui/termtest"
	"example.com/vmdbg/vm/javatest"
)

type fatal struct{}

func (fatal) Helper()                           {}
func (fatal) Fatalf(format string, args ...any) { log.Panicf(format, args...) }

func main() {
	if len(os.Args) != 3 || scenes[os.Args[1]] == nil {
		log.Fatal("usage: screenshot hotloop|native FILE")
	}
	example, file := os.Args[1], os.Args[2]
	var t fatal
	state, err := os.MkdirTemp("", "vmdbg-screenshot")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(state)
	cmd := exec.Command(javatest.Binary(t), "demo", example)
	cmd.Env = append(javatest.Env(t), "TERM=xterm-256color", "COLORTERM=truecolor", "NO_COLOR=", "XDG_STATE_HOME="+state)
	term := termtest.Start(t, cmd, termtest.Options{Width: 132, Height: 38})
	defer term.Close()

	term.Expect("■ entry")
	scenes[example](term)
	time.Sleep(100 * time.Millisecond) // the rest of that frame
	term.Inspect(func(e *vt.Emulator) { err = os.WriteFile(file, []byte(svg(e)), 0o644) })
	if err != nil {
		t.Fatalf("%v", err)
	}
}

// scenes brings each example to its picture.
var scenes = map[string]func(*termtest.Terminal){"hotloop": hotLoop, "native": betweenJavaFrames}

func hotLoop(term *termtest.Terminal) {
	term.Type("c")
	term.Expect("837799 takes")
	term.Type("\x03")
	term.Expect("■ pause")
	term.Type("fCollatz.steps")
	term.Expect(`› Collatz.steps `, "Enter open", "1 of")
	term.Type("\r")
	term.Expect("c continue", `Bytecode ─+ Collatz.steps`, "iconst_0: ")
	term.Type("4/lmul\rb")
	term.Expect("Breakpoint 1")
	term.Type("\x1b")
	term.Expect("(?m)^ c continue")
	term.Type("c")
	term.Expect("■ breakpoint 1")
}

func betweenJavaFrames(term *termtest.Terminal) {
	term.Type(":tbreak --hit 3 Sorter.compare\rcontinue\rframe 1.1\r")
	term.Expect(`▶1 C \.1`)
	term.Type("\x1b")
	term.Expect("(?m)^ c continue")
}
