package tui

import (
	"slices"
	"strings"
)

// An action is what a key asks for.
type action int

const (
	noAction   action = iota
	runCommand        // the binding's command line
	pause
	reverse
	stepBack
	runToCursor
	toggleBreakpoint
	toggleEnabled
	toggleFramePop
	remove
	compareWithCaller
	showToString
	toggleHang
	toggleFrozen
	runThreadNext
	open
	up
	down
	left
	right
	pageUp
	pageDown
	first
	last
	backToCurrent
	nextPane
	previousPane
	focusNumber
	zoom
	taller
	shorter
	wider
	narrower
	nextLayout
	switchTheme
	redraw
	enterCommand
	enterInput
	enterSearch
	nextMatch
	previousMatch
	find
	showHelp
	back
	suspend
	quit
)

// A binding ties keys to an action, and carries its help.
type binding struct {
	keys    []string // as bubbletea spells them
	label   string   // as help shows them
	help    string
	action  action
	command string
}

type keyGroup struct {
	title    string
	bindings []binding
}

func bind(a action, label, help string, keys ...string) binding {
	return binding{keys: keys, label: label, help: help, action: a}
}

func bindCommand(command, label, help string, keys ...string) binding {
	return binding{keys: keys, label: label, help: help, action: runCommand, command: command}
}

// bindPanes has the keys of paneTable, but for the timeline's, which the help shows with going backwards.
func bindPanes() binding {
	keys := slices.Delete(paneKeys(), int(timelineID), int(timelineID)+1)
	return bind(focusNumber, "1 … "+strings.Join(keys[regionsID:], " "), "the pane with that key", keys...)
}

// keyGroups is every key of the screen. A binding without help shares the row of the one before it.
var keyGroups = []keyGroup{
	{"Run", []binding{
		bindCommand("continue", "c F5", "continue", "c", "f5"),
		bind(pause, "Ctrl-C", "pause", "ctrl+c"),
		bindCommand("next", "n F10", "next line", "n", "f10"),
		bindCommand("step", "s F11", "step into", "s", "f11"),
		bindCommand("stepinto", "S", "choose a call to step into", "S"),
		bindCommand("stepout", "o", "step out", "o"),
		bindCommand("stepi", "i", "step one bytecode", "i"),
		bindCommand("nexti", "I", "one bytecode, over calls", "I"),
		bind(reverse, "r …", "backwards: rc rn rs ro ri rI", "r"),
		bind(stepBack, "Backspace", "one more step, backwards", "backspace", "ctrl+h"),
		bind(focusNumber, "H", "timeline of the threads", "H"),
		bindCommand("stepm", "m", "one machine instruction", "m"),
		bind(runToCursor, "t", "run to the cursor", "t"),
		bindCommand("reload", "L", "reload edited code", "L"),
		bindCommand("restart", "R", "restart", "R"),
	}},
	{"Stop and look", []binding{
		bind(toggleBreakpoint, "b F9", "set or clear a breakpoint", "b", "f9"),
		bind(toggleEnabled, "B", "enable or disable it", "B"),
		bind(remove, "x", "delete it, or drop a region", "x", "delete"),
		bind(toggleFramePop, "p", "stop when the frame pops", "p"),
		bindCommand("up", "u d", "caller, callee", "u"),
		bindCommand("down", "", "", "d"),
		bind(compareWithCaller, "=", "compare with the caller", "="),
		bind(showToString, "v", "the value's toString", "v"),
		bind(toggleHang, "h", "explain a hang", "h"),
		bind(toggleFrozen, "F N", "freeze a thread, run it next", "F"),
		bind(runThreadNext, "", "", "N"),
	}},
	{"Type", []binding{
		bind(enterCommand, ":", "a command; Tab completes", ":"),
		bind(enterInput, ">", "the program's input", ">"),
	}},
	{"Move", []binding{
		bind(up, "↑ ↓ k j", "a row", "up", "k"),
		bind(down, "", "", "down", "j"),
		bind(pageUp, "PgUp PgDn", "a page", "pgup", "ctrl+u"),
		bind(pageDown, "", "", "pgdown", "ctrl+d"),
		bind(first, "g G", "first, last row", "g", "home"),
		bind(last, "", "", "G", "end"),
		bind(left, "← →", "sideways; fold, unfold", "left"),
		bind(right, "", "", "right"),
		bind(open, "Enter", "select, open or follow", "enter", " "),
		bind(enterSearch, "/", "search this pane", "/"),
		bind(nextMatch, "] [", "next, previous match", "]"),
		bind(previousMatch, "", "", "["),
		bind(find, "f Ctrl-P", "find a class or method", "f", "ctrl+p"),
		bind(backToCurrent, ".", "back to where it stands", "."),
		bind(back, "Esc", "leave search, zoom, compare", "esc"),
	}},
	{"Screen", []binding{
		bind(nextPane, "Tab", "next pane", "tab"),
		bind(previousPane, "", "", "shift+tab"),
		bindPanes(),
		bind(zoom, "z", "zoom the pane", "z"),
		bind(taller, "+ - } {", "its height, its width", "+"),
		bind(shorter, "", "", "-"),
		bind(wider, "", "", "}"),
		bind(narrower, "", "", "{"),
		bind(nextLayout, "l", "next layout", "l"),
		bind(switchTheme, "Ctrl-T", "light or dark colours", "ctrl+t"),
		bind(redraw, "", "", "ctrl+l"),
		bind(suspend, "Ctrl-Z", "suspend", "ctrl+z"),
		bind(showHelp, "? F1", "this help", "?", "f1"),
		bind(quit, "q", "quit", "q"),
	}},
}

// bindingFor returns the zero binding for a key that has none.
func bindingFor(key string) binding {
	for _, group := range keyGroups {
		for _, b := range group.bindings {
			if slices.Contains(b.keys, key) {
				return b
			}
		}
	}
	return binding{}
}

// A hint is a key and a word about it, for the bottom row.
type hint struct{ key, does string }
