package launch

import (
	"testing"

	"example.com/vmdbg/vm/host"
)

func TestTheHeapAndProcessorsFitAContainer(t *testing.T) {
	computer := host.Resources{Memory: 16 << 30, Processors: 8}
	small := host.Resources{Memory: 2 << 30, Processors: 2}
	for _, test := range []struct {
		option     string
		container  host.Resources
		heap       int64
		processors int
	}{
		{"-Xint", computer, 0, 0},
		{"-Xint", small, 512 << 20, 2},
		{"-Xint", host.Resources{Memory: 128 << 20, Processors: 8}, 64 << 20, 0},
		{"-Xmx1g", small, 1 << 30, 2},
		{"-XX:ActiveProcessorCount=5", small, 512 << 20, 5},
		{"-XX:MaxRAMPercentage=75.0", small, 1536 << 20, 2},
		{"-XX:MaxRAMPercentage=50", computer, 8 << 30, 0},
		{"-XX:MaxRAM=300m", computer, 126 << 20, 0},
		{"-XX:-UseContainerSupport", small, 0, 0},
	} {
		p := &parser{}
		if _, err := p.javaOption(test.option, nil); err != nil {
			t.Fatal(err)
		}
		p.fitResources(computer, test.container)
		if p.MaxHeap != test.heap || p.Processors != test.processors {
			t.Errorf("%s in %+v: a heap of %d and %d processors", test.option, test.container, p.MaxHeap, p.Processors)
		}
	}
}
