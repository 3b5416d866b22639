package command

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"example.com/vmdbg/debugger"
)

// maxLine is the most bytes that a command may have.
const maxLine = 1 << 20

// maxScript is the most bytes that a script file may have.
const maxScript = 16 << 20

// Lines yields the lines of a script as they arrive. If reading fails, it stores why in *failure.
func Lines(r io.Reader, failure *error) iter.Seq[string] {
	return joinTextBlocks(physicalLines(r, failure))
}

// joinTextBlocks makes one command of the lines of a text block. Blank lines follow it, to keep the count.
func joinTextBlocks(lines iter.Seq[string]) iter.Seq[string] {
	const quotes = `"""`
	return func(yield func(string) bool) {
		var block []string
		size := 0
		for line := range lines {
			block = append(block, line)
			size += len(line)
			opens := strings.HasSuffix(strings.TrimSpace(line), quotes) && strings.Count(line, quotes) == 1 && !isLiteralText(line)
			staysOpen := len(block) > 1 && strings.Count(line, quotes)%2 == 0
			if size < maxLine && (len(block) == 1 && opens || staysOpen) {
				continue
			}
			for _, command := range append([]string{strings.Join(block, "\n")}, make([]string, len(block)-1)...) {
				if !yield(command) {
					return
				}
			}
			block = nil
			size = 0
		}
		if block != nil {
			yield(strings.Join(block, "\n"))
		}
	}
}

// isLiteralText holds for the lines that have no expression: comments, and the program's input.
func isLiteralText(line string) bool {
	word, _ := cutWord(line)
	return strings.HasPrefix(word, "#") || strings.EqualFold(word, "input")
}

func physicalLines(r io.Reader, failure *error) iter.Seq[string] {
	return func(yield func(string) bool) {
		scanner := bufio.NewScanner(r)
		scanner.Buffer(nil, maxLine)
		for scanner.Scan() {
			for line := range strings.SplitSeq(scanner.Text(), "\r") { // a lone CR ends a line too
				if !yield(line) {
					return
				}
			}
		}
		*failure = scanner.Err()
		if errors.Is(*failure, bufio.ErrTooLong) {
			*failure = fmt.Errorf("a command is longer than the limit of %d bytes", maxLine)
		}
	}
}

// ReadScript returns the lines of a file, which may begin with a byte order mark.
func ReadScript(path string) (lines []string, err error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	size := 0
	for line := range Lines(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), &err) {
		size += len(line) + 1
		if size > maxScript {
			return nil, fmt.Errorf("%s is larger than the limit of %d MiB", path, maxScript>>20)
		}
		lines = append(lines, line)
	}
	return lines, err
}

// A Driver runs a session without a person at the keys.
type Driver struct {
	Interpreter *Interpreter
	Printer     *Printer
	// Interruptible makes the context for one command, whose end pauses the program.
	Interruptible func() (context.Context, context.CancelFunc)
}

// Run starts the program and runs the lines, going on past a command that fails, until they end or
// one quits. It returns the exit code: 1 if a command failed, else 0; or the program's own, if that
// ended before its first stop.
func (d Driver) Run(lines iter.Seq[string]) (code int) {
	first := d.do(d.Interpreter.Start)
	if first.Err != nil {
		return 1
	}
	if stop := first.Result.(Stopped); stop.Reason == debugger.ReasonExit {
		return stop.ExitCode
	}
	for line := range lines {
		o := d.do(func(ctx context.Context) Outcome { return d.Interpreter.Execute(ctx, line) })
		if o.Failed() {
			code = 1
		}
		if _, quit := o.Result.(Quit); quit || d.Printer.Err() != nil {
			break
		}
	}
	return code
}

func (d Driver) do(command func(context.Context) Outcome) Outcome {
	ctx, cancel := d.Interruptible()
	defer cancel()
	o := command(ctx)
	d.Printer.Print(o)
	return o
}
