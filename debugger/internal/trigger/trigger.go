// Package trigger reads a breakpoint's condition, hit count and log text, and counts its hits. It is
// not offered as API.
package trigger

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"example.com/vmdbg/debugger/expr"
)

// A Trigger says which arrivals at a breakpoint count, and what they do. Any of its parts may be nil.
type Trigger struct {
	Condition *expr.Expr
	// Picks reports whether a hit, counted from 1, is one that stops.
	Picks func(hit int) bool
	Log   Template
}

// Parse reads the three parts of a trigger, any of which may be empty.
func Parse(condition, hitCount, log string) (t Trigger, err error) {
	if condition != "" {
		t.Condition, err = expr.Parse(condition)
	}
	if err == nil && hitCount != "" {
		t.Picks, err = parseHitCount(hitCount)
	}
	if err == nil && log != "" {
		t.Log, err = parseTemplate(log)
	}
	return t, err
}

func parseHitCount(text string) (func(hit int) bool, error) {
	digits := strings.TrimLeft(text, "=>%")
	op := strings.TrimSuffix(text, digits)
	n, err := strconv.Atoi(digits)
	switch {
	case err != nil || n < 0:
	case op == ">":
		return func(hit int) bool { return hit > n }, nil
	case n == 0:
	case op == "" || op == "==":
		return func(hit int) bool { return hit == n }, nil
	case op == ">=":
		return func(hit int) bool { return hit >= n }, nil
	case op == "%":
		return func(hit int) bool { return hit%n == 0 }, nil
	}
	return nil, fmt.Errorf("a hit count is 5 (the fifth hit), >=5 (from the fifth on) or %%5 (every fifth), not %s", text)
}

// A Template is text with expressions in it.
type Template []part

// A part is some text and then, unless it is the last, an expression.
type part struct {
	text string
	expr *expr.Expr
}

func parseTemplate(template string) (parts Template, err error) {
	var text strings.Builder
	for rest := template; rest != ""; {
		switch {
		case strings.HasPrefix(rest, "{{"), strings.HasPrefix(rest, "}}"):
			text.WriteByte(rest[0])
			rest = rest[2:]
		case rest[0] == '{':
			x, after, err := parseUpToBrace(rest[1:])
			if err != nil {
				return nil, err
			}
			parts = append(parts, part{text.String(), x})
			text.Reset()
			rest = after
		default:
			text.WriteByte(rest[0])
			rest = rest[1:]
		}
	}
	return append(parts, part{text: text.String()}), nil
}

// parseUpToBrace reads an expression, which may have braces of its own, and the brace that closes it.
func parseUpToBrace(text string) (x *expr.Expr, after string, err error) {
	const mostBraces = 64
	var first error
	end := 0
	for range mostBraces {
		i := strings.IndexByte(text[end:], '}')
		if i < 0 {
			break
		}
		end += i + 1
		x, err := expr.Parse(text[:end-1])
		if err == nil {
			return x, text[end:], nil
		}
		first = cmp.Or(first, err)
	}
	return nil, "", cmp.Or(first, errors.New("a { in the log text is never closed; write {{ for the brace itself"))
}

// Expand returns the text, with each expression replaced by what show makes of it.
func (t Template) Expand(show func(*expr.Expr) string) string {
	var line strings.Builder
	for _, part := range t {
		line.WriteString(part.text)
		if part.expr != nil {
			line.WriteString(show(part.expr))
		}
	}
	return line.String()
}
