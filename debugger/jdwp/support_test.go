package jdwp

import (
	"bufio"
	"context"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"example.com/vmdbg/vm/classpath"
	"example.com/vmdbg/vm/javatest"
)

// classesFor compiles the JDI programs and their subject.
func classesFor(t javatest.T) string { return javatest.Compile(t, javatest.Glob(t, "jdi/*.java")...) }

func hotSpot(jdk *classpath.JDK) []string {
	return []string{filepath.Join(jdk.Home, "bin", "java"), "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"}
}

func vmdbg(t *testing.T, jdk *classpath.JDK, options ...string) []string {
	return append([]string{javatest.Binary(t), "run", "--jdk", jdk.Home}, options...)
}

func defaultJDK(t javatest.T) *classpath.JDK { return javatest.JDK(t, javatest.DefaultRelease) }

// patience bounds each wait, so that a broken server fails its test rather than hangs it.
const patience = 2 * time.Minute

// A debuggee is a process with a JDWP server.
type debuggee struct {
	t              *testing.T
	cmd            *exec.Cmd
	stdout, stderr *bufio.Scanner
}

func launchDebuggee(t *testing.T, argv ...string) *debuggee {
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	d := &debuggee{t: t, cmd: exec.CommandContext(ctx, argv[0], argv[1:]...)}
	d.cmd.Env = javatest.Env(t)
	d.cmd.Dir = os.TempDir() // That is where HotSpot reports a crash.
	stdout, err := d.cmd.StdoutPipe()
	d.must(err)
	stderr, err := d.cmd.StderrPipe()
	d.must(err)
	d.stdout, d.stderr = bufio.NewScanner(stdout), bufio.NewScanner(stderr)
	d.must(d.cmd.Start())
	t.Cleanup(func() {
		cancel()
		_ = d.cmd.Wait() // It has been killed, or waited for already.
	})
	return d
}

// serve starts a part of Subject with a server on a free port.
func serve(t *testing.T, launcher []string, options, part string) *debuggee {
	agent := "-agentlib:jdwp=transport=dt_socket,server=y,address=0" + options
	return launchDebuggee(t, append(launcher, agent, "-cp", classesFor(t), "Subject", part)...)
}

func (d *debuggee) must(err error) {
	d.t.Helper()
	if err != nil {
		d.t.Fatal(err)
	}
}

// after reads lines up to one that holds some text, and returns the rest of that line.
func (d *debuggee) after(lines *bufio.Scanner, text string) string {
	d.t.Helper()
	var passed []string
	for lines.Scan() {
		if _, rest, found := strings.Cut(lines.Text(), text); found {
			return rest
		}
		passed = append(passed, lines.Text())
	}
	d.t.Fatalf("no line says %q among %q", text, passed)
	return ""
}

func (d *debuggee) port() string {
	return d.after(d.stdout, "Listening for transport dt_socket at address: ")
}

func (d *debuggee) exitCode() int {
	_ = d.cmd.Wait() // The state has the code.
	return d.cmd.ProcessState.ExitCode()
}

func (d *debuggee) dial(port string) net.Conn {
	socket, err := net.Dial("tcp", "localhost:"+port)
	d.must(err)
	d.must(socket.SetDeadline(time.Now().Add(patience)))
	d.t.Cleanup(func() { _ = socket.Close() })
	return socket
}

// A peer is a debugger that speaks the protocol itself, and so can send what JDI would refuse to.
type peer struct {
	*debuggee
	socket net.Conn
	events []*decoder

	main, subject int64 // known after runToMark
}

func (d *debuggee) connect(port string) *peer {
	p := &peer{debuggee: d, socket: d.dial(port)}
	_, err := io.WriteString(p.socket, handshake)
	d.must(err)
	_, err = io.ReadFull(p.socket, make([]byte, len(handshake)))
	d.must(err)
	return p
}

// encode spells a command's arguments: an int64 is an ID or a long.
func encode(args ...any) []byte {
	var out encoder
	for _, arg := range args {
		switch arg := arg.(type) {
		case byte:
			out.byte(arg)
		case int:
			out.int(arg)
		case int64:
			out.long(arg)
		case string:
			out.string(arg)
		default:
			panic(arg)
		}
	}
	return out.data
}

func commandPacket(set, number uint16, args ...any) packet {
	return packet{id: 1, code: set<<8 | number, data: encode(args...)}
}

// try sends a command, and returns its reply and error.
func (p *peer) try(set, number uint16, args ...any) (*decoder, errorCode) {
	p.t.Helper()
	_, err := p.socket.Write(commandPacket(set, number, args...).encode())
	p.must(err)
	for {
		received, err := readPacket(p.socket)
		p.must(err)
		if received.flags&replyFlag != 0 {
			return &decoder{received.data}, errorCode(received.code)
		}
		p.events = append(p.events, &decoder{received.data})
	}
}

func (p *peer) ask(set, number uint16, args ...any) *decoder {
	p.t.Helper()
	reply, code := p.try(set, number, args...)
	if code != 0 {
		p.t.Fatalf("command %d.%d: %v", set, number, code)
	}
	return reply
}

// await takes the next set of events, which must begin with one of a kind, and returns what follows its request's ID.
func (p *peer) await(kind eventKind) *decoder {
	p.t.Helper()
	if len(p.events) == 0 {
		received, err := readPacket(p.socket)
		p.must(err)
		p.events = append(p.events, &decoder{received.data})
	}
	set := p.events[0]
	p.events = p.events[1:]
	set.take(5)
	if got := eventKind(set.byte()); got != kind {
		p.t.Fatalf("got an event of kind %d, want %d", got, kind)
	}
	set.int()
	return set
}

func (p *peer) resume() { p.ask(1, 9) }

func (p *peer) class(name string) int64 {
	found := p.ask(1, 2, "L"+name+";")
	found.take(5)
	return found.long()
}

// member finds a field, with command 4, or a method, with command 5.
func (p *peer) member(class int64, command uint16, name string) int64 {
	p.t.Helper()
	all := p.ask(2, command, class)
	for range all.int() {
		id := all.long()
		if all.string() == name {
			return id
		}
		all.string()
		all.int()
	}
	p.t.Fatalf("there is no member %s", name)
	return 0
}

func (p *peer) field(class int64, name string) int64 { return p.member(class, 4, name) }

func (p *peer) method(class int64, name string) int64 { return p.member(class, 5, name) }

func (p *peer) breakAtMark() {
	p.subject = p.class("Subject")
	p.ask(15, 1, byte(breakpoint), byte(suspendAll), 1, byte(modLocationOnly), byte(typeClass), p.subject, p.method(p.subject, "mark"), int64(0))
}

// runToMark takes a program that starts suspended to its first call of Subject.mark.
func (p *peer) runToMark() {
	p.main = p.await(vmStart).long()
	p.ask(15, 1, byte(classPrepare), byte(suspendAll), 1, byte(modClassMatch), "Subject")
	p.resume()
	p.await(classPrepare)
	p.breakAtMark()
	p.resume()
	p.await(breakpoint)
}

func (p *peer) frame(depth int) int64 {
	frames := p.ask(11, 6, p.main, depth, 1)
	frames.int()
	return frames.long()
}

// objectIn reads a local variable that holds a reference.
func (p *peer) objectIn(depth, slot int) int64 {
	values := p.ask(16, 1, p.main, p.frame(depth), 1, slot, byte(tagObject))
	values.take(5)
	return values.long()
}
