package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"al.essio.dev/pkg/shellescape"
	"github.com/charmbracelet/x/term"

	"example.com/vmdbg/debugger/command"
	"example.com/vmdbg/debugger/hunt"
	"example.com/vmdbg/debugger/outfile"
	"example.com/vmdbg/vm/launch"
)

const (
	defaultHuntTime = 30 * time.Second
	exitInterrupted = 128 + int(syscall.SIGINT)
)

type huntFlags struct {
	hunt.Options
	json          bool
	ranged        bool
	shard, shards uint64
}

func (h *huntFlags) define(flags *flag.FlagSet) {
	flags.BoolVar(&h.json, "json", false, "write only JSON Lines to standard output")
	flags.BoolVar(&h.Races, "races", false, "count a data race as a failure")
	defineRecord(flags, &h.Record)
	flags.Func("for", "search for a `TIME` such as 10s; 30s if nothing else limits it", setDuration(&h.For))
	flags.Func("runs", "try at most `N` seeds", func(text string) (err error) {
		h.Runs, err = strconv.ParseInt(text, 10, 64)
		if err != nil || h.Runs < 1 {
			return errors.New("it must be a whole number from 1")
		}
		return nil
	})
	flags.Func("jobs", "keep `N` runs going at once; one for each core by default", func(text string) (err error) {
		const most = 256
		h.Workers, err = strconv.Atoi(text)
		if err != nil || h.Workers < 1 || h.Workers > most {
			return fmt.Errorf("it must be a whole number from 1 to %d", most)
		}
		return nil
	})
	flags.Func("seeds", "try the seeds `A-B`; without it they count up from --seed, or from 1", func(text string) error {
		var ok bool
		h.Seeds.First, h.Seeds.Last, ok = twoNumbers(text, "-")
		if !ok {
			return errors.New("it must be a range such as 1000-1999, of seeds below 2^53")
		}
		h.ranged = true
		return nil
	})
	flags.Func("shard", "as job `I/N` of a CI matrix, try only every Nth seed", func(text string) error {
		var ok bool
		h.shard, h.shards, ok = twoNumbers(text, "/")
		if !ok || h.shard == 0 {
			return errors.New("it must be such as 1/4, 2/4, 3/4 or 4/4")
		}
		return nil
	})
}

// twoNumbers reads a number, a separator, and a number that is no smaller.
func twoNumbers(text, separator string) (first, second uint64, ok bool) {
	left, right, _ := strings.Cut(text, separator)
	first, leftErr := strconv.ParseUint(left, 10, 53)
	second, rightErr := strconv.ParseUint(right, 10, 53)
	return first, second, leftErr == nil && rightErr == nil && first <= second
}

func (h *huntFlags) complete(program *launch.Program) error {
	if program.JDWP != nil {
		return errors.New("hunt serves no debugger: save the failure with --record, and give -agentlib:jdwp to vmdbg replay")
	}
	if program.Seed != nil && h.ranged {
		return errors.New("--seed and --seeds both say where to start: give one of them")
	}
	if program.Seed != nil {
		h.Seeds.First = *program.Seed
	}
	h.Seeds.First += h.shard - 1
	h.Seeds.Step = h.shards
	if h.Seeds.First > h.Seeds.Last {
		return fmt.Errorf("there are too few seeds for shard %d to have any", h.shard)
	}
	if h.For == 0 && h.Runs == 0 && !h.ranged {
		h.For = defaultHuntTime
	}
	if info, err := os.Stdin.Stat(); err == nil && info.Mode().IsRegular() {
		h.Input = "/dev/stdin"
	}
	return nil
}

func huntMain(args []string) int {
	flags := newFlags("hunt")
	h := &huntFlags{shard: 1, shards: 1, Options: hunt.Options{
		Seeds: hunt.Seeds{First: 1, Last: hunt.LastSeed}, Workers: runtime.GOMAXPROCS(0), Env: os.Environ(), Progress: &hunt.Progress{},
	}}
	h.define(flags)
	program, code := parseProgram(args, flags)
	if program == nil {
		return code
	}
	if err := h.complete(program); err != nil {
		return complain(exitUsage, err)
	}
	// The file is opened only once a run fails, which may be much later.
	if err := outfile.Check(h.Record, program); err != nil {
		return complain(exitFailure, fmt.Errorf("cannot record: %w", err))
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second Ctrl-C kills
	hideProgress := h.showProgress()
	result, err := hunt.Program(ctx, program, h.Options)
	hideProgress()

	printer := command.NewPrinter(os.Stdout, os.Stderr, h.json)
	found := result.Found
	if found != nil && !h.json {
		fmt.Printf("Seed %d fails (run %d, after %.1f s).%s\n\n", found.Seed, found.Runs, result.Summary.Seconds,
			map[bool]string{true: " Its output:"}[len(result.Output) > 0])
	}
	printOutput(printer, result.Output)
	for _, warning := range result.Warnings {
		printer.Print(command.Outcome{Result: warning})
	}
	switch {
	case found != nil:
		found.Command = openingCommand(args, program, flags, found.Seed)
		h.printFound(printer, result)
		code = exitFailure
	case err == nil:
		printer.Print(command.Outcome{Result: result.Summary})
		if result.Summary.Interrupted {
			code = exitInterrupted
		}
	}
	if err := errors.Join(err, printer.Err()); err != nil {
		return complain(exitFailure, err)
	}
	return code
}

func printOutput(printer *command.Printer, chunks []hunt.Chunk) {
	stdout, stderr := printer.ProgramOutput()
	for _, chunk := range chunks {
		if chunk.Stderr {
			_, _ = stderr.Write(chunk.Data) // the printer keeps the error
		} else {
			_, _ = stdout.Write(chunk.Data)
		}
	}
	_ = printer.Close()
}

func (h *huntFlags) printFound(printer *command.Printer, result hunt.Result) {
	switch {
	case result.Race != nil && h.json:
		printer.Print(command.Outcome{Result: *result.Race})
	case result.Race != nil:
		result.Found.Diagnosis = result.Race.Text()
	case result.Hang == nil:
	case h.json:
		printer.Print(command.Outcome{Result: *result.Hang})
	default:
		result.Found.Diagnosis = result.Hang.Text()
	}
	if len(result.Output) > 0 && !h.json {
		fmt.Println()
	}
	printer.Print(command.Outcome{Result: *result.Found})
}

// showProgress keeps a line on a terminal up to date, until hide is called.
func (h *huntFlags) showProgress() (hide func()) {
	if !term.IsTerminal(os.Stderr.Fd()) || os.Getenv("TERM") == "dumb" {
		return func() {}
	}
	const clearLine = "\r\x1b[K"
	began := time.Now()
	ticker := time.NewTicker(200 * time.Millisecond)
	done := make(chan struct{})
	go func() {
		for {
			select {
			case <-done:
				return
			case <-ticker.C:
				fmt.Fprint(os.Stderr, clearLine+h.progressLine(time.Since(began)))
			}
		}
	}()
	return func() {
		done <- struct{}{}
		ticker.Stop()
		fmt.Fprint(os.Stderr, clearLine)
	}
}

func (h *huntFlags) progressLine(elapsed time.Duration) string {
	if h.Progress.Explaining.Load() {
		return "A run fails. Finding the switches that matter…"
	}
	runs := h.Progress.Runs.Load()
	var ofRuns, ofTime string
	if h.Runs > 0 {
		ofRuns = fmt.Sprintf(" of %d", h.Runs)
	}
	if h.For > 0 {
		ofTime = fmt.Sprintf(" of %v", h.For)
	}
	return fmt.Sprintf("Hunting: %d%s runs, %.0f a second, %v%s", runs, ofRuns, float64(runs)/elapsed.Seconds(), elapsed.Truncate(time.Second), ofTime)
}

// openingCommand is the hunt's own command line, with a seed in place of the hunt's flags.
func openingCommand(args []string, program *launch.Program, flags *flag.FlagSet, seed uint64) string {
	words := []string{os.Args[0], "debug", "--seed", strconv.FormatUint(seed, 10)}
	options := args[:max(len(args)-len(program.Args), 0)]
	for i := 0; i < len(options); i++ {
		spelling, _, hasValue := strings.Cut(options[i], "=")
		name, isOption := strings.CutPrefix(spelling, "-")
		name = strings.TrimPrefix(name, "-")
		switch {
		case !isOption || name == "races" || name != "seed" && flags.Lookup(name) == nil:
			words = append(words, options[i])
		case !hasValue && name != "json":
			i++
		}
	}
	return shellescape.QuoteCommand(slices.Concat(words, args[len(options):]))
}
