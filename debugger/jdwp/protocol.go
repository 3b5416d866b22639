package jdwp

import "fmt"

// An errorCode is the error of a reply.
type errorCode uint16

const (
	errInvalidThread         errorCode = 10
	errInvalidThreadGroup    errorCode = 11
	errThreadNotSuspended    errorCode = 13
	errInvalidObject         errorCode = 20
	errInvalidClass          errorCode = 21
	errClassNotPrepared      errorCode = 22
	errInvalidMethodID       errorCode = 23
	errInvalidLocation       errorCode = 24
	errInvalidFieldID        errorCode = 25
	errInvalidFrameID        errorCode = 30
	errNoMoreFrames          errorCode = 31
	errOpaqueFrame           errorCode = 32
	errTypeMismatch          errorCode = 34
	errInvalidSlot           errorCode = 35
	errInvalidModule         errorCode = 42
	errInvalidClassFormat    errorCode = 60
	errFailsVerification     errorCode = 62
	errAddMethod             errorCode = 63
	errSchemaChange          errorCode = 64
	errHierarchyChange       errorCode = 66
	errDeleteMethod          errorCode = 67
	errUnsupportedVersion    errorCode = 68
	errNamesDontMatch        errorCode = 69
	errClassModifiersChange  errorCode = 70
	errMethodModifiersChange errorCode = 71
	errClassAttributeChange  errorCode = 72
	errNotImplemented        errorCode = 99
	errAbsentInformation     errorCode = 101
	errInvalidEventType      errorCode = 102
	errIllegalArgument       errorCode = 103
	errOutOfMemory           errorCode = 110
	errVMDead                errorCode = 112
	errInternal              errorCode = 113
	errInvalidTag            errorCode = 500
	errAlreadyInvoking       errorCode = 502
	errInvalidIndex          errorCode = 503
	errInvalidLength         errorCode = 504
	errInvalidString         errorCode = 506
	errInvalidClassLoader    errorCode = 507
	errInvalidArray          errorCode = 508
	errNativeMethod          errorCode = 511
	errInvalidCount          errorCode = 512
)

func (e errorCode) Error() string { return fmt.Sprint("JDWP error ", uint16(e)) }

// require ends the command with an error unless a condition holds. Nearly every value in a command can
// be invalid, so the error travels as a panic, which client.execute turns into the reply. A command
// therefore checks all that it reads before it changes anything.
func require(holds bool, otherwise errorCode) {
	if !holds {
		panic(otherwise)
	}
}

// An eventKind is a kind of event, as the protocol numbers them.
type eventKind byte

const (
	singleStep          eventKind = 1
	breakpoint          eventKind = 2
	exception           eventKind = 4
	threadStart         eventKind = 6
	threadDeath         eventKind = 7
	classPrepare        eventKind = 8
	classUnload         eventKind = 9
	fieldAccess         eventKind = 20
	fieldModification   eventKind = 21
	methodEntry         eventKind = 40
	methodExit          eventKind = 41
	methodExitWithValue eventKind = 42
	contendedEnter      eventKind = 43
	contendedEntered    eventKind = 44
	monitorWait         eventKind = 45
	monitorWaited       eventKind = 46
	vmStart             eventKind = 90
	vmDeath             eventKind = 99
)

// A suspendPolicy says which threads an event suspends. Of a set of events, the greatest holds.
type suspendPolicy byte

const (
	suspendNone suspendPolicy = iota
	suspendThread
	suspendAll
)

// A tag is the type of a value. That of a primitive is its descriptor.
type tag byte

const (
	tagVoid        tag = 'V'
	tagObject      tag = 'L'
	tagArray       tag = '['
	tagString      tag = 's'
	tagThread      tag = 't'
	tagThreadGroup tag = 'g'
	tagClassLoader tag = 'l'
	tagClassObject tag = 'c'
)

// The kinds of reference type.
const (
	typeClass     = 1
	typeInterface = 2
	typeArray     = 3
)

// The bits of a class's status.
const (
	statusVerified = 1 << iota
	statusPrepared
	statusInitialized
	statusError
)

// syntheticBits marks a member that the compiler has made, among its modifiers.
const syntheticBits = 0xf0000000

// idSize is the length of every kind of ID.
const idSize = 8
