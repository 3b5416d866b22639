//go:build !long

package javatest

import (
	"fmt"
	"runtime"
	"strings"
	"testing"
)

// A failure is a T that keeps the message of its Fatalf.
type failure struct{ message string }

func (*failure) Helper() {}

func (f *failure) Fatalf(format string, args ...any) {
	f.message = fmt.Sprintf(format, args...)
	runtime.Goexit()
}

func TestQuickTestsAreRefusedWhatTheirTaskDoesNotInstall(t *testing.T) {
	for name, ask := range map[string]func(T){
		"JDK 21":     func(t T) { JDK(t, 21) },
		"JDK 25":     func(t T) { JDK(t, 25) },
		"pinned JDK": func(t T) { PinnedJDK(t) },
		"workload":   func(t T) { Workload{}.Prepare(t, "") },
	} {
		var f failure
		done := make(chan struct{})
		go func() {
			defer close(done)
			ask(&f)
		}()
		<-done
		if !strings.Contains(f.message, "build tag long") {
			t.Errorf("%s: got %q, want a refusal", name, f.message)
		}
	}
}
