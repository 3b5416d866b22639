package command

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"example.com/vmdbg/debugger"
)

const (
	// shownChildren is how many of an object's children print shows unless it is told, and
	// mostRows how many values it shows in all.
	shownChildren = 20
	mostRows      = 10_000
)

var printOptions = []string{"--depth", "--start", "--max", "--tostring"}

func expressionCommands() []Command {
	return []Command{{
		Name: "print", Aliases: []string{"p", "dump", "eval", "call"}, Usage: "[/x] [--tostring] [--depth N] [--start N] [--max N] EXPR",
		Summary: "Evaluate a Java expression in the selected frame",
		Details: "`#17` is the object with that number, and `$0` the bottom of the operand stack. " +
			"Only a call runs the program's code; it has a budget, and Ctrl-C abandons it. " +
			"`--depth` unfolds that many levels of fields and elements, `--max` that many of each, and `--start` skips some of the first level. " +
			"`--tostring` shows what the value's own `toString` returns, and undoes the call. " +
			"`print/x` shows whole numbers in hexadecimal, `/o` in octal, `/t` in binary, `/d` in decimal and `/c` as characters.",
		run: printValue, complete: expressionOr(printOptions...),
	}, {
		Name: "var", Usage: "NAME = EXPR",
		Summary: "Declare a variable that lasts for the session",
		Details: "Any expression can use it, and `set` changes it. `print long sum = 0` declares one with a type.",
		run:     declare, complete: expressionOr(),
	}, {
		Name: "set", Aliases: []string{"set var", "set variable"}, Usage: "LVALUE = EXPR",
		Summary: "Change a variable, a field, an element or an operand",
		Details: "Compound assignments such as `+=` work too. A compiled frame whose variable is changed goes on in the interpreter.",
		run:     assign, complete: expressionOr(),
	}, {
		Name: "display", Aliases: []string{"info display"}, Usage: "[EXPR]",
		Summary: "Show an expression at every stop, or show all of them now",
		run:     display, complete: expressionOr(),
	}, {
		Name: "undisplay", Usage: "[ID]",
		Summary: "Stop showing an expression, or all of them",
		run:     undisplay,
	}}
}

// expressionOr completes an expression, or an option.
func expressionOr(options ...string) completer {
	return func(in *Interpreter, word string) []string {
		if strings.HasPrefix(word, "--") {
			return options
		}
		return in.session.CompleteExpression(in.session.Selected(), word)
	}
}

// Printed is the result of print and set.
type Printed struct {
	Value debugger.Value `json:"value"`
	Tree  []Branch       `json:"tree,omitempty"`
	left  int            // children that are not shown
}

// A Branch is a child of a value, with its own children if they are unfolded.
type Branch struct {
	debugger.Value
	Tree     []Branch `json:"tree,omitempty"`
	Repeated bool     `json:"repeated,omitempty"` // it is unfolded elsewhere
	left     int
}

// Text is the value, and under it a line for each child.
func (r Printed) Text() string {
	var b strings.Builder
	Branch{Value: r.Value, Tree: r.Tree, left: r.left}.write(&b, "\n  ")
	return b.String()
}

func (v Branch) write(b *strings.Builder, newline string) {
	if (v.Tree != nil || v.Repeated) && listsChildren(v.Value) {
		v.Summary = ""
	}
	b.WriteString(v.String() + when(v.Repeated, " (shown above)"))
	for _, child := range v.Tree {
		b.WriteString(newline + debugger.Escape(child.Name) + " = ")
		child.write(b, newline+"  ")
	}
	if v.left > 0 {
		fmt.Fprintf(b, "%s… %d more", newline, v.left)
	}
}

// listsChildren tells a summary such as {x: 1} from that of a box or an enum, which says it all.
func listsChildren(v debugger.Value) bool {
	return strings.HasPrefix(v.Summary, "{") || strings.HasPrefix(v.Summary, "[") || v.Object < 0
}

type unfolder struct {
	session     *debugger.Session
	limit, rows int
	radix       radix
	seen        map[debugger.ObjectID]bool
}

func (u *unfolder) unfold(v *Branch, start, depth int) error {
	v.Repeated = v.Children > 0 && u.seen[v.Object]
	if v.Repeated || v.Children == 0 || depth == 0 || u.rows >= mostRows {
		return nil
	}
	u.seen[v.Object] = true
	children, err := u.session.Children(v.Object, start, min(u.limit, mostRows-u.rows))
	u.rows, v.left = u.rows+len(children), v.Children-start-len(children)
	for _, child := range children {
		branch := Branch{Value: u.radix.apply(child)}
		if err == nil && listsChildren(child) {
			err = u.unfold(&branch, 0, depth-1)
		}
		v.Tree = append(v.Tree, branch)
	}
	return err
}

func (a *arguments) expression() (string, error) {
	text := strings.TrimSuffix(a.text, ";")
	a.text = ""
	if text == "" {
		a.fail("the expression is missing")
	}
	return text, a.end()
}

// radix takes print's /x, if it is next.
func (a *arguments) radix() radix {
	if !strings.HasPrefix(a.text, "/") || strings.HasPrefix(a.text, "/*") {
		return 0
	}
	word := a.word()
	if len(word) != 2 || !strings.Contains(radixLetters, word[1:]) {
		a.fail("%s is no format; choose from /x, /o, /t, /d and /c", word)
		return 0
	}
	return radix(word[1])
}

// looksLikeOption tells --max 3 from --count, which is an expression.
func looksLikeOption(text string) bool {
	word, rest := cutWord(text)
	hasOperand := rest != "" && !strings.ContainsAny(rest[:1], "+*/%<>=!&|^?") || strings.Contains(word, "=")
	return strings.HasPrefix(word, "--") && hasOperand || slices.Contains(printOptions, word)
}

func printValue(ctx context.Context, in *Interpreter, args *arguments) (Result, error) {
	u := unfolder{session: in.session, limit: shownChildren, radix: args.radix(), seen: map[debugger.ObjectID]bool{}}
	depth := 1
	start := 0
	asked := looksLikeOption(args.text)
	toString := false
	for args.more() && looksLikeOption(args.text) {
		switch {
		case args.option("--depth"):
			depth = args.integer("--depth", 0)
		case args.option("--start"):
			start = args.integer("--start", 0)
		case args.option("--max"):
			u.limit = args.integer("--max", 1)
		case args.take("--tostring") || args.take("--toString"):
			toString = true
		default:
			args.reject()
		}
	}
	text, err := args.expression()
	if err != nil {
		return nil, err
	}
	if toString {
		value, err := in.session.ToString(ctx, in.session.Selected(), text)
		return Printed{Value: value}, err
	}
	return u.print(ctx, text, start, depth, asked)
}

// print evaluates an expression. Unless it was asked to, it unfolds only a value that its summary does not cover.
func (u *unfolder) print(ctx context.Context, text string, start, depth int, asked bool) (Result, error) {
	var root Branch
	var unfolding error
	err := examine(ctx, u.session, text, func(value debugger.Value) {
		root.Value = u.radix.apply(value)
		if asked || listsChildren(value) {
			unfolding = u.unfold(&root, start, depth)
		}
	})
	nests := slices.ContainsFunc(root.Tree, func(b Branch) bool { return listsChildren(b.Value) })
	if !asked && !nests && u.radix == 0 && !strings.Contains(root.String(), "…") {
		root.Tree = nil
		root.left = 0
	}
	return Printed{root.Value, root.Tree, root.left}, cmp.Or(err, unfolding)
}

func declare(ctx context.Context, in *Interpreter, args *arguments) (Result, error) {
	if !strings.Contains(args.text, "=") {
		return nil, usagef("a variable needs a name and a value")
	}
	args.text = "var " + args.text
	return printValue(ctx, in, args)
}

func assign(ctx context.Context, in *Interpreter, args *arguments) (Result, error) {
	text, err := args.expression()
	if err != nil {
		return nil, err
	}
	if _, inC := in.session.SelectedC(); inC {
		return nil, errors.New("set cannot change C's variables; select a Java frame")
	}
	value, err := in.session.Assign(ctx, in.session.Selected(), text)
	return Printed{Value: value}, err
}

// Displays is the result of display.
type Displays struct {
	Displays []debugger.Display `json:"displays"`
}

// Text has a line for each expression.
func (r Displays) Text() string {
	var c columns
	for _, d := range r.Displays {
		if d.Value != nil {
			c.add(fmt.Sprintf("%d: %s = %s", d.ID, d.Expression, d.Value))
		} else {
			c.add(fmt.Sprintf("%d: %s: %s", d.ID, d.Expression, d.Problem))
		}
	}
	return c.or("Nothing is displayed.")
}

func display(ctx context.Context, in *Interpreter, args *arguments) (Result, error) {
	if !args.more() {
		return Displays{orEmpty(in.session.Displays(ctx, in.session.Selected()))}, nil
	}
	text, err := args.expression()
	if err == nil {
		_, err = in.session.AddDisplay(text)
	}
	if err != nil {
		return nil, err
	}
	all := in.session.Displays(ctx, in.session.Selected())
	return Displays{all[len(all)-1:]}, nil
}

func undisplay(_ context.Context, in *Interpreter, args *arguments) (Result, error) {
	if !args.more() {
		in.session.ClearDisplays()
		return done("Nothing is displayed.")
	}
	id := debugger.DisplayID(args.integer("a display's ID", 1))
	if err := args.end(); err != nil {
		return nil, err
	}
	return Done{fmt.Sprintf("Removed display %d.", id)}, in.session.RemoveDisplay(id)
}
