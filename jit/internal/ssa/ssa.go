// Package ssa is the optimising compiler's intermediate form, its passes and its register
// allocator. It knows neither bytecode nor machine code.
//
// Two rules keep it small. A check that fails takes an Exit, which never comes back; so there are
// no exception edges, and no collection happens under a value. And no value lives across a Call:
// what is needed afterwards is stored in the frame and loaded again, so there are no stack maps.
//
// It is not offered as API.
package ssa

// Type is the machine type of a Value. A reference is an Int.
type Type uint8

// The types. Void is that of a Value that is there only for its effect.
const (
	Void Type = iota
	Int
	Long
	Float
	Double
)

// IsFloat reports whether the type lives in a vector register.
func (t Type) IsFloat() bool { return t >= Float }

// Op is what a Value does.
type Op uint8

// The operations. Those from Store on have effects.
const (
	Const Op = iota // Aux; in no block
	Phi             // an argument for each predecessor
	Add
	Sub
	Mul
	Div // of integers: by a divisor that is not zero
	Rem
	Neg
	Shl
	Shr
	Ushr
	And
	Or
	Xor
	Rotate // left, by a constant
	Sqrt
	Convert  // from its argument's type, as Java does
	Narrow   // an Int to Width
	Bits     // the same bits in the other kind of register
	Relation // 1 if Cond holds between two integers, else 0
	Compare  // -1, 0 or 1; Aux for NaN
	BitCount
	LeadingZeros
	TrailingZeros
	ReverseBytes
	MulHigh // the upper half of the product of two Longs
	Address // of an array
	Select  // the third argument if Cond holds between the first two, else the fourth
	Load    // from Place
	Lookup  // in a class's cache, by a key
	InstanceOf
	Store      // its last argument, to Place
	Exchange   // compare and set at Place: the last two arguments are the old and the new value
	Guard      // exits unless Cond holds between its arguments
	Tick       // charges Aux ticks, and exits if there are too few
	New        // Aux is the class; an array has its length as argument
	CheckCast  // to the class Aux
	CheckStore // that the first argument may be an element of the second
	Copy       // its fifth argument's count of elements, from an array and an index to another array and index
	Lock
	Unlock
	Log       // appends to the call log: the method in the first argument, with the second as receiver and its frame at Aux
	Mark      // does nothing, but its Exit could be taken
	Preheader // comes last before a loop, and lends its Exit to the guards that are hoisted for the purpose Aux
	Call      // its argument's method, whose frame is at offset Aux

	// These do many rounds of a loop at once. From Spend on they take a count, and then each array
	// with the index before the first element to use.
	Rounds // the least of its arguments, without sign, and of the ticks left shifted right by Aux
	Spend  // charges ticks that are known to be left, or gives some back
	Search // how many elements are Equal to another array's, NotEqual to a key, GreaterEqual zero or Less than Aux
	Fill   // with its last argument
	Recode // from a second array: bytes to chars or chars to bytes, where Width is that of the first
	Map    // how many elements it has given the result of its Mapping
	Hash   // goes on from its last argument, over bytes that have a sign if Aux is set
)

// The purposes of a Preheader.
const (
	ForInvariants int64 = iota
	ForRanges
)

// Cond is a relation between two values.
type Cond uint8

// The first six are in the order of the branch bytecodes.
const (
	Equal Cond = iota
	NotEqual
	Less
	GreaterEqual
	Greater
	LessEqual
	Below // without sign
	AboveEqual
)

// Not is the opposite relation.
func (c Cond) Not() Cond { return c ^ 1 }

// Swapped is the relation with its sides exchanged. Those without sign have none, and give a Cond
// that is no relation.
func (c Cond) Swapped() Cond {
	const none = AboveEqual + 1
	return [...]Cond{Equal, NotEqual, Greater, LessEqual, Less, GreaterEqual, none, none}[c]
}

// Test is a Cond, with what it means for floats.
type Test struct {
	Cond  Cond
	IfNaN bool // it holds between floats that are unordered
}

// Not is the opposite test.
func (t Test) Not() Test { return Test{t.Cond.Not(), !t.IfNaN} }

// Place is how a Load, Store or Exchange finds its address.
type Place uint8

// The places. The arguments named here come first.
const (
	InFrame   Place = iota // at offset Aux
	InSpace                // at offset Aux
	InRecord               // a record, at offset Aux
	InObject               // an object, at offset Aux
	InArray                // an array, an index
	AtAddress              // an Address, an index
	Anywhere               // an object, a Long offset
)

// Width is the size and sign of what is in memory.
type Width uint8

// The first five are in the order of the interpreter's loads. Storing a Barriered reference marks a card.
const (
	Byte Width = iota
	Char
	Short
	Word32
	Word64
	Barriered
)

// Shift is the logarithm of the width in bytes.
func (w Width) Shift() uint8 { return [...]uint8{0, 1, 1, 2, 3, 2}[w] }

// Alias is the client's number for a kind of memory, such as one class's fields or all int elements.
// Accesses with a different Alias or Aux touch different places.
type Alias int32

// These have the same meaning for all clients.
const (
	Immutable Alias = 0  // is not written while the code runs
	AnyAlias  Alias = -1 // may be anything that is not Immutable
)

// MayAlias reports whether two accesses may touch the same place.
func (o Operation) MayAlias(other Operation) bool {
	if o.Alias == Immutable || other.Alias == Immutable {
		return false
	}
	return o.Alias == AnyAlias || other.Alias == AnyAlias || o.Alias == other.Alias && o.Aux == other.Aux && o.Place == other.Place
}

// Pos is the client's number for the place in the source that a Value or Exit comes from.
type Pos int32

// Operation is all that makes two values without effects the same, but for their arguments.
type Operation struct {
	Op   Op
	Type Type
	Test
	Place Place
	Width Width
	Alias Alias
	Aux   int64
}

// Value is an operation and its result.
type Value struct {
	Operation
	ID    int32
	Pos   Pos
	Args  []*Value
	Exit  *Exit
	Block *Block
	// Bounded marks a Guard whose index is known to be less than its length, an Add of one to a
	// value that is known to be less than another, and a Div or Rem of an Int that is known not to be
	// negative by a constant above one.
	Bounded bool
	// Folded marks a Load that is left to the instruction after it, as a memory operand.
	Folded bool
	Home   Home
	// Mapping belongs to a Map.
	Mapping *Mapping

	replacement *Value
}

// Exit is a way out of the code, to where the frame can go on without it.
type Exit struct {
	Pos    Pos
	Reason uint8 // the client's
	Cause  int32 // likewise
	// FollowsBranch marks the exit of a Guard that was a branch. It goes on at one of that branch's
	// targets, so unlike all others it would be wrong to take it when the Guard holds.
	FollowsBranch bool
	Fields        []Field // of the objects whose stores have been removed
	Saves         []Save
	Refund        int32 // ticks that were charged ahead
}

// Save is a value that an Exit must put in the frame.
type Save struct {
	Offset int32
	Value  *Value
}

// Ending is how a Block ends.
type Ending uint8

// The endings.
const (
	Jump   Ending = iota
	Branch        // to the first successor if Cond holds between the two Args
	Switch        // on one of Args: Keys lead to the successors that Cases name, all else to the first
	Return        // Args, if it has one
	Leave         // by Exit
)

// Block is a sequence of values. One with several successors is the only predecessor of each.
type Block struct {
	ID           int
	Phis, Values []*Value
	Preds, Succs []*Block
	// Frequency estimates how often the block runs for each time that the entry does.
	Frequency  float32
	IsLoopHead bool
	// Preheaders, in the head of a loop, are its Preheader values. They lie in its first predecessor,
	// perhaps after those of a loop that turned out to have no second round.
	Preheaders []*Value
	Control

	dominator *Block
}

// Control is the end of a Block.
type Control struct {
	Ending Ending
	Pos    Pos
	Args   []*Value
	Test
	Keys  []int32
	Cases []int
	Exit  *Exit
}

// Func is one compilation. After the passes, its blocks are in the order of their code.
type Func struct {
	Blocks []*Block
	// KeepsStores turns escape analysis off, for code that is taken up again after an exit.
	KeepsStores bool
	// SpillSlots is how many slots the register allocator has used.
	SpillSlots int

	values    int32
	constants map[Operation]*Value
	slab      []Value
}

// Start makes the entry block. The other blocks are found from it when the passes begin.
func (f *Func) Start() *Block {
	f.Blocks = []*Block{{ID: 1, Frequency: 1}}
	return f.Blocks[0]
}

// Connect adds an edge.
func Connect(from, to *Block) {
	from.Succs = append(from.Succs, to)
	to.Preds = append(to.Preds, from)
}

// NewValue appends a value to a block.
func (f *Func) NewValue(b *Block, operation Operation, args ...*Value) *Value {
	if len(f.slab) == 0 {
		f.slab = make([]Value, 64)
	}
	v := &f.slab[0]
	f.slab = f.slab[1:]
	v.Operation = operation
	v.ID = f.values
	v.Args = args
	v.Block = b
	f.values++
	switch operation.Op {
	case Const:
	case Phi:
		b.Phis = append(b.Phis, v)
	default:
		b.Values = append(b.Values, v)
	}
	return v
}

// Constant is the one Value for some bits. Those of an Int or Float are sign-extended.
func (f *Func) Constant(t Type, bits int64) *Value {
	if t == Int || t == Float {
		bits = int64(int32(bits))
	}
	key := Operation{Op: Const, Type: t, Aux: bits}
	if f.constants[key] == nil {
		if f.constants == nil {
			f.constants = map[Operation]*Value{}
		}
		f.constants[key] = f.NewValue(nil, key)
	}
	return f.constants[key]
}

// Size is the number of values that have been made.
func (f *Func) Size() int { return int(f.values) }

// eachUse visits the places that name the values which args and exit use.
func eachUse(args []*Value, exit *Exit, visit func(use **Value, byExit bool)) {
	for i := range args {
		visit(&args[i], false)
	}
	if exit != nil {
		for i := range exit.Saves {
			visit(&exit.Saves[i].Value, true)
		}
		for i := range exit.Fields {
			visit(&exit.Fields[i].Object, true)
			visit(&exit.Fields[i].Value, true)
		}
	}
}
