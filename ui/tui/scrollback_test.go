package tui

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func rowTexts(s *scrollback, width int) (texts []string) {
	s.wrap(width)
	for _, l := range s.rows {
		texts = append(texts, l.String())
	}
	return texts
}

func TestOutputReadsTheSameHoweverItIsSplit(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := awkwardText().Draw(t, "text")
		width := rapid.IntRange(2, 60).Draw(t, "width")
		var whole, pieces scrollback
		whole.write(plain, text)
		for rest := text; rest != ""; {
			n := rapid.IntRange(1, len(rest)).Draw(t, "size")
			pieces.write(plain, rest[:n])
			pieces.wrap(width)
			rest = rest[n:]
		}
		if got, want := rowTexts(&pieces, width), rowTexts(&whole, width); !slices.Equal(got, want) {
			t.Fatalf("got %q, want %q", got, want)
		}
		for _, l := range whole.rows {
			if l.width() > width {
				t.Fatalf("%q is wider than %d", l, width)
			}
		}
	})
}

func TestConsoleShowsLinesAsATerminalWould(t *testing.T) {
	var s scrollback
	s.write(plain, "a\tb\r\n10%\r100%\n\x1b[2Jname? ")
	s.say(muted, "paused")
	want := []string{"a       b", "100%", `\u001b[2Jname? `, "paused"}
	if got := rowTexts(&s, 40); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestFloodKeepsOnlyTheEnd(t *testing.T) {
	for name, ending := range map[string]string{"lines": "\n", "one line": " "} {
		t.Run(name, func(t *testing.T) {
			var screen Screen
			var s scrollback
			const writes = 400_000
			for i := range writes {
				fmt.Fprintf(screen.Stdout(), "this is piece %d%s", i, ending)
				if i%(writes/8) == 0 || i > writes-5 {
					screen.inbox.emptyInto(&s)
					s.wrap(80)
				}
			}
			if cap(screen.inbox.text) > 4*maxBytes || s.size > maxBytes || len(s.rows) > maxLines {
				t.Errorf("kept %d and %d bytes in %d rows", cap(screen.inbox.text), s.size, len(s.rows))
			}
			if want := fmt.Sprint("piece ", writes-1); !strings.Contains(s.String(), want) {
				t.Errorf("lost %q", want)
			}
		})
	}
}

// BenchmarkFlood reports how fast output is taken in, with a frame for each 4 MiB.
func BenchmarkFlood(b *testing.B) {
	var screen Screen
	var s scrollback
	chunk := []byte(strings.Repeat(strings.Repeat("x", 63)+"\n", 128))
	b.SetBytes(int64(len(chunk)))
	for i := 0; b.Loop(); i++ {
		_, _ = screen.Stdout().Write(chunk)
		if i%512 == 0 {
			screen.inbox.emptyInto(&s)
			s.wrap(200)
		}
	}
}
