package ssa

import "slices"

// shareAddresses works out the address of an array once for several accesses: before an innermost loop
// that does not change the array, or else at the first access in a block.
func shareAddresses(f *Func) {
	isInner := make([]bool, len(f.Blocks)+1)
	for _, head := range slices.Backward(f.Blocks) {
		l := naturalLoop(f, head)
		if l == nil {
			continue
		}
		if !slices.ContainsFunc(l.blocks, func(b *Block) bool { return isInner[b.ID] || b.hasCall() }) {
			l.hoistAddresses()
		}
		isInner[head.ID] = true
	}
	for _, b := range f.Blocks {
		f.shareAddressesIn(b)
	}
}

func (b *Block) hasCall() bool {
	return slices.ContainsFunc(b.Values, func(v *Value) bool { return v.Op == Call })
}

// needsAddress reports whether a value is an access that no one instruction can make from a reference.
func (v *Value) needsAddress() bool {
	return (v.Op == Load || v.Op == Store) && v.Place == InArray && v.Args[1].Op != Const
}

func (v *Value) useAddress(address *Value) {
	v.Place = AtAddress
	v.Args = append([]*Value{address}, v.Args[1:]...) // a vector operation may share the old ones
}

func (l *loop) hoistAddresses() {
	const leastRounds = 3
	for _, b := range l.blocks {
		for _, v := range b.Values {
			if v.needsAddress() && l.isInvariant(v.Args[0]) && b.Frequency >= leastRounds*l.preheader.Frequency {
				v.useAddress(l.add(Operation{Op: Address, Type: Long}, v.Args[0]))
			}
		}
	}
}

func (f *Func) shareAddressesIn(b *Block) {
	if !slices.ContainsFunc(b.Values, (*Value).needsAddress) {
		return
	}
	values, addresses := b.Values, map[*Value]*Value{}
	b.Values = make([]*Value, 0, len(values))
	for i, v := range values {
		if v.needsAddress() {
			array := v.Args[0]
			isLaterAccess := func(other *Value) bool { return other.needsAddress() && other.Args[0] == array }
			if addresses[array] == nil && array.Op != Const && slices.ContainsFunc(values[i+1:], isLaterAccess) {
				addresses[array] = f.NewValue(b, Operation{Op: Address, Type: Long}, array)
				addresses[array].Pos = v.Pos
			}
			if addresses[array] != nil {
				v.useAddress(addresses[array])
			}
		}
		b.Values = append(b.Values, v)
	}
}
