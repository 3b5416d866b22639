package main

import (
	"fmt"
	"html"
	"image/color"
	"slices"
	"strings"

	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/vt"
)

const (
	cellWidth, cellHeight = 8, 18
	margin                = 12
	paper, ink            = "#171923", "#d4d9ea"
)

// strokes draws box characters from a cell's top left corner, since fonts leave gaps between them.
var strokes = map[string]string{
	"─": "m0 9h8", "│": "m4 0v18", "┃": "m3 0v18m1 0v-18m1 0v18",
	"╭": "m8 9q-4 0-4 4v5", "╮": "m0 9q4 0 4 4v5", "╰": "m8 9q-4 0-4-4v-5", "╯": "m0 9q4 0 4-4v-5",
	"├": "m4 0v18m0-9h4", "┬": "m0 9h8m-4 0v9", "┴": "m0 9h8m-4 0v-9", "┼": "m0 9h8m-4-9v18",
}

// svg draws the screen, one run of equally styled cells at a time.
func svg(e *vt.Emulator) string {
	var back, front strings.Builder
	for y := range e.Height() {
		for x := 0; x < e.Width(); {
			var run []string
			style := e.CellAt(x, y).Style
			for x+len(run) < e.Width() && e.CellAt(x+len(run), y).Style.Equal(&style) {
				run = append(run, e.CellAt(x+len(run), y).Content)
			}
			drawRun(&back, &front, margin+x*cellWidth, margin+y*cellHeight, run, style)
			x += len(run)
		}
	}
	width, height := e.Width()*cellWidth+2*margin, e.Height()*cellHeight+2*margin
	return fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %[1]d %[2]d" width="%[1]d" height="%[2]d" `+
		`font-family="ui-monospace,Menlo,Consolas,'DejaVu Sans Mono',monospace" font-size="13.3">`+"\n"+
		`<rect width="%[1]d" height="%[2]d" rx="10" fill="%s"/>`+"\n"+`<g shape-rendering="crispEdges">`+"\n%s</g>\n%s</svg>\n",
		width, height, paper, &back, &front)
}

func drawRun(back, front *strings.Builder, left, top int, cells []string, style uv.Style) {
	fill, behind := hex(style.Fg, ink), hex(style.Bg, paper)
	if style.Attrs&uv.AttrReverse != 0 {
		fill, behind = behind, fill
	}
	if behind != paper {
		fmt.Fprintf(back, `<rect x="%d" y="%d" width="%d" height="%d" fill="%s"/>`+"\n", left, top, len(cells)*cellWidth, cellHeight, behind)
	}
	attributes := ""
	if style.Attrs&uv.AttrBold != 0 {
		attributes += ` font-weight="bold"`
	}
	if style.Attrs&uv.AttrItalic != 0 {
		attributes += ` font-style="italic"`
	}
	if style.Underline != 0 {
		attributes += ` text-decoration="underline"`
	}
	path := ""
	for i := 0; i < len(cells); i++ {
		x := left + i*cellWidth
		if stroke := strokes[cells[i]]; stroke != "" {
			path += fmt.Sprintf("M%d %d%s", x, top, stroke)
			continue
		}
		// Each word is placed and stretched by itself, so that any font keeps to the grid.
		word := cells[i:]
		if end := slices.IndexFunc(word, func(cell string) bool { return cell == " " || strokes[cell] != "" }); end >= 0 {
			word = word[:end]
		}
		if len(word) > 0 {
			fmt.Fprintf(front, `<text x="%d" y="%d" textLength="%d" fill="%s"%s>%s</text>`+"\n",
				x, top+cellHeight*3/4, len(word)*cellWidth, fill, attributes, html.EscapeString(strings.Join(word, "")))
			i += len(word) - 1
		}
	}
	if path != "" {
		fmt.Fprintf(front, `<path d="%s" fill="none" stroke="%s"/>`+"\n", path, fill)
	}
}

func hex(c color.Color, otherwise string) string {
	if c == nil {
		return otherwise
	}
	r, g, b, _ := c.RGBA()
	return fmt.Sprintf("#%02x%02x%02x", r>>8, g>>8, b>>8)
}
