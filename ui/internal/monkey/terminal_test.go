//go:build long

package monkey

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"
	"time"

	"example.com/vmdbg/ui/termtest"
	"example.com/vmdbg/vm/javatest"
)

// No keys here spell quit, exit or a file's name.
var rawKeys = append(strings.Split("cnsoiImtRbBxpud=hFN>kjgG/][f.1234567890TMzl? \t\r\x1b\x10\x14\x0c\x7f茶", ""),
	"\x1b[A", "\x1b[B", "\x1b[C", "\x1b[D", "\x1b[5~", "\x1b[6~", "\x1b[Z", "\x1b[200~bt\nlocals\x1b[201~", "\xff")

// TestLongMonkeyOnATerminal types at the real program, without waiting for it.
func TestLongMonkeyOnATerminal(t *testing.T) {
	source := javatest.Testdata(t, "monkey/Market.java")
	for _, seed := range Seeds(4) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			m, plain := New(seed), seed%4 >= 2
			cmd := exec.Command(javatest.Binary(t), fmt.Sprint("--plain=", plain), source)
			cmd.Dir = t.TempDir()
			cmd.Env = append(javatest.Env(t), "TERM=xterm-256color", "XDG_STATE_HOME="+cmd.Dir)
			term := termtest.Start(t, cmd, termtest.Options{Width: 120, Height: 40})
			defer term.Close()
			term.Expect(`(?s)entry.*\(vmdbg\)`)
			for range 200 {
				switch n := m.IntN(20); {
				case n < 1:
					term.Resize(m.Size())
				case n < 4:
					term.Type("\x03")
				case plain:
					term.Type(m.Command() + Pick(m, "\r", "\r", "\t\r"))
				case n < 10:
					term.Type("\x1b:" + m.Command() + "\r\x1b")
				case n < 12:
					term.Type(fmt.Sprintf("\x1b[<%d;%d;%dM", Pick(m, 0, 0, 32, 64, 65), 1+m.IntN(200), 1+m.IntN(60)))
				default:
					term.Type(Pick(m, rawKeys...))
				}
				time.Sleep(time.Duration(m.IntN(20)) * time.Millisecond)
			}
			term.Resize(120, 40)
			if term.Exited() {
				t.Errorf("the session ended before it was told to")
			}
			// What was typed ahead may start the program again, and swallow a quit.
			for deadline := time.Now().Add(time.Minute); !term.Exited() && time.Now().Before(deadline); {
				quit := []string{"\x03", "\x1b", "\x1b", "q"}
				if plain {
					quit = []string{"\x03", "\rquit\r"}
				}
				for _, keys := range quit {
					term.Type(keys)
					time.Sleep(100 * time.Millisecond)
				}
			}
			const interrupted = 130 // on a busy machine the next Ctrl-C can come while the session closes
			if code, raw := term.Wait(), term.Raw(); code != 0 && code != interrupted || strings.Contains(raw, "internal fault") {
				t.Errorf("exit code %d:\n%s", code, raw[max(0, len(raw)-6000):])
			}
		})
	}
}
