package tui

import (
	"io"
	"strings"

	"github.com/charmbracelet/lipgloss"
	"github.com/muesli/termenv"
)

// A role is what a piece of text means. The theme says how it looks.
type role uint8

const (
	plain role = iota
	strong
	muted
	border
	accent
	heading
	good
	warning
	bad
	current // marks where the program stands
	changed
	keyword
	typeName
	function
	literal
	number
	comment
	badge
	stoppedBadge
	runningBadge
	exitedBadge
	pastBadge
	match
	caret
	roleCount
)

// A shade is the background of a row.
type shade uint8

const (
	unshaded shade = iota
	barShade
	linkedShade // corresponds to the cursor of another pane
	cursorShade
	currentShade
	shadeCount
)

// A theme holds the escape sequence that starts each role on each shade. They are worked out once,
// because lipgloss takes microseconds for what a frame needs thousands of times.
type theme struct {
	profile termenv.Profile
	dark    bool
	starts  [roleCount][shadeCount]string
}

// newTheme makes the theme for a terminal. The profile Ascii, which NO_COLOR selects, gets bold,
// faint and reverse video in place of colours.
func newTheme(profile termenv.Profile, dark bool) *theme {
	r := lipgloss.NewRenderer(io.Discard)
	r.SetColorProfile(min(profile, termenv.ANSI))
	r.SetHasDarkBackground(dark)
	roles := roleStyles(r.NewStyle())
	shades := shadeStyles(r.NewStyle())
	if profile >= termenv.ANSI {
		shades = [shadeCount]lipgloss.Style{cursorShade: r.NewStyle().Reverse(true), currentShade: r.NewStyle().Bold(true)}
	}
	t := &theme{profile: profile, dark: dark}
	for i, style := range roles {
		if profile == termenv.Ascii {
			style = withoutColor(role(i), style)
		}
		for j, under := range shades {
			t.starts[i][j], _, _ = strings.Cut(style.Inherit(under).Render("x"), "x")
		}
	}
	return t
}

func color(dark, dark256, light, light256, ansi string) lipgloss.TerminalColor {
	return lipgloss.CompleteAdaptiveColor{
		Dark:  lipgloss.CompleteColor{TrueColor: dark, ANSI256: dark256, ANSI: ansi},
		Light: lipgloss.CompleteColor{TrueColor: light, ANSI256: light256, ANSI: ansi},
	}
}

func roleStyles(s lipgloss.Style) [roleCount]lipgloss.Style {
	var (
		grey   = color("#858ca6", "245", "#6b7186", "242", "8")
		faint  = color("#444b63", "239", "#bcc1d0", "250", "8")
		blue   = color("#7fa9ff", "111", "#2458d3", "26", "4")
		violet = color("#c39dfb", "183", "#8138c9", "91", "5")
		teal   = color("#6fd3dc", "116", "#0a7783", "30", "6")
		green  = color("#a0d77c", "150", "#347a1c", "28", "2")
		amber  = color("#f2c46d", "221", "#976200", "130", "3")
		orange = color("#ffa372", "216", "#b8480b", "166", "3")
		red    = color("#ff7a8c", "204", "#c9213f", "160", "1")
		paper  = color("#171923", "234", "#ffffff", "231", "0")
	)
	bold := s.Bold(true)
	pill := bold.Foreground(paper)
	return [roleCount]lipgloss.Style{
		plain:        s,
		strong:       bold,
		muted:        s.Foreground(grey),
		border:       s.Foreground(faint),
		accent:       s.Foreground(blue),
		heading:      bold.Foreground(blue),
		good:         s.Foreground(green),
		warning:      s.Foreground(amber),
		bad:          s.Foreground(red),
		current:      bold.Foreground(amber),
		changed:      bold.Foreground(amber).Underline(true),
		keyword:      s.Foreground(violet),
		typeName:     s.Foreground(teal),
		function:     s.Foreground(blue),
		literal:      s.Foreground(green),
		number:       s.Foreground(orange),
		comment:      s.Foreground(grey).Italic(true),
		badge:        pill.Background(blue),
		stoppedBadge: pill.Background(amber),
		runningBadge: pill.Background(green),
		exitedBadge:  pill.Background(grey),
		pastBadge:    pill.Background(violet),
		match:        pill.Background(orange),
		caret:        s.Reverse(true),
	}
}

func shadeStyles(s lipgloss.Style) [shadeCount]lipgloss.Style {
	return [shadeCount]lipgloss.Style{
		barShade:     s.Background(color("#232736", "235", "#e9ebf2", "254", "")),
		linkedShade:  s.Background(color("#232736", "235", "#eff1f7", "255", "")),
		cursorShade:  s.Background(color("#2d3a5e", "238", "#d6e2fd", "189", "")),
		currentShade: s.Background(color("#3b3524", "237", "#fdf0c6", "230", "")),
	}
}

func withoutColor(r role, style lipgloss.Style) lipgloss.Style {
	_, noBackground := style.GetBackground().(lipgloss.NoColor)
	if !noBackground {
		style = style.Reverse(true)
	}
	return style.UnsetForeground().UnsetBackground().Faint(r == muted || r == border || r == comment)
}
