package tui

import (
	"bytes"
	"os"

	"github.com/charmbracelet/x/ansi"
)

// A keyboard is the terminal's input, less its answer to the question for its background colour.
// The screen asks and draws without waiting, so a terminal that never answers costs nothing, and a
// late answer is not taken for keys.
type keyboard struct {
	*os.File
	onBackground func(dark bool)
	answer       []byte // what has come of it, if it is under way
}

const (
	answerStart     = "\x1b]11;"
	maxAnswerLength = 64
)

func (k *keyboard) Read(p []byte) (int, error) {
	n, err := k.File.Read(p)
	return k.filter(p[:n]), err
}

// filter removes the answer from p and returns how many bytes are left.
func (k *keyboard) filter(p []byte) int {
	kept := 0
	for i, c := range p {
		if k.answer == nil && !bytes.HasPrefix(p[i:], []byte(answerStart)) {
			p[kept] = c
			kept++
			continue
		}
		k.answer = append(k.answer, c)
		if c == '\a' || c == '\\' || len(k.answer) > maxAnswerLength {
			if color := ansi.XParseColor(string(bytes.TrimRight(k.answer[len(answerStart):], "\a\x1b\\"))); color != nil {
				r, g, b, _ := color.RGBA()
				k.onBackground(299*r+587*g+114*b < 1000*0x8000)
			}
			k.answer = nil
		}
	}
	return kept
}
