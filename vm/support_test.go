package vm_test

import (
	"bytes"
	"flag"
	"testing"

	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/explore"
	"example.com/vmdbg/vm/host"
	"example.com/vmdbg/vm/javatest"
	"example.com/vmdbg/vm/launch"
	"example.com/vmdbg/vm/natives"
)

// A subject is a machine without a compiler.
type subject struct {
	*vm.Machine
	t      *testing.T
	main   *vm.Class
	output bytes.Buffer
}

// boot runs a machine until its main class is loaded. Adjust may change how it is made.
func boot(t *testing.T, adjust func(*vm.Config), args ...string) *subject {
	t.Helper()
	args = append([]string{"--jdk", javatest.JDK(t, javatest.DefaultRelease).Home}, args...)
	program, err := launch.Parse(args, flag.NewFlagSet("", flag.ContinueOnError), func(string) string { return "" })
	if err != nil {
		t.Fatal(err)
	}
	s := &subject{t: t}
	outside := host.New(host.Config{Stdout: &s.output, Stderr: &s.output, Seed: program.Seed})
	config := vm.Config{Program: program, Host: outside, Natives: natives.All(), Strategy: explore.New, Rules: vm.CurrentRules()}
	if adjust != nil {
		adjust(&config)
	}
	s.Machine, err = vm.New(config)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		outside.Close()
		_ = s.Close()
	})
	booting := s.Subscribe(vm.Listener{MainClass: func(main *vm.Class) {
		s.main = main
		s.Stop()
	}})
	defer booting.Cancel()
	s.run()
	return s
}

func (s *subject) run() {
	s.t.Helper()
	if err := s.Run(); err != nil {
		s.t.Fatal(err, s.output.String())
	}
}

// finish runs the program to its end, and returns what it has printed.
func (s *subject) finish() string {
	s.t.Helper()
	for exited := false; !exited; _, exited = s.Exited() {
		s.run()
	}
	return s.output.String()
}
