package jit

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"slices"

	"example.com/vmdbg/vm/bytecode"
	"example.com/vmdbg/vm/classfile"
)

// A mutator damages class files in place, so no length has to be put right. Nearly any change to code
// fails verification, so it walks at random among the files that pass, and only seldom steps outside.
type mutator struct {
	*rand.Rand
	data  []byte
	class *classfile.Class

	// Where the parts of data are.
	constants  []int
	flags      []int
	indexes    []int // into the pool
	codes      []int
	attributes [][]byte
}

// verifies also counts what the verifier has assumed of other classes.
func verifies(data []byte) (assumptions int, ok bool) {
	class, err := classfile.Parse(data)
	if err != nil || class.Check() != nil {
		return 0, false
	}
	constraints, err := bytecode.Verify(class)
	return len(constraints), err == nil
}

func mutate(random *rand.Rand, data []byte) []byte {
	// Without stack maps, far more changes to the flow of control verify.
	old := bytes.Clone(data)
	old[7] = byte(classfile.Java5 + random.IntN(2))
	if _, ok := verifies(old); ok && random.IntN(3) > 0 {
		data = old
	}
	assumed, _ := verifies(data)
	if random.IntN(8) == 0 {
		assumed++ // a new assumption seldom holds
	}
	wild := random.IntN(8) == 0
	for steps, tries := 1+random.IntN(12), 0; steps > 0 && tries < 400; tries++ {
		m := &mutator{Rand: random, data: bytes.Clone(data)}
		m.class, _ = classfile.Parse(data)
		m.survey()
		m.change()
		m.spareHandlers()
		if wild {
			return m.data
		}
		if assumptions, ok := verifies(m.data); ok && assumptions <= assumed && !bytes.Equal(m.data, data) {
			data, steps = m.data, steps-1
		}
	}
	return data
}

func oneOf[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

func (m *mutator) u2(at int) int { return int(binary.BigEndian.Uint16(m.data[at:])) }

func (m *mutator) set(at, value int) { binary.BigEndian.PutUint16(m.data[at:], uint16(value)) }

func (m *mutator) survey() {
	at := 10
	for i := 1; i < m.class.Pool.Len(); i++ {
		m.constants = append(m.constants, at)
		switch classfile.Tag(m.data[at]) {
		case classfile.TagUtf8:
			at += 3 + m.u2(at+1)
		case classfile.TagLong, classfile.TagDouble:
			at, i = at+9, i+1
		case classfile.TagInteger, classfile.TagFloat:
			at += 5
		case classfile.TagClass, classfile.TagString, classfile.TagMethodType:
			m.indexes = append(m.indexes, at+1)
			at = at + 3
		case classfile.TagMethodHandle:
			m.indexes = append(m.indexes, at+2)
			at = at + 4
		default:
			m.indexes = append(m.indexes, at+1, at+3)
			at = at + 5
		}
	}
	m.flags = append(m.flags, at)
	m.indexes = append(m.indexes, at+4)
	at += 8 + 2*len(m.class.Interfaces)
	for _, members := range []int{len(m.class.Fields), len(m.class.Methods)} {
		for at += 2; members > 0; members-- {
			m.flags = append(m.flags, at)
			m.indexes = append(m.indexes, at+2, at+4)
			at = m.surveyAttributes(at + 6)
		}
	}
	m.surveyAttributes(at)
}

func (m *mutator) surveyAttributes(at int) int {
	count := m.u2(at)
	for at += 2; count > 0; count-- {
		m.indexes = append(m.indexes, at)
		body, size := at+6, m.u2(at+4)
		if m.class.Pool.Utf8(classfile.Index(m.u2(at))) == "Code" && slices.ContainsFunc(m.class.Methods, func(method classfile.Method) bool {
			return method.Code != nil && size > 8 && bytes.HasPrefix(m.data[body+8:], method.Code.Bytes)
		}) {
			m.codes = append(m.codes, body)
			handlers := body + 8 + m.u2(body+6)
			m.surveyAttributes(handlers + 2 + 8*m.u2(handlers))
		} else if size > 1 {
			m.attributes = append(m.attributes, m.data[body:body+size])
		}
		at = body + size
	}
	return at
}

func (m *mutator) change() {
	choice := m.IntN(40)
	switch {
	case choice == 0:
		at := oneOf(m.Rand, m.flags...)
		m.set(at, m.u2(at)^1<<m.IntN(16))
	case choice == 1:
		m.data[7] = byte(classfile.MinVersion + m.IntN(17))
	case choice == 2:
		m.data[oneOf(m.Rand, m.constants...)+oneOf(m.Rand, 0, 1, 3, 4)] = oneOf(m.Rand, byte(m.IntN(19)), byte(m.Uint32()), "IJZL[;/<"[m.IntN(8)])
	case choice < 6:
		m.redirect(oneOf(m.Rand, m.indexes...))
	case choice < 9 || m.codes == nil:
		if m.attributes != nil {
			body := oneOf(m.Rand, m.attributes...)
			at := m.IntN(len(body))
			body[at] = oneOf(m.Rand, 0, body[at]+1, body[at]-1, byte(m.IntN(9)), byte(m.Uint32()), byte(m.alike(int(body[at]))))
		}
	default:
		m.changeMethod(oneOf(m.Rand, m.codes...))
	}
}

// spareHandlers overwrites each handler that covers itself with the one before. Such a handler goes round for
// ever if it fails, throwing all the while, and most of the time would go on that.
func (m *mutator) spareHandlers() {
	for _, body := range m.codes {
		table := body + 8 + m.u2(body+6)
		for i := 1; i < m.u2(table); i++ {
			if at := table + 2 + 8*i; m.u2(at) <= m.u2(at+4) && m.u2(at+4) < m.u2(at+2) {
				copy(m.data[at:], m.data[at-8:at])
			}
		}
	}
}

// alike picks a constant of the same kind, if there is one to be found.
func (m *mutator) alike(index int) (other int) {
	for range 40 {
		other = m.IntN(m.class.Pool.Len())
		if m.class.Pool.Tag(classfile.Index(other)) == m.class.Pool.Tag(classfile.Index(index)) {
			break
		}
	}
	return other
}

func (m *mutator) redirect(at int) { m.set(at, m.alike(m.u2(at))) }

func (m *mutator) changeMethod(body int) {
	start, size := body+8, m.u2(body+6)
	code := m.data[start : start+size]
	var bcis []int
	for _, line := range bytecode.Disassemble(m.class, &classfile.Method{Code: &classfile.Code{Bytes: code}}) {
		bcis = append(bcis, line.BCI)
	}
	bcis = append(bcis, size)
	i := m.IntN(len(bcis) - 1)
	at, next, end := bcis[i], bcis[i+1], bcis[min(i+1+m.IntN(4), len(bcis)-1)]
	op, anywhere := bytecode.Op(code[at]), oneOf(m.Rand, bcis...)
	choice := m.IntN(20)
	switch {
	case choice == 0:
		limit := body + 2*m.IntN(2) // max_stack or max_locals
		m.set(limit, oneOf(m.Rand, m.u2(limit)-1, m.u2(limit)+1, m.u2(limit)+4, 200, 5000, 65535))
	case choice < 3 && m.u2(start+size) > 0:
		handler := start + size + 2 + 8*m.IntN(m.u2(start+size))
		if part := m.IntN(4); part < 3 {
			m.set(handler+2*part, anywhere)
		} else {
			m.set(handler+6, oneOf(m.Rand, 0, m.alike(m.u2(handler+6))))
		}
	case choice < 5:
		clear(code[at:end]) // nop
	case choice < 7:
		copy(code[at:], slices.Concat(code[next:end], code[at:next]))
	case choice < 9:
		copy(code[anywhere:], code[at:end])
	case choice < 12 && end-at >= 3:
		clear(code[at:end])
		code[at] = byte(oneOf(m.Rand, bytecode.Goto, bytecode.Jsr, bytecode.Ifeq+bytecode.Op(m.IntN(14)), bytecode.Ifnull))
		m.set(start+at+1, anywhere-at)
	case choice < 14:
		for k := at; k < end; k++ {
			code[k] = byte(oneOf(m.Rand, bytecode.Pop+bytecode.Op(m.IntN(9)), bytecode.Op(m.IntN(16)), bytecode.Op(m.IntN(int(bytecode.Ifeq)))))
		}
	case choice < 17 || next-at == 1:
		code[at] = oneOf(m.Rand, byte(m.IntN(202)), code[at]+byte(m.IntN(9))-4, byte(bytecode.Athrow))
	case op.IsBranch() && next-at == 3:
		m.set(start+at+1, anywhere-at)
	case op >= bytecode.Getstatic && next-at >= 3:
		m.redirect(start + at + 1)
	default:
		code[at+1+m.IntN(next-at-1)] = oneOf(m.Rand, byte(m.IntN(8)), byte(m.Uint32()))
	}
}
