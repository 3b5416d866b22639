package run

// With -agentlib:jdwp, a JDWP server stands between a run and its machine.

import (
	"errors"
	"io"
	"slices"

	"example.com/vmdbg/debugger/command"
	"example.com/vmdbg/debugger/hang"
	"example.com/vmdbg/debugger/internal/boot"
	"example.com/vmdbg/debugger/jdwp"
	"example.com/vmdbg/debugger/recording"
	"example.com/vmdbg/vm/host"
	"example.com/vmdbg/vm/journal"
	"example.com/vmdbg/vm/launch"
)

// openServer comes before the boot, so that Ctrl-C still ends a run that waits for its debugger.
func (r *run) openServer(program *launch.Program, stdout io.Writer) (err error) {
	if program.JDWP == nil {
		return nil
	}
	if r.Suspend || r.TestDebugger != nil || r.OnHang == Debug || r.OnHang == Attach {
		return errors.New("with -agentlib:jdwp the program cannot also wait for vmdbg's own debugger")
	}
	r.Gate.close()
	r.server, err = jdwp.Open(program, stdout, r.Stderr)
	return err
}

// runOnce runs the machine until something stops it.
func (r *run) runOnce() error {
	if r.server == nil {
		return r.machine.Run()
	}
	return r.server.Run()
}

func (r *run) hasRemoteDebugger() bool { return r.server != nil && r.server.Connected() }

// reportToRemoteDebugger tells of a hang once, and leaves the program to the debugger.
func (r *run) reportToRemoteDebugger(findings []hang.Finding) {
	var summaries []string
	for _, finding := range findings {
		summaries = append(summaries, finding.Summary)
	}
	if !slices.Equal(summaries, r.toldOf) {
		r.toldOf = summaries
		r.report("the program hangs, and goes on while a debugger is connected", command.Hang{Findings: findings})
	}
}

// ServeRecording replays a recording that has been matched, for a JDWP debugger. It returns the
// program's exit code, or zero if the recording ends before the program does.
func ServeRecording(recorded *recording.Recording, options *launch.JDWP, stdout, stderr io.Writer) (code int, err error) {
	program := *recorded.Local
	program.JDWP = options
	server, err := jdwp.Open(&program, stdout, stderr)
	if err != nil {
		return 0, err
	}
	defer server.Close()
	runtime, err := boot.New(recorded.Local, boot.Options{Replay: recorded, Host: host.Config{Stdout: stdout, Stderr: stderr}})
	if err != nil {
		return 0, err
	}
	server.Attach(runtime.Machine)
	for exited := false; !exited && err == nil; {
		err = server.Run()
		code, exited = runtime.Machine.Exited()
	}
	if end, ok := errors.AsType[*journal.Stop](err); ok && !end.Diverged {
		return 0, nil
	}
	return code, err
}
