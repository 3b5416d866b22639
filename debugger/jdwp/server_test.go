package jdwp

import (
	"io"
	"net"
	"path/filepath"
	"strings"
	"testing"

	"example.com/vmdbg/vm/javatest"
	"example.com/vmdbg/vm/launch"
)

func TestDebuggersComeAndGo(t *testing.T) {
	t.Parallel()
	d := serve(t, vmdbg(t, defaultJDK(t)), ",suspend=n", "untilDone")
	port := d.port()
	d.after(d.stdout, "begun")

	_, err := io.WriteString(d.dial(port), "GET / HTTP/1.1\r\n")
	d.must(err)
	d.after(d.stderr, "Debugger failed to attach: handshake failed")

	// The first leaves a breakpoint and suspended threads behind, and ends with a packet that is far too long.
	first := d.connect(port)
	first.breakAtMark()
	first.await(breakpoint)
	_, err = first.socket.Write([]byte{0x7f, 0xff, 0xff, 0xff, 0, 0, 0, 1, 0, 1, 1})
	d.must(err)
	d.after(d.stderr, "a packet claims a length of 2147483647 bytes")

	second := d.connect(d.port())
	subject := second.class("Subject")
	second.ask(3, 2, subject, 1, second.field(subject, "done"), byte(1))
	second.await(vmDeath)
	if code := d.exitCode(); code != 0 {
		t.Errorf("the exit code is %d", code)
	}
}

func TestHeldEventsComeWhenReleased(t *testing.T) {
	t.Parallel()
	d := serve(t, vmdbg(t, defaultJDK(t)), "", "untilDone")
	p := d.connect(d.port())
	p.runToMark()
	p.ask(1, 15)
	p.resume()
	for p.ask(11, 12, p.main).int() == 0 { // Its suspend count tells when it is at the breakpoint again.
	}
	if len(p.events) > 0 {
		t.Fatal("an event has come while events were held")
	}
	p.ask(1, 16)
	p.await(breakpoint)
}

func TestAHangIsReportedAndEndsTheRunOnlyOnceTheDebuggerHasLeft(t *testing.T) {
	t.Parallel()
	d := serve(t, vmdbg(t, defaultJDK(t)), "", "deadlock")
	p := d.connect(d.port())
	p.main = p.await(vmStart).long()
	p.resume()
	d.after(d.stderr, "the program hangs, and goes on while a debugger is connected")
	if state := p.ask(11, 4, p.main).int(); state != threadMonitor {
		t.Errorf("the main thread is in state %d", state)
	}
	p.ask(1, 6)
	if code := d.exitCode(); code != 124 {
		t.Errorf("the exit code is %d", code)
	}
}

func serveRecording(t *testing.T, part string) *peer {
	file := filepath.Join(t.TempDir(), "run.rec")
	argv := vmdbg(t, defaultJDK(t), "--record", file, "-cp", classesFor(t), "Subject", part)
	javatest.Run(t, argv[0], argv[1:]...)
	d := launchDebuggee(t, argv[0], "replay", file, "-agentlib:jdwp=transport=dt_socket,server=y,address=0")
	return d.connect(d.port())
}

func TestAReplayUndoesCallsAndRefusesChanges(t *testing.T) {
	t.Parallel()
	p := serveRecording(t, "values")
	p.runToMark()
	box := p.class("Subject$Box")
	result := p.ask(9, 6, p.objectIn(1, 1), p.main, box, p.method(box, "name"), 0, 0)
	result.byte()
	if text := p.ask(10, 1, result.long()).string(); text != "box 3" {
		t.Errorf("the call returns %q", text)
	}
	counter := p.field(p.subject, "counter")
	p.ask(3, 3, p.subject, p.main, p.method(p.subject, "guarded"), 2, byte('I'), 1, byte(tagString), p.ask(1, 11, "counts").long(), 0)
	if _, code := p.try(3, 2, p.subject, 1, counter, 5); code != errNotImplemented {
		t.Errorf("a store gives %v", code)
	}
	p.ask(15, 1, byte(fieldAccess), byte(suspendThread), 1, byte(modFieldOnly), p.subject, counter)
	p.resume()
	p.await(fieldAccess)
	p.ask(11, 3, p.main)
	p.after(p.stdout, "3 1099511627776 2 null 5 0 1 false")
	p.await(vmDeath)
	if code := p.exitCode(); code != 0 {
		t.Errorf("the exit code is %d", code)
	}
}

func TestTheReplayOfAHangStaysOpenAtItsEnd(t *testing.T) {
	t.Parallel()
	p := serveRecording(t, "deadlock")
	p.main = p.await(vmStart).long()
	p.resume()
	p.after(p.stderr, "the recording ends here, because the program hung")
	p.ask(1, 8)
	if owned := p.ask(11, 8, p.main).int(); owned != 1 {
		t.Errorf("the main thread owns %d monitors", owned)
	}
	p.ask(1, 6)
	if code := p.exitCode(); code != 0 {
		t.Errorf("the exit code is %d", code)
	}
}

func TestAnAgentThatCannotStartSaysWhy(t *testing.T) {
	t.Parallel()
	for options, want := range map[string]string{
		"server=y":                                           "names no transport",
		"transport=dt_shmem,server=y":                        "the only transport is dt_socket",
		"transport=dt_socket":                                "needs the address of a debugger",
		"transport=dt_socket,server=yes":                     "server=yes is invalid: it must be y or n",
		"transport=dt_socket,server=y,address=localhost:1e3": "it must be PORT or HOST:PORT",
		"transport=dt_socket,server=y,onthrow=Error":         "the options are",
		"transport=dt_socket,server=y,quiet=y,timeout=1":     "no debugger has connected within 1ms",
	} {
		argv := vmdbg(t, defaultJDK(t), "-Xrunjdwp:"+options, "-cp", classesFor(t), "Subject", "values")
		got := javatest.Run(t, argv[0], argv[1:]...)
		if got.ExitCode == 0 || got.Stdout != "" || !strings.Contains(got.Stderr, want) {
			t.Errorf("%s: got %+v, want an error that says %q", options, got, want)
		}
	}
}

func TestAnAddressWithoutAHostIsOnLoopback(t *testing.T) {
	t.Parallel()
	listener, err := (&transport{options: launch.JDWP{Quiet: true}}).listen()
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	if address := listener.Addr().(*net.TCPAddr); !address.IP.IsLoopback() {
		t.Errorf("it listens on %v", address)
	}
}

func TestAPeerOutsideTheAllowedNetworksIsRefused(t *testing.T) {
	t.Parallel()
	d := serve(t, vmdbg(t, defaultJDK(t)), ",allow=127.0.0.2+127.1.0.0/16", "values")
	d.dial(d.port())
	d.after(d.stderr, "is not among the allowed addresses")
}
