package debugger_test

import (
	"testing"

	"example.com/vmdbg/debugger"
)

const planned = " throws java.lang.IllegalStateException"

func TestFramePopFiresOnce(t *testing.T) {
	inEveryMode(t, "FramePops", func(d driver) {
		d.runTo("FramePops.visit")
		d.ok(d.framePop(0))
		d.equal(d.frames()[0].FramePop, true)
		d.refuses(d.framePop(0), "already has")
		d.refuses(d.framePop(2), "there is no frame 2")
		d.continueTo("framepop visit = 10")
		d.continueTo("exit 0")
	})
}

func TestFramePopDiesWithItsFrameWhileDeliveryIsOff(t *testing.T) {
	inEveryMode(t, "FramePops", func(d driver) {
		d.runTo("FramePops.visit")
		d.ok(d.framePop(0))
		d.DeliverFramePops(false)
		d.runTo("FramePops.checkpoint")
		d.DeliverFramePops(true)
		d.continueTo("exit 0")
	})
}

func TestFramePopByException(t *testing.T) {
	inEveryMode(t, "FramePops", func(d driver) {
		d.breakAt("FramePops.fail")
		d.continueTo("breakpoint fail")
		d.ok(d.framePop(1))
		d.continueTo("framepop passThrough" + planned)
		d.refuses(d.framePop(0), "already popping")
		d.continueTo("exit 0")
	})
}

func TestFramePopInRecursion(t *testing.T) {
	inEveryMode(t, "FramePops", func(d driver) {
		d.breakAt("FramePops.bottom")
		d.continueTo("breakpoint bottom")
		d.ok(d.framePop(3))
		d.continueTo("framepop descend = 3")
		d.equal(d.locals(0), "[depth=2]")
		d.continueTo("exit 0")
	})
}

func TestFramePopOfACompiledFrame(t *testing.T) {
	inEveryMode(t, "FramePops", func(d driver) {
		d.breakAt("FramePops.rare")
		d.continueTo("breakpoint rare")
		d.wantMachineCode(1)
		d.wantMachineCode(2)
		d.equal(d.locals(1), "[i=1999990 last=1999990]")
		d.ok(d.framePop(1))
		d.continueTo("framepop hot = 5999970")
		d.wantMachineCode(0)
		d.continueTo("exit 0")
	})
}

func TestFramePopFollowsItsFrameThroughChangesOfTier(t *testing.T) {
	inEveryMode(t, "Traps hot", func(d driver) {
		sum := d.runTo("Traps.sum").Frame.Method
		d.ok(d.framePop(0))
		d.runTo("Traps.mark")
		d.wantMachineCode(1)
		if d.compiles {
			d.ok(d.Deoptimize(sum))
		}
		d.equal(d.frames()[1].Kind, debugger.Interpreted)
		d.continueTo("framepop sum = 9999900000")
		d.continueTo("exit 0")
	})
}

func TestFramePopsUnderManyActivationsOfTheirMethod(t *testing.T) {
	inEveryMode(t, "Traps recursion", func(d driver) {
		for range 3 {
			d.runTo("Traps.tree")
			d.ok(d.framePop(0))
		}
		for _, leaves := range []string{"16384", "32768", "65536"} {
			d.continueTo("framepop tree = " + leaves)
		}
		d.runTo("Traps.tree")
		d.ok(d.framePop(0))
		d.continueTo("framepop tree" + planned)
		d.equal(d.locals(0), "[height=16 last=true]")
		d.continueTo("exit 0")
	})
}

func TestFramePopRequestedAtTheExit(t *testing.T) {
	inEveryMode(t, "Traps exceptions", func(d driver) {
		d.set(debugger.BreakpointRequest{Location: "Traps.inner", Exit: true, Temporary: true})
		d.continueTo("breakpoint inner" + planned)
		d.ok(d.framePop(0))
		d.continueTo("framepop inner" + planned)

		d.runTo("Traps.twice@3")
		d.ok(d.framePop(0))
		d.continueTo("framepop twice = 42")
		d.refuses(d.framePop(0), "already popping")

		d.runTo("Traps.twice")
		d.ok(d.framePop(0))
		d.equal(d.step(debugger.StepInstruction, 3).Frame.BCI, 3)
		d.stepTo(debugger.StepInstruction, "framepop twice = 42")
		d.stepTo(debugger.StepInstruction, "step outer")
		d.continueTo("exit 0")
	})
}

func TestFramePopsAlongAnException(t *testing.T) {
	inEveryMode(t, "Traps exceptions", func(d driver) {
		d.runTo("Traps.fail")
		for _, depth := range []int{3, 2, 1} {
			d.ok(d.framePop(depth))
		}
		d.continueTo("framepop inner" + planned)
		d.runTo("Traps.twice") // from a finally block, with the exception under way
		d.ok(d.framePop(0))
		d.continueTo("framepop twice = 42")
		d.continueTo("framepop outer" + planned)
		d.continueTo("framepop catcher = 7")
		d.continueTo("exit 0")
	})
}

func TestFramePopCanBeWithdrawn(t *testing.T) {
	inEveryMode(t, "Traps exceptions", func(d driver) {
		d.runTo("Traps.fail")
		d.ok(d.framePop(1))
		d.ok(d.framePop(3))
		d.ok(d.CancelFramePop(d.at(1)))
		d.refuses(d.CancelFramePop(d.at(1)), "has no frame-pop request")
		d.equal(d.FramePops()[0].Frame.Depth, 3)
		d.continueTo("framepop catcher = 7")
	})
}

func TestFramePopBelongsToOneThread(t *testing.T) {
	inEveryMode(t, "Traps threads", func(d driver) {
		d.equal(d.runTo("Traps.twice").Thread, "worker")
		d.ok(d.framePop(1))
		d.equal(d.continueTo("framepop lambda$threads$1").Thread, "worker")
		d.continueTo("exit 0")
	})
}
