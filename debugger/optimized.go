package debugger

import (
	"fmt"

	"example.com/vmdbg/jit"
)

// An Optimization is what the optimising compiler made of one region.
type Optimization struct {
	Region     Region       `json:"region"`
	NotInlined []NotInlined `json:"notInlined,omitempty"`
	// IR lists the intermediate form, built again from what is known now. It is for people to read.
	IR           []string               `json:"ir"`
	Instructions []OptimizedInstruction `json:"instructions"`
}

// NotInlined says why a call stayed one.
type NotInlined struct {
	Method Method `json:"method"`
	Why    string `json:"why"`
}

// An OptimizedInstruction names the method of its bytecode, which may be an inlined one.
type OptimizedInstruction struct {
	MachineInstruction
	Method Method `json:"method"`
}

// Optimizations describes the optimised regions in use that hold a method's code, its own or inlined.
func (s *Session) Optimizations(m Method) ([]Optimization, error) {
	d, err := s.names.declarationOf(m)
	if err == nil {
		err = s.code.absent
	}
	if err != nil {
		return nil, err
	}
	var all []Optimization
	if d.loaded != nil {
		for _, r := range s.code.compiler.OptimizedRegionsWith(d.loaded) {
			all = append(all, s.code.describeOptimization(r))
		}
	}
	if all == nil {
		return nil, fmt.Errorf("%s is %w by the optimiser", m.Short(), ErrNotCompiled)
	}
	return all, nil
}

func (c *compiledCode) describeOptimization(r *jit.Region) Optimization {
	o := Optimization{Region: c.describeRegion(r), IR: c.compiler.Listing(r)}
	_, refused := r.Inlining()
	for _, refusal := range refused {
		o.NotInlined = append(o.NotInlined, NotInlined{c.names.methodOf(refusal.Callee), refusal.Why})
	}
	for _, line := range r.Disassemble() {
		source, _ := r.SourceAt(line.Addr)
		instruction := MachineInstruction{Address: Address(line.Addr), Text: line.Text, BCI: line.BCI, Cold: line.Cold}
		o.Instructions = append(o.Instructions, OptimizedInstruction{instruction, c.names.methodOf(source)})
	}
	return o
}
