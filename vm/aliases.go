package vm

// Clients use classes and objects through these names, so that they need no other import.

import (
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/internal/link"
	"example.com/vmdbg/vm/internal/objects"
	"example.com/vmdbg/vm/interp"
	"example.com/vmdbg/vm/memory"
)

// The types of package link.
type (
	Class          = link.Class
	ClassState     = link.ClassState
	ConstantPool   = link.ConstantPool
	Definition     = link.Definition
	Field          = link.Field
	Interest       = link.Interest
	Loader         = link.Loader
	Method         = link.Method
	Module         = link.Module
	Precondition   = link.Precondition
	PreconditionOp = link.PreconditionOp
	Refusal        = link.Refusal
	RefusalReason  = link.RefusalReason
	Revision       = link.Revision
	Scope          = link.Scope
)

// The types of package objects.
type (
	Objects    = objects.Store
	TraceEntry = objects.TraceEntry
)

// The states of a class.
const (
	Loaded       = link.Loaded
	Linked       = link.Linked
	Initializing = link.Initializing
	Initialized  = link.Initialized
	Erroneous    = link.Erroneous
)

// How much a redefinition may change.
const (
	BodiesOnly = link.BodiesOnly
	Members    = link.Members
)

// The reasons for which a redefinition is refused.
const (
	Unmodifiable           = link.Unmodifiable
	Malformed              = link.Malformed
	WrongVersion           = link.WrongVersion
	WrongName              = link.WrongName
	Unverifiable           = link.Unverifiable
	ChangesHierarchy       = link.ChangesHierarchy
	ChangesModifiers       = link.ChangesModifiers
	ChangesAttributes      = link.ChangesAttributes
	ChangesFields          = link.ChangesFields
	AddsMethod             = link.AddsMethod
	RemovesMethod          = link.RemovesMethod
	ChangesMethodModifiers = link.ChangesMethodModifiers
)

// The interests in a method.
const (
	Calls = link.Calls
	Steps = link.Steps
	Locks = link.Locks
	Log   = link.Log
)

// The operations of a Precondition.
const (
	IsEqual        = link.IsEqual
	IsNotEqual     = link.IsNotEqual
	IsLess         = link.IsLess
	IsGreaterEqual = link.IsGreaterEqual
	IsGreater      = link.IsGreater
	IsLessEqual    = link.IsLessEqual
	Sum            = link.Sum
	Difference     = link.Difference
	Product        = link.Product
	Quotient       = link.Quotient
	Remainder      = link.Remainder
	BitAnd         = link.BitAnd
	BitOr          = link.BitOr
	BitXor         = link.BitXor
	Widened        = link.Widened
	OfConstant     = link.OfConstant
	OfLocal        = link.OfLocal
	OfField        = link.OfField
)

// Signature spells a method as HotSpot's messages do, as a member of class.
func Signature(class *Class, name, descriptor string) string {
	return link.Signature(class, name, descriptor)
}

// SizeOfType is the number of bytes that a field or element takes, by its descriptor's first byte.
func SizeOfType(descriptor byte) uint32 { return link.SizeOfType(descriptor) }

// Load reads the value at a, whose descriptor starts with the given byte.
func Load(a memory.Addr, descriptor byte) interp.Slot { return link.Load(a, descriptor) }

// Store writes the value at a. It is not for a reference in the heap, which needs heap.SetRef.
func Store(a memory.Addr, descriptor byte, value interp.Slot) { link.Store(a, descriptor, value) }

// RefSlot holds a reference.
func RefSlot(r heap.Ref) interp.Slot { return objects.RefSlot(r) }

// Refs makes an argument list of references.
func Refs(refs ...heap.Ref) []interp.Slot { return objects.Refs(refs...) }

// BoxClass names the class that boxes a primitive type, by its descriptor.
func BoxClass(descriptor byte) string { return objects.BoxClass(descriptor) }
