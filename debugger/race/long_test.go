//go:build long

package race_test

import (
	"fmt"
	"testing"

	"example.com/vmdbg/vm/javatest"
)

func TestLongRacesOnNewerJDKs(t *testing.T) {
	for _, release := range []int{21, 25} {
		home := javatest.JDK(t, release).Home
		t.Run(fmt.Sprint("racy", release), func(t *testing.T) { checkRacy(t, "--jdk", home) })
		t.Run(fmt.Sprint("ordered", release), func(t *testing.T) { checkOrdered(t, "--jdk", home) })
	}
}

func TestLongNoScheduleOrTierMakesARaceUp(t *testing.T) {
	for _, option := range []string{"-Xint", "-Xcomp", "--seed=1", "--seed=2", "--seed=3", "--seed=4"} {
		t.Run(option, func(t *testing.T) { checkOrdered(t, option) })
	}
}
