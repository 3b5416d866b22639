package masm

import "example.com/vmdbg/jit/internal/amd64"

// CaseSelector emits a switch on the key in a register.
type CaseSelector struct {
	*amd64.Assembler
	Key amd64.Reg
	// Edge is the label that leads to a target.
	Edge func(target int) amd64.Label
}

// Choose compares with each of a few keys, uses a table where they are dense, and otherwise halves them.
func (s CaseSelector) Choose(keys []int32, targets []int, otherwise amd64.Label) {
	const few, sparsest = 4, 4
	count := len(keys)
	switch {
	case count <= few:
		for i, key := range keys {
			s.ArithImm(amd64.Cmp, dword, amd64.Direct(s.Key), key)
			s.JumpIf(amd64.Equal, s.Edge(targets[i]))
		}
		s.Jump(otherwise)
	case int(keys[count-1])-int(keys[0]) < count*sparsest:
		s.jumpTable(keys, targets, otherwise)
	default:
		middle, upper := count/2, s.NewLabel()
		s.ArithImm(amd64.Cmp, dword, amd64.Direct(s.Key), keys[middle])
		s.JumpIf(amd64.GreaterEqual, upper)
		s.Choose(keys[:middle], targets[:middle], otherwise)
		s.Bind(upper)
		s.Choose(keys[middle:], targets[middle:], otherwise)
	}
}

func (s CaseSelector) jumpTable(keys []int32, targets []int, otherwise amd64.Label) {
	table := s.NewLabel()
	s.Lea(dword, rax, amd64.At(s.Key, -keys[0]))
	s.ArithImm(amd64.Cmp, dword, amd64.Direct(rax), keys[len(keys)-1]-keys[0])
	s.JumpIf(amd64.Above, otherwise)
	s.LeaLabel(rcx, table)
	s.Extend(amd64.SignDword, rax, amd64.Indexed(rcx, rax, dword, 0))
	s.Arith(amd64.Add, qword, rax, amd64.Direct(rcx))
	s.JumpVia(amd64.Direct(rax))

	s.Switch(amd64.Data)
	s.Bind(table)
	for i, next := 0, keys[0]; i < len(keys); next++ {
		label := otherwise
		if keys[i] == next {
			label = s.Edge(targets[i])
			i++
		}
		s.Switch(amd64.Data)
		s.TableEntry(table, label)
	}
	s.Switch(amd64.Hot)
}
