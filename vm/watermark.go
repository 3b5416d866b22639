package vm

// A collection leaves only old references in a stack, so the next minor one need not read the frames
// that have not run in between. To know which those are, a collection sets watermarks in a deep stack:
// every so many frames, it makes a callee return through Go, which then takes the mark away.

import (
	"slices"

	"example.com/vmdbg/vm/heap"
)

// framesPerWatermark weighs the frames that are read again against the returns that go through Go.
const framesPerWatermark = 512

// visitFrames visits the references in the thread's frames, or with youngOnly in those above its highest watermark.
func (t *Thread) visitFrames(youngOnly bool, visit func(*heap.Ref)) {
	var highest Height
	if n := len(t.watermarks); n > 0 {
		highest = t.watermarks[n-1]
	}
	var marked []Frame
	count := 0
	for frame := range t.Frames() {
		if frame.Height <= highest && youngOnly {
			break
		}
		frame.VisitRefs(visit)
		count++
		if count%framesPerWatermark == 0 && frame.Height > highest {
			marked = append(marked, frame)
		}
	}
	for _, frame := range slices.Backward(marked) {
		frame.park()
		t.watermarks = append(t.watermarks, frame.Height)
	}
}

// dropWatermarks comes when a frame has been removed, and the one below is about to run.
func (t *Thread) dropWatermarks() {
	for n := len(t.watermarks); n > 0 && (t.top == 0 || t.watermarks[n-1] >= t.height(t.top)); n-- {
		t.watermarks = t.watermarks[:n-1]
	}
}
