package jit

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/classfile"
	"example.com/vmdbg/vm/javatest"
)

func TestRandomProgramsSurviveRedefinition(t *testing.T) {
	t.Parallel()
	for seed := *firstProgram; seed < *firstProgram+*randomPrograms; seed++ {
		classes := javatest.CompileText(t, "Random.java", generator{rand.New(rand.NewPCG(uint64(seed), 0))}.program(*randomMethods))
		results := strings.Fields(javatest.Java(t, "-Xint", "-cp", classes, "Random").Stdout)
		undisturbed := strings.Fields(newTrial(t, "-Xint", classes, seed, false).run((*trial).stressHeap))
		for _, mode := range []string{"-Xint", "-Xmixed", "-Xcomp"} {
			t.Run(fmt.Sprint(seed, mode), func(t *testing.T) {
				r := newTrial(t, mode, classes, seed, false)
				redefinitions := &redefinitions{trial: r}
				got := strings.Fields(r.run(redefinitions.start))
				if !slices.Equal(got[:len(results)], results) || !slices.Equal(got, undisturbed) {
					t.Errorf("in %s: the results and ticks are\n%v, without redefinition\n%v, and java's results\n%v", classes, got, undisturbed, results)
				}
				if redefinitions.oldFrames == 0 {
					t.Errorf("%d redefinitions left no frame in an old body", redefinitions.count)
				}
			})
		}
	}
}

// redefinitions gives the program's class new bodies that do the same, after every few collections.
type redefinitions struct {
	*trial
	count, oldFrames int
}

func (r *redefinitions) start(*trial) {
	r.stressHeap()
	due := 0
	r.machine.Subscribe(vm.Listener{Collected: func() {
		if r.collections >= due {
			// The gaps grow, so that there is time for optimised code between the later ones.
			due = r.collections + 1 + r.random.IntN(1+r.count*r.count)
			r.machine.Stop()
		}
	}})
	r.stopped = func() {
		if r.count%3 == 0 {
			before := r.machine.Save()
			r.redefine()
			r.machine.Restore(before)
			r.machine.Release(before)
		}
		r.redefine()
	}
}

func (r *redefinitions) redefine() {
	const budget = 1_000_000
	version := vm.NewVersion{Class: r.main, Data: r.withLargerFrames(r.main.Source())}
	if _, err := r.thread.RedefineAside(r.t.Context(), budget, vm.BodiesOnly, []vm.NewVersion{version}); err != nil {
		r.t.Fatal(err)
	}
	r.count++
	r.probes.AddProbe(r.main.FindMethod("wantsAnother", "(I)Z"), 0)
	for frame := range r.thread.Frames() {
		if frame.Method.IsObsolete() {
			r.oldFrames++
		}
	}
}

// withLargerFrames adds one to the max_stack of about half of a class's methods, which makes them other bodies.
func (r *redefinitions) withLargerFrames(data []byte) []byte {
	file, err := classfile.Parse(data)
	if err != nil {
		r.t.Fatal(err)
	}
	changed := slices.Clone(data)
	for _, m := range file.Methods {
		if m.Code == nil || r.random.IntN(2) == 0 {
			continue
		}
		header := binary.BigEndian.AppendUint16(nil, uint16(m.Code.MaxStack))
		header = binary.BigEndian.AppendUint16(header, uint16(m.Code.MaxLocals))
		header = binary.BigEndian.AppendUint32(header, uint32(len(m.Code.Bytes)))
		binary.BigEndian.PutUint16(changed[bytes.Index(data, append(header, m.Code.Bytes...)):], uint16(m.Code.MaxStack+1))
	}
	return changed
}
