package run

import (
	"fmt"
	"syscall"

	"example.com/vmdbg/debugger/command"
	"example.com/vmdbg/debugger/recording"
	"example.com/vmdbg/vm/host"
)

func (r *run) hung() {
	findings := r.watcher.Diagnose(false)
	switch {
	case len(findings) == 0:
	case r.hasRemoteDebugger():
		r.reportToRemoteDebugger(findings)
	case r.OnHang == Debug:
		r.debugs = true
		r.machine.Stop()
	case r.OnHang == Attach:
		if r.Gate.State() != Hung {
			r.report("the program hangs", command.Hang{Findings: findings})
			r.invite(Hung, "the program waits")
		}
	default:
		r.report("the program hangs", command.Hang{Findings: findings})
		r.machine.Journal().Finish("the program hung")
		r.machine.Halt(ExitHung)
	}
}

func (r *run) timedOut() {
	r.reportAll(fmt.Sprintf("the program has not ended after %v", r.Timeout))
	r.machine.Journal().Finish(fmt.Sprintf("the program was stopped after %v", r.Timeout))
	r.machine.Halt(ExitHung)
}

// signalled explains Ctrl-C, if anything looks stuck, before the program shuts down. Any goroutine may call it.
func (r *run) signalled(sig host.Signal) {
	if sig != syscall.SIGINT {
		return
	}
	r.later(func() {
		findings := r.watcher.Diagnose(true)
		if len(findings) > 0 {
			r.report("interrupted", command.Hang{Findings: findings})
		}
	})
}

func (r *run) reportAll(occasion string) {
	r.report(occasion, command.Hang{Findings: r.watcher.Diagnose(true), Threads: r.watcher.Overview()})
}

func (r *run) report(occasion string, report command.Hang) {
	recording.Diagnosed(r.machine.Journal(), report.Findings, report.Threads)
	if r.Trace != nil {
		r.Trace.Stream.Flush()
	}
	if !r.JSON {
		fmt.Fprintf(r.Stderr, "\nvmdbg: %s\n\n", occasion)
	}
	r.printer.Print(command.Outcome{Result: report})
}

// findingsAsText follows the thread dump that a tool has asked for.
func (r *run) findingsAsText() string {
	findings := r.watcher.Diagnose(true)
	if len(findings) == 0 {
		return ""
	}
	return "vmdbg's findings:\n\n" + command.Hang{Findings: findings}.Text() + "\n"
}
