package ssa

import (
	"fmt"
	"strings"
)

func name[T ~uint8](names string, i T) string { return strings.Fields(names)[i] }

const (
	opNames = "const phi add sub mul div rem neg shl shr ushr and or xor rotate sqrt convert narrow bits relation compare " +
		"bitcount leadingzeros trailingzeros reversebytes mulhigh address select load lookup " +
		"instanceof store exchange guard tick new checkcast checkstore copy lock unlock log mark preheader call rounds spend search fill recode map hash"
	condNames = "== != < >= > <= <u >=u"
)

func (v *Value) String() string {
	if v.Op == Const {
		return fmt.Sprint(v.Aux)
	}
	return fmt.Sprintf("v%d", v.ID)
}

func (v *Value) definition() string {
	text := name(opNames, v.Op)
	if v.Type != Void {
		text = fmt.Sprintf("%s = %s.%s", v, text, name("void int long float double", v.Type))
	}
	switch v.Op {
	case Guard, Relation, Select, Search:
		text += " " + name(condNames, v.Cond)
	case Load, Store, Exchange:
		text += " " + name("frame space record object array address anywhere", v.Place)
	default:
	}
	if v.Aux != 0 {
		text += fmt.Sprintf(" [%d]", v.Aux)
	}
	return text + operands(v.Args, v.Exit)
}

func operands(args []*Value, exit *Exit) (text string) {
	for _, arg := range args {
		text += " " + arg.String()
	}
	if exit != nil {
		text += fmt.Sprintf(" (exit saves %d)", len(exit.Saves)+len(exit.Fields))
	}
	return text
}

// Listing has a line for each value and ending, with the client's words for its position.
func (f *Func) Listing(where func(Pos) string) []string {
	var lines []string
	add := func(text string, pos Pos) { lines = append(lines, fmt.Sprintf("  %-52s ; %s", text, where(pos))) }
	for _, b := range f.Blocks {
		lines = append(lines, fmt.Sprintf("b%d:", b.ID))
		for _, values := range [][]*Value{b.Phis, b.Values} {
			for _, v := range values {
				add(v.definition(), v.Pos)
			}
		}
		text := name("jump branch switch return leave", b.Ending)
		if b.Ending == Branch {
			text += " " + name(condNames, b.Cond)
		}
		text += operands(b.Args, b.Exit)
		for _, succ := range b.Succs {
			text += fmt.Sprintf(" b%d", succ.ID)
		}
		add(text, b.Pos)
	}
	return lines
}
