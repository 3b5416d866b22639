package debugger

import (
	"time"

	"example.com/vmdbg/jit"
	"example.com/vmdbg/vm"
)

const heatPeriod = 5 * time.Millisecond

// heat is where the program's time has gone since its main class was loaded.
type heat struct {
	regions map[*jit.Region]time.Duration
	total   time.Duration
}

// measureHeat samples until stop is called. It leaves the schedule as it is.
func (c *compiledCode) measureHeat(machine *vm.Machine) (stop func()) {
	if c.compiler == nil {
		return func() {}
	}
	if c.heat.regions == nil {
		c.heat.regions = map[*jit.Region]time.Duration{}
	}
	return machine.Sample(&vm.Sampler{Period: heatPeriod, Take: func(t *vm.Thread, doing vm.Activity, elapsed time.Duration) {
		c.heat.total += elapsed
		if doing != vm.InJava {
			return
		}
		for f := range t.Frames() {
			if f.Kind() == vm.InterpretedFrame {
				return
			} else if f.Kind() != vm.NativeFrame {
				c.heat.regions[c.compiler.RegionRunning(f)] += elapsed
				return
			}
		}
	}})
}

// Heat gives the share of the program's running time, from 0 to 1, that samples have found in each
// region, by its start. A region without samples is left out.
func (s *Session) Heat() map[Address]float64 {
	shares := map[Address]float64{}
	for r, spent := range s.code.heat.regions {
		if r != nil {
			shares[Address(r.Start)] = float64(spent) / float64(s.code.heat.total)
		}
	}
	return shares
}
