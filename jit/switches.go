package jit

import "example.com/vmdbg/jit/amd64"

// caseSelector emits a switch on the key in a register.
type caseSelector struct {
	*amd64.Assembler
	key  amd64.Reg
	edge func(target int) amd64.Label
}

// choose compares with each of a few keys, uses a table where they are dense, and otherwise halves them.
func (s caseSelector) choose(keys []int32, targets []int, otherwise amd64.Label) {
	const few, sparsest = 4, 4
	switch count := len(keys); {
	case count <= few:
		for i, key := range keys {
			s.ArithImm(amd64.Cmp, dword, direct(s.key), key)
			s.JumpIf(amd64.Equal, s.edge(targets[i]))
		}
		s.Jump(otherwise)
	case int(keys[count-1])-int(keys[0]) < count*sparsest:
		s.jumpTable(keys, targets, otherwise)
	default:
		middle, upper := count/2, s.NewLabel()
		s.ArithImm(amd64.Cmp, dword, direct(s.key), keys[middle])
		s.JumpIf(amd64.GreaterEqual, upper)
		s.choose(keys[:middle], targets[:middle], otherwise)
		s.Bind(upper)
		s.choose(keys[middle:], targets[middle:], otherwise)
	}
}

func (s caseSelector) jumpTable(keys []int32, targets []int, otherwise amd64.Label) {
	table := s.NewLabel()
	s.Lea(dword, rax, amd64.At(s.key, -keys[0]))
	s.ArithImm(amd64.Cmp, dword, direct(rax), keys[len(keys)-1]-keys[0])
	s.JumpIf(amd64.Above, otherwise)
	s.LeaLabel(rcx, table)
	s.Extend(amd64.SignDword, rax, amd64.Indexed(rcx, rax, dword, 0))
	s.Arith(amd64.Add, qword, rax, direct(rcx))
	s.JumpVia(direct(rax))

	s.Switch(amd64.Data)
	s.Bind(table)
	for i, next := 0, keys[0]; i < len(keys); next++ {
		label := otherwise
		if keys[i] == next {
			label = s.edge(targets[i])
			i++
		}
		s.Switch(amd64.Data)
		s.TableEntry(table, label)
	}
	s.Switch(amd64.Hot)
}
