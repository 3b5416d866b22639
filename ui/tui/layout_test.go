package tui

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"example.com/vmdbg/debugger"
)

func TestSlotsTileTheScreenAndHoldEveryPane(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := plan{
			layout: layout(rapid.IntRange(0, int(layoutCount)-1).Draw(t, "layout")),
			width:  rapid.IntRange(minWidth, 260).Draw(t, "width"), height: rapid.IntRange(minHeight, 80).Draw(t, "height"),
			hasSource: rapid.Bool().Draw(t, "source"), hasMachine: rapid.Bool().Draw(t, "machine"),
			hasRegisters: rapid.Bool().Draw(t, "registers"),
			comparing:    rapid.Bool().Draw(t, "comparing"), consoleRows: rapid.IntRange(0, 100).Draw(t, "console"),
		}
		p.sizing = sizing{growing: true, grown: paneID(rapid.IntRange(0, int(hangID)).Draw(t, "grown")), moved: map[borderID]int{}}
		for _, s := range p.slots() {
			p.sizing.moved[s.borders[rapid.IntRange(0, 3).Draw(t, "side")]] = rapid.IntRange(-100, 100).Draw(t, "cells")
		}
		covered := make([]int, p.width*(p.height-2))
		var got []paneID
		for _, s := range p.slots() {
			if s.w < 3 || s.h < 3 {
				t.Fatalf("%+v has no room for a row", s)
			}
			got = append(got, s.tabs...)
			for i := range s.w * s.h {
				covered[(s.y-1+i/s.w)*p.width+s.x+i%s.w]++
			}
		}
		if slices.Min(covered) != 1 || slices.Max(covered) != 1 {
			t.Fatalf("slots overlap or leave gaps: %+v", p.slots())
		}
		var want []paneID
		for id := range hangID {
			if id == registersID && (!p.hasRegisters || p.comparing) {
				continue
			}
			if id >= consoleID && id < numberedPanes || (id >= numberedPanes) == p.comparing {
				want = append(want, id)
			}
		}
		slices.Sort(got)
		if !slices.Equal(got, want) {
			t.Fatalf("got panes %v, want %v", got, want)
		}
	})
}

func TestJumpArrowsNest(t *testing.T) {
	code := []debugger.Instruction{{BCI: 0}, {BCI: 1, Targets: []int{9}}, {BCI: 4}, {BCI: 6, Targets: []int{0}}, {BCI: 9}, {BCI: 10}}
	arrows := newJumpArrows(code)
	var got []string
	for i := range code {
		got = append(got, arrows.margin(i).String())
	}
	if want := []string{"╭─▸", "│╭─", "││ ", "╰┼─", " ╰▸", "   "}; !slices.Equal(got, want) {
		t.Errorf("got\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

func TestFuzzyScoresPreferWholeNamesAndWordStarts(t *testing.T) {
	for _, c := range []struct{ pattern, better, worse string }{
		{"hashmap", "java.util.HashMap", "java.util.LinkedHashMap"},
		{"chm", "java.util.concurrent.ConcurrentHashMap", "java.awt.CheckboxMenuItem"},
		{"list", "java.util.List", "java.lang.invoke.Stable"},
		{"util.list", "java.util.List", "java.util.ArrayList"},
	} {
		score := func(name string) int {
			n, ok := fuzzyScore(c.pattern, name, strings.LastIndexByte(name, '.')+1, nil)
			if !ok {
				t.Errorf("%s does not match %s", c.pattern, name)
			}
			return n
		}
		if score(c.better) <= score(c.worse) {
			t.Errorf("%s: %s does not beat %s", c.pattern, c.better, c.worse)
		}
	}
	if _, ok := fuzzyScore("ba", "ab", 0, nil); ok {
		t.Error("letters matched out of order")
	}
}

func TestKeyboardTakesOutTheBackgroundColour(t *testing.T) {
	for answer, wantDark := range map[string]bool{"rgb:ffff/ffff/eeee\x1b\\": false, "rgb:1010/2020/3030\a": true} {
		for split := range answer {
			var answers []bool
			k := keyboard{onBackground: func(dark bool) { answers = append(answers, dark) }}
			keys := ""
			for _, read := range []string{"a\x1b[A" + answerStart + answer[:split], answer[split:] + "b"} {
				p := []byte(read)
				keys += string(p[:k.filter(p)])
			}
			if keys != "a\x1b[Ab" || !slices.Equal(answers, []bool{wantDark}) {
				t.Errorf("%q split at %d: keys %q, dark %v", answer, split, keys, answers)
			}
		}
	}
}
