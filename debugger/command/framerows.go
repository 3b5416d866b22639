package command

import (
	"fmt"
	"slices"
	"strings"

	"example.com/vmdbg/debugger"
)

// A FrameRow is a row of a stack as people read it.
type FrameRow struct {
	// Frame has the File and Line of the row, which differ from the frame's own where that is in an inline function.
	debugger.Frame
	// Name stands in place of the method's, in the row of an inline function or of folded frames.
	Name      string
	Folded    int  // how many frames the row stands for, from Frame on
	Continued bool // it is not the first row of its frame
}

// FrameRows gives inline functions their rows. With fold, runs of library frames share one, other than
// the newest frame and the selected one.
func FrameRows(frames []debugger.Frame, selected int, fold bool) (rows []FrameRow) {
	const leastFolded = 3
	stays := func(f debugger.Frame) bool {
		return f.Own || f.Depth == 0 || f.Depth == selected || f.FramePop || f.C != nil
	}
	fold = fold && slices.ContainsFunc(frames, func(f debugger.Frame) bool { return f.Own })
	for len(frames) > 0 {
		run := slices.IndexFunc(frames, stays)
		if run < 0 {
			run = len(frames)
		}
		if fold && run >= leastFolded {
			rows = append(rows, FrameRow{Frame: frames[0], Name: describeRun(frames[:run]), Folded: run})
			frames = frames[run:]
			continue
		}
		row := FrameRow{Frame: frames[0]}
		for inline := row.Inline; inline != nil; inline = inline.Caller {
			row.Name = inline.Function
			rows = append(rows, row)
			row.File, row.Line = inline.CallFile, inline.CallLine
			row.Continued = true
		}
		row.Name = ""
		rows = append(rows, row)
		frames = frames[1:]
	}
	return rows
}

// describeRun names library frames by the oldest, which is the one that the user's code has called.
func describeRun(frames []debugger.Frame) string {
	class := frames[len(frames)-1].Method.Class
	return fmt.Sprintf("%d library frames", len(frames)) + when(strings.Contains(class, "."), ", from "+frames[len(frames)-1].Method.Short())
}
