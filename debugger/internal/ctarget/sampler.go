package ctarget

// Most calls into C return before the machine could look, so a goroutine of its own halts the threads
// that are running C, and keeps their stacks until the machine can add the Java frames.

import (
	"path/filepath"
	"sync"
	"time"

	"example.com/vmdbg/debugger/internal/cstack"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/jni"
	"example.com/vmdbg/vm/trap"
)

// deepestSample is how many C frames a sample has.
const deepestSample = 128

type sampler struct {
	target  *Target
	period  time.Duration
	take    func(vm.CSample)
	begin   sync.Once
	stopped chan struct{}

	mutex sync.Mutex
	seen  map[trap.ThreadID]vm.CSample
}

// Sample begins once the program has loaded C.
func (t *Target) Sample(period time.Duration, take func(vm.CSample)) (latest func(*vm.Thread) []vm.CPlace, stop func()) {
	s := &sampler{target: t, period: period, take: take, stopped: make(chan struct{}), seen: map[trap.ThreadID]vm.CSample{}}
	t.sampler = s
	s.start()
	return s.latest, func() { close(s.stopped) }
}

// start allows for nil.
func (s *sampler) start() {
	if s == nil {
		return
	}
	if traps := s.target.traps(); traps != nil {
		s.begin.Do(func() { go s.run(traps) })
	}
}

func (s *sampler) run(traps *trap.Process) {
	runtime := s.target.jni
	images := cstack.NewImages(runtime.Files) // The target's belong to the machine's goroutine.
	ticker := time.NewTicker(s.period)
	defer ticker.Stop()
	used := map[trap.ThreadID]time.Duration{}
	for {
		select {
		case <-s.stopped:
			return
		case <-ticker.C:
		}
		before := used
		used = map[trap.ThreadID]time.Duration{}
		for _, id := range runtime.OSThreads() {
			used[id] = id.ProcessorTime()
			if used[id] == before[id] || !isAwake(id) {
				continue
			}
			thread := runtime.Halt(id)
			if thread == nil {
				continue
			}
			if thread.Cause == trap.Asked {
				s.note(id, images.Unwind(thread.Registers(), traps.InGo, deepestSample), used[id]-before[id])
			}
			thread.Release()
		}
	}
}

func (s *sampler) note(id trap.ThreadID, frames []cstack.Frame, elapsed time.Duration) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if len(s.seen) == 0 {
		s.target.machine.Post(s.deliver)
	}
	s.seen[id] = vm.CSample{Name: ThreadName(id), Frames: placesOf(frames), Elapsed: s.seen[id].Elapsed + elapsed}
}

func (s *sampler) latest(thread *vm.Thread) []vm.CPlace {
	id := s.target.jni.OSThreadOf(thread)
	s.mutex.Lock()
	defer s.mutex.Unlock()
	defer delete(s.seen, id)
	return s.seen[id].Frames
}

func (s *sampler) deliver() {
	s.mutex.Lock()
	seen := s.seen
	s.seen = map[trap.ThreadID]vm.CSample{}
	s.mutex.Unlock()
	for id, sample := range seen {
		sample.Thread = s.target.jni.JavaThreadOn(id)
		if sample.Thread == nil || sample.Thread.State() == vm.Blocked && sample.Thread.Wait.IO.InC {
			s.take(sample)
		}
	}
}

// Callers lists the C frames that have called JNI or an upcall.
func (t *Target) Callers(thread *vm.Thread, frame vm.Frame) []vm.CPlace {
	if t.traps() == nil {
		return nil
	}
	turn, registers := t.jni.TurnAt(thread, frame.Height)
	if turn != jni.MachinesTurn {
		return nil
	}
	return placesOf(t.Images.Unwind(registers, t.traps().InGo, deepestSample))
}

func placesOf(frames []cstack.Frame) (places []vm.CPlace) {
	for _, f := range frames {
		if f.Image != nil {
			places = append(places, vm.CPlace{Function: f.Name(), Library: filepath.Base(f.Image.Path), File: f.File, Line: f.Line})
		}
	}
	return places
}
