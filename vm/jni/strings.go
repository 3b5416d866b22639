package jni

import (
	"example.com/vmdbg/vm/classfile"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/memory"
)

func (a *activation) string(i int) heap.Ref { return a.instance(i, "java/lang/String") }

// stringParts views a String's bytes, and tells how many of them make a char.
func (a *activation) stringParts(i int) (value heap.Ref, charSize int) {
	s := a.string(i)
	return a.RefField(s, "value"), 1 << a.IntField(s, "coder")
}

func (a *activation) reserveChars(count int) error {
	return a.ReserveArray(a.PrimitiveClass('C').ArrayClass(), int32(count))
}

func newString(a *activation) (word, error) {
	if err := a.reserveChars(a.int(1)); err != nil {
		return 0, err
	}
	return a.local(a.NewStringOfChars(memory.Slice[uint16](a.buffer(0, a.int(1)), a.int(1)))), nil
}

func newStringUTF(a *activation) (word, error) {
	if a.args[0] == 0 {
		return 0, nil
	}
	text := a.text(0)
	if err := a.reserveChars(len(text)); err != nil {
		return 0, err
	}
	return a.local(a.NewName(text)), nil
}

func getStringLength(a *activation) (word, error) {
	value, charSize := a.stringParts(0)
	return word(a.Heap.Length(value) / charSize), nil
}

func getStringUTFLength(a *activation) (word, error) { return word(len(a.GoName(a.string(0)))), nil }

func getStringChars(a *activation) (word, error) {
	chars := append(a.Chars(a.string(0)), 0)
	block, err := a.lend(&loan{size: 2 * len(chars)})
	if err == nil {
		copy(memory.Slice[uint16](block.addr(), len(chars)), chars)
	}
	return block, err
}

func getStringUTFChars(a *activation) (word, error) {
	text := a.GoName(a.string(0)) + "\x00"
	block, err := a.lend(&loan{size: len(text)})
	if err == nil {
		copy(block.addr().Bytes(len(text)), text)
	}
	return block, err
}

func releaseString(a *activation) (word, error) {
	if a.args[1] != 0 {
		a.endLoan(a.loan())
	}
	return 0, nil
}

// stringRegion copies the chars that the first three arguments name.
func (a *activation) stringRegion() ([]uint16, error) {
	value, charSize := a.stringParts(0)
	start, count := a.int(1), a.int(2)
	if start < 0 || count < 0 || start+count > a.Heap.Length(value)/charSize {
		return nil, a.Throw("java/lang/StringIndexOutOfBoundsException", "")
	}
	chars := make([]uint16, count)
	if charSize == 2 {
		copy(chars, heap.Elements[uint16](a.Heap, value)[start:])
		return chars, nil
	}
	for i, b := range a.Bytes(value)[start : start+count] {
		chars[i] = uint16(b)
	}
	return chars, nil
}

func getStringRegion(a *activation) (word, error) {
	chars, err := a.stringRegion()
	copy(memory.Slice[uint16](a.buffer(3, len(chars)), len(chars)), chars)
	return 0, err
}

func getStringUTFRegion(a *activation) (word, error) {
	chars, err := a.stringRegion()
	if err != nil || len(chars) == 0 && a.args[3] == 0 {
		return 0, err
	}
	text := classfile.EncodeString(chars) + "\x00"
	copy(a.pointer(3).Bytes(len(text)), text)
	return 0, nil
}
