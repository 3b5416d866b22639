package launch

// What a container allows is settled here, so a recording holds it as if the command line had said it.

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"

	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/host"
)

// memoryShare is how the command line has asked for the heap to be sized, short of -Xmx.
type memoryShare struct {
	memory  int64   // -XX:MaxRAM
	percent float64 // -XX:MaxRAMPercentage
}

func (s *memoryShare) setPercent(arg, text string) (err error) {
	s.percent, err = strconv.ParseFloat(text, 64)
	if err != nil || math.IsNaN(s.percent) || s.percent < 0 || s.percent > 100 {
		return fmt.Errorf("invalid percentage in %s: write a number from 0 to 100", arg)
	}
	return nil
}

// HeedsContainer is false under -XX:-UseContainerSupport.
func (p *Program) HeedsContainer() bool {
	heeds := true
	for _, arg := range p.VMArguments {
		if matches(arg, "-XX:+UseContainerSupport", "-XX:-UseContainerSupport") {
			heeds = strings.Contains(arg, "+")
		}
	}
	return heeds
}

// fitResources sizes what the command line has left open.
func (p *parser) fitResources(computer, container host.Resources) {
	if !p.HeedsContainer() {
		container = computer
	}
	if p.Processors == 0 && container.Processors < computer.Processors {
		p.Processors = container.Processors
	}
	if p.MaxHeap == 0 && (container.Memory < computer.Memory || p.share != memoryShare{}) {
		p.MaxHeap = heapFor(cmp.Or(p.share.memory, container.Memory), cmp.Or(p.share.percent, 25))
	}
}

// heapFor follows HotSpot, which takes more than the share of a small memory: half, up to its least default.
func heapFor(memory int64, percent float64) int64 {
	const leastDefault, granule = 126 << 20, 2 << 20
	size := max(int64(float64(memory)*percent/100), leastDefault)
	if memory/2 < leastDefault {
		size = memory / 2
	}
	return min(max((size+granule-1)/granule, 2)*granule, heap.MaxSize)
}
