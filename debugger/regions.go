package debugger

import (
	"cmp"
	"errors"
	"fmt"

	"example.com/vmdbg/jit"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/launch"
)

func (s *Session) allRegions() []*jit.Region {
	if s.compiler == nil {
		return nil
	}
	return s.compiler.Regions()
}

func (s *Session) liveRegions() (count int) {
	for _, r := range s.allRegions() {
		if r.Dropped == "" {
			count++
		}
	}
	return count
}

func (s *Session) describeRegion(r *jit.Region) Region {
	region := Region{Method: s.methodOf(r.Method), Start: Address(r.Start), Size: r.Size, Tier: r.Tier(), Why: r.Why, Dropped: r.Dropped}
	inlined, _ := r.Inlining()
	for _, m := range inlined {
		region.Inlined = append(region.Inlined, s.methodOf(m))
	}
	return region
}

// Regions lists the compiled code, oldest first, with what has been dropped.
func (s *Session) Regions() (regions []Region) {
	for _, r := range s.allRegions() {
		regions = append(regions, s.describeRegion(r))
	}
	return regions
}

// whyNoCompiler is nil if the session can compile.
func (s *Session) whyNoCompiler() error {
	switch {
	case s.program.Execution == launch.InterpretOnly:
		return errors.New("-Xint has switched the compiler off")
	case s.compiler == nil:
		return jit.ErrUnsupported
	}
	return nil
}

// regionOf is a method's current region, or an error that wraps ErrNotCompiled.
func (s *Session) regionOf(m Method) (*jit.Region, error) {
	d, err := s.declarationOf(m)
	if err != nil {
		return nil, err
	}
	if err := s.whyNoCompiler(); err != nil {
		return nil, fmt.Errorf("%s is %w: %w", m.Short(), ErrNotCompiled, err)
	}
	if d.loaded != nil {
		if r := cmp.Or(s.steppedRegion(d.loaded), s.compiler.RegionOf(d.loaded)); r != nil {
			return r, nil
		}
	}
	return nil, fmt.Errorf("%s is %w", m.Short(), ErrNotCompiled)
}

// Compile compiles a method now. Its next call runs the machine code.
func (s *Session) Compile(m Method) error {
	d, err := s.declarationOf(m)
	if err != nil {
		return err
	}
	switch err = s.whyNoCompiler(); {
	case err != nil:
	case d.method.Code == nil:
		err = errors.New("it is native or abstract")
	case d.loaded == nil:
		err = errors.New("its class is not loaded yet")
	case s.machine.Compile(d.loaded):
		s.republish()
		return nil
	case d.loaded.Class.State == vm.Loaded:
		err = errors.New("its class is not linked yet")
	default:
		err = errors.New("the code cache is full")
	}
	return fmt.Errorf("cannot compile %s: %w", m.Short(), err)
}

// Deoptimize drops a method's compiled code and moves its frames to the interpreter, until it is hot again.
func (s *Session) Deoptimize(m Method) error {
	r, err := s.regionOf(m)
	if err == nil {
		s.leaveMachineCode()
		s.machine.Deoptimize(r.Method)
		s.republish()
	}
	return err
}
