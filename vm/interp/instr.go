package interp

// Instr is one bytecode, decoded and bound to places in its frame. A method's instructions stand in
// the same order as those of its bytecode.Code.
type Instr struct {
	Op   Op // Real, or Probe, or SwitchPoint
	Real Op
	BCI  uint16
	// Slot is the frame offset of the first operand, which is also where the result goes.
	Slot int32
	A, B int32
}

// InstrBytes is the size of an Instr.
const InstrBytes = 16

// Op is what an Instr does.
type Op uint8

// The operations. A branch's A is the distance to its target in bytes and its B is its Method.
const (
	// These are always left to Go.
	Resolve       Op = iota // A: pool index; B: the bytecode.Op, and dimensions<<8; Slot: the first free one
	Probe                   // a debugger wants to hear of this instruction
	SwitchPoint             // costs a tick, and is then its Real operation
	Native                  // the whole body of a native or abstract method
	InitSupers              // precedes a class initialiser
	NewFinalized            // A: Class
	NewMultiArray           // A: Class; B: dimensions
	Throw
	RemFloat
	RemDouble

	Nop
	Const   // A, and B as the upper half
	Root    // A: Handle
	Move    // from offset A
	Inc     // Slot: the local; A: by how much
	Swap    // the slots at Slot and after it
	Shuffle // copies the top A slots to below the B slots that start at Slot

	AddInt
	SubInt
	MulInt
	DivInt
	RemInt
	NegInt
	ShlInt
	ShrInt
	UshrInt
	AndInt
	OrInt
	XorInt
	AddLong
	SubLong
	MulLong
	DivLong
	RemLong
	NegLong
	ShlLong
	ShrLong
	UshrLong
	AndLong
	OrLong
	XorLong
	AddFloat
	SubFloat
	MulFloat
	DivFloat
	NegFloat
	AddDouble
	SubDouble
	MulDouble
	DivDouble
	NegDouble

	IntToLong
	IntToFloat
	IntToDouble
	LongToInt
	LongToFloat
	LongToDouble
	FloatToInt
	FloatToLong
	FloatToDouble
	DoubleToInt
	DoubleToLong
	DoubleToFloat
	IntToByte
	IntToChar
	IntToShort
	CompareLong
	CompareFloat  // A: the result for NaN
	CompareDouble // A: the result for NaN

	IfEq // also for null
	IfNe
	IfLt
	IfGe
	IfGt
	IfLe
	IfCmpEq // also for references
	IfCmpNe
	IfCmpLt
	IfCmpGe
	IfCmpGt
	IfCmpLe
	Goto
	Switch // A: a SwitchTable

	LoadByte
	LoadChar
	LoadShort
	Load32
	Load64
	StoreByte // masks for a boolean array, whose Class is A
	Store16
	Store32
	Store64
	StoreRef
	ArrayLength

	// A: the field's offset in its object.
	GetByte
	GetChar
	GetShort
	Get32
	Get64
	PutBool
	PutByte
	Put16
	Put32
	Put64
	PutRef

	// A: the field's offset in the space; B: its Class.
	GetStaticByte
	GetStaticChar
	GetStaticShort
	GetStatic32
	GetStatic64
	PutStaticBool
	PutStaticByte
	PutStatic16
	PutStatic32
	PutStatic64

	New        // A: Class
	NewArray   // A: the array's Class
	CheckCast  // A: Class
	InstanceOf // A: Class
	MonitorEnter
	MonitorExit
	LockMethod // precedes a synchronized method. A: the Handle of a static one's class

	InvokeStatic    // A: Method; B: its Class
	InvokeDirect    // A: Method
	InvokeVirtual   // A: Method; B: the offset of its entry in a Class
	InvokeInterface // A: Method; B: the Class that the receiver must implement
	InvokeLinked    // A: Method; B: the Handle of a last argument to add, or zero
	InvokeBasic     // calls the method that its receiver, a method handle, stands for
	// These call the target of the MemberName that is their last operand, at frame offset A.
	LinkToStatic
	LinkToSpecial
	LinkToVirtual

	Return        // A: the Method's ArgBytes
	ReturnSpecial // the same, with a ReturnMode in B
)

// ReturnMode is what ReturnSpecial does first.
type ReturnMode int32

// A mode is at most one narrowing (JVMS 6.5, ireturn), and perhaps Unlock.
const (
	NarrowBool ReturnMode = iota + 1
	NarrowByte
	NarrowChar
	NarrowShort
	Unlock ReturnMode = 8
)

// Narrow cuts a result down to the method's declared type.
func (m ReturnMode) Narrow(v Slot) Slot {
	switch m &^ Unlock {
	case NarrowBool:
		return v & 1
	case NarrowByte:
		return Slot(int8(v))
	case NarrowChar:
		return Slot(uint16(v))
	case NarrowShort:
		return Slot(int16(v))
	}
	return v
}

// SwitchTable is followed by Count SwitchCase in the order of their keys.
type SwitchTable struct{ Count, Default int32 }

// SwitchCase leads to the instruction Distance bytes from its switch.
type SwitchCase struct{ Key, Distance int32 }

// IsInvoke reports whether op calls a method.
func (op Op) IsInvoke() bool { return op >= InvokeStatic && op <= LinkToVirtual }

// IsReturn reports whether op ends its frame.
func (op Op) IsReturn() bool { return op == Return || op == ReturnSpecial }
