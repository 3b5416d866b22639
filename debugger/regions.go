package debugger

import (
	"cmp"
	"errors"
	"fmt"

	"example.com/vmdbg/jit"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/launch"
)

// compiledCode is what the session knows of the compiler's work.
type compiledCode struct {
	compiler *jit.Compiler
	// absent says why there is no compiler, and is otherwise nil.
	absent  error
	names   *methodNames
	stepper machineStepper
	heat    heat
}

func newCompiledCode(compiler *jit.Compiler, execution launch.Execution, names *methodNames) *compiledCode {
	c := &compiledCode{compiler: compiler, names: names}
	switch {
	case execution == launch.InterpretOnly:
		c.absent = errors.New("-Xint has switched the compiler off")
	case compiler == nil:
		c.absent = jit.ErrUnsupported
	}
	return c
}

func (c *compiledCode) allRegions() []*jit.Region {
	if c.compiler == nil {
		return nil
	}
	return c.compiler.Regions()
}

func (c *compiledCode) liveRegions() (count int) {
	for _, r := range c.allRegions() {
		if r.Dropped == "" {
			count++
		}
	}
	return count
}

func (c *compiledCode) describeRegion(r *jit.Region) Region {
	region := Region{Method: c.names.methodOf(r.Method), Start: Address(r.Start), Size: r.Size, Tier: r.Tier(), Why: r.Why, Dropped: r.Dropped}
	inlined, _ := r.Inlining()
	for _, m := range inlined {
		region.Inlined = append(region.Inlined, c.names.methodOf(m))
	}
	return region
}

// Regions lists the compiled code, oldest first, with what has been dropped.
func (s *Session) Regions() (regions []Region) {
	for _, r := range s.code.allRegions() {
		regions = append(regions, s.code.describeRegion(r))
	}
	return regions
}

// regionOf is a method's current region, or an error that wraps ErrNotCompiled.
func (c *compiledCode) regionOf(m Method) (*jit.Region, error) {
	d, err := c.names.declarationOf(m)
	if err != nil {
		return nil, err
	}
	if c.absent != nil {
		return nil, fmt.Errorf("%s is %w: %w", m.Short(), ErrNotCompiled, c.absent)
	}
	if d.loaded != nil {
		if r := cmp.Or(c.stepper.regionOf(d.loaded), c.compiler.RegionOf(d.loaded)); r != nil {
			return r, nil
		}
	}
	return nil, fmt.Errorf("%s is %w", m.Short(), ErrNotCompiled)
}

// Compile compiles a method now. Its next call runs the machine code.
func (s *Session) Compile(m Method) error {
	d, err := s.names.declarationOf(m)
	if err != nil {
		return err
	}
	switch {
	case s.code.absent != nil:
		err = s.code.absent
	case d.method.Code == nil:
		err = errors.New("it is native or abstract")
	case d.loaded == nil:
		err = errors.New("its class is not loaded yet")
	default:
		err = compileNow(s.machine, d.loaded)
	}
	if err != nil {
		return fmt.Errorf("cannot compile %s: %w", m.Short(), err)
	}
	s.republish()
	return nil
}

func compileNow(machine *vm.Machine, m *vm.Method) error {
	compiled := machine.Compile(m)
	switch {
	case compiled:
		return nil
	case m.Class.State == vm.Loaded:
		return errors.New("its class is not linked yet")
	}
	return errors.New("the code cache is full")
}

// Deoptimize drops a method's compiled code and moves its frames to the interpreter, until it is hot again.
func (s *Session) Deoptimize(m Method) error {
	r, err := s.code.regionOf(m)
	if err == nil {
		s.code.stepper.release()
		s.machine.Deoptimize(r.Method)
		s.republish()
	}
	return err
}
