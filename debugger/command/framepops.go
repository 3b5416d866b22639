package command

import (
	"context"
	"fmt"

	"example.com/vmdbg/debugger"
)

func framePopCommands() []Command {
	return []Command{{
		Name: "framepop", Aliases: []string{"fp"}, Usage: "[DEPTH] | list | clear [DEPTH]",
		Summary: "Stop when a frame is about to pop",
		Details: "The frame is the selected one, or the one at DEPTH in the selected thread. A request belongs to that one activation. " +
			"It fires once, while the frame is still on top, by return or by exception. " +
			"`list` shows the requests of all threads, and `clear` withdraws one or all of them.",
		run: framePop, complete: oneOf("list", "clear"),
	}, {
		Name: "events", Usage: "framepop|uncaught on|off",
		Summary: "Switch the stops at frame pops, or at uncaught exceptions",
		Details: "Both are on at the start. A frame-pop request ends with its frame even while delivery is off.",
		run:     events, complete: oneOf("framepop", "uncaught", "on", "off"),
	}}
}

// FramePopSet is the result of a frame-pop request.
type FramePopSet struct{ debugger.FramePop }

// Text names the frame.
func (r FramePopSet) Text() string {
	return debugger.Escape(fmt.Sprintf("Will stop when frame %d, %s, pops.", r.Frame.Depth, r.Frame.Method.Short()))
}

// FramePops is the result of framepop list.
type FramePops struct {
	Requests []debugger.FramePop `json:"requests"`
	Enabled  bool                `json:"enabled"`
}

// Text has a row for each request.
func (r FramePops) Text() string {
	var c columns
	for _, request := range r.Requests {
		c.add("["+request.Thread+"]", fmt.Sprint("frame ", request.Frame.Depth), describe(request.Frame))
	}
	return c.or("No frame-pop requests.") + when(!r.Enabled, "\nDelivery is off.")
}

func framePop(_ context.Context, in *Interpreter, args *arguments) (Result, error) {
	if args.take("list") {
		return FramePops{orEmpty(in.session.FramePops()), in.session.Status().FramePops}, args.end()
	}
	cancel := args.take("clear")
	if cancel && !args.more() {
		return cancelFramePops(in.session)
	}
	id := in.session.Selected()
	if args.more() {
		id.Depth = args.integer("the depth", 0)
	}
	if err := args.end(); err != nil {
		return nil, err
	}
	if cancel {
		return Done{"Cleared 1 frame-pop request."}, in.session.CancelFramePop(id)
	}
	request, err := in.session.RequestFramePop(id)
	return FramePopSet{request}, err
}

func cancelFramePops(s *debugger.Session) (Result, error) {
	requests := s.FramePops()
	for _, r := range requests {
		if err := s.CancelFramePop(debugger.FrameID{Thread: r.ThreadID, Depth: r.Frame.Depth}); err != nil {
			return nil, err
		}
	}
	return done("Cleared %s.", Plural(len(requests), "frame-pop request"))
}

func events(_ context.Context, in *Interpreter, args *arguments) (Result, error) {
	kind, state := args.word(), args.word()
	if kind != "framepop" && kind != "uncaught" || state != "on" && state != "off" {
		return nil, usagef("name a kind of event, then on or off")
	}
	if err := args.end(); err != nil {
		return nil, err
	}
	if kind == "uncaught" {
		in.session.StopAtUncaught(state == "on")
		return done("Stops at uncaught exceptions are %s.", state)
	}
	in.session.DeliverFramePops(state == "on")
	return done("Frame-pop events are %s.", state)
}
