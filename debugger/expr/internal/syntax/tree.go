// Package syntax parses the Java that users type: an expression, or statements of which the last may
// be one. It drops type arguments, as erasure does. It is not offered as API.
package syntax

import (
	"iter"

	"example.com/vmdbg/vm/interp"
)

// A Kind is a form of expression, pattern or statement. The comments show where a Node keeps its parts.
type Kind uint8

// The expressions.
const (
	Literal     Kind = iota // Value
	Object                  // #17, with the number in Value
	Name                    // Text
	Member                  // Args[0].Text
	Index                   // Args[0][Args[1]]
	Call                    // Args[0].Text(Args[1:]); Args[0] may be nil
	New                     // Args[0].new Type(Args[1:]); Args[0] may be nil
	NewArray                // new Type, with the lengths in Args
	Elements                // new Type {Args}; Type is empty where a declaration gives it
	Unary                   // Text Args[0]
	Binary                  // Args[0] Text Args[1]
	Conditional             // Args[0] ? Args[1] : Args[2]
	Cast                    // (Type) Args[0]
	InstanceOf              // Args[0] instanceof Args[1], which is a pattern
	Assign                  // Args[0] Text Args[1]; ++x is x += 1
	Postfix                 // x++, as an Assign that yields the old value
	Lambda                  // the parameters, each a Declare, and then the body
	MethodRef               // Args[0]::Text
	TypeName                // Type, before :: or .class, where it cannot be read as a name
	Switch                  // switch (Args[0]) {Args[1:]}, each a Case; also a statement

	TypePattern   // Type Text; Text may be empty
	RecordPattern // Type(Args)
	Default       // the label

	Block    // {Args}
	Sequence // Args, without a scope of their own
	Declare  // Type Text = Args[0], which may be nil
	If       // if (Args[0]) Args[1] else Args[2], which may be nil
	For      // for (; Args[0]; Args[1]) Args[2], with the label in Text; also while
	DoWhile  // a For whose first round has no test
	ForEach  // for (Args[0] : Args[1]) Args[2], with the label in Text
	Labeled  // Text: Args[0]
	Case     // case Args[0] when Args[1] Text Args[2], where Text is -> or : and the labels are a Sequence
	Return   // return Args[0], which may be nil
	Yield    // yield Args[0]
	Break    // break Text
	Continue // continue Text
	Throw    // throw Args[0]
	Try      // try Args[0] Args[2:] finally Args[1], which may be nil
	Catch    // catch (Args[1:] Text) Args[0], with a TypePattern for each class
)

// A Node is a part of the tree.
type Node struct {
	Kind  Kind
	At    int // in bytes
	Text  string
	Type  string // as written, such as Map.Entry[]
	Value Constant
	Args  []*Node
	depth int
}

// A Constant is the value of a literal.
type Constant struct {
	Type  string // a field descriptor, or NullType
	Slot  interp.Slot
	Chars []uint16 // of a string
}

// The types of literals that are not primitive.
const (
	NullType   = "null"
	StringType = "Ljava/lang/String;"
)

// IsStatement reports whether the node yields no value.
func (n *Node) IsStatement() bool { return n.Kind >= Block }

// IsFunction reports whether the node is a lambda or a method reference.
func (n *Node) IsFunction() bool { return n.Kind == Lambda || n.Kind == MethodRef }

// Last is the node's last part, such as a lambda's body.
func (n *Node) Last() *Node { return n.Args[len(n.Args)-1] }

// All yields the node and those below it.
func (n *Node) All() iter.Seq[*Node] {
	return func(yield func(*Node) bool) { n.walk(true, yield) }
}

// OutsideLambdas is All without the lambdas' insides.
func (n *Node) OutsideLambdas() iter.Seq[*Node] {
	return func(yield func(*Node) bool) { n.walk(false, yield) }
}

func (n *Node) walk(intoLambdas bool, yield func(*Node) bool) bool {
	if !yield(n) {
		return false
	}
	if n.Kind == Lambda && !intoLambdas {
		return true
	}
	for _, arg := range n.Args {
		if arg != nil && !arg.walk(intoLambdas, yield) {
			return false
		}
	}
	return true
}

// Primitive is the descriptor of the primitive type with a name, or "".
func Primitive(name string) string {
	switch name {
	case "boolean":
		return "Z"
	case "long":
		return "J"
	case "byte", "char", "short", "int", "float", "double":
		return string(name[0] - 'a' + 'A')
	}
	return ""
}
