package heap

// discover sets a reference object aside until it is known whether its referent is reachable.
func (c *collection) discover(r Ref, strength Form) {
	referent := Field[Ref](c.Heap, r, c.ReferentOffset)
	switch {
	case !c.moves(*referent):
	case strength == Soft && c.depth != ClearSoft,
		// A final reference that has been reported holds its referent for the finalizer.
		strength == Final && *Field[Ref](c.Heap, r, c.NextOffset) != Null:
		c.update(referent)
	default:
		c.discovered[strength] = append(c.discovered[strength], r)
	}
}

// processReferences settles the discovered references, strongest first, as java.lang.ref specifies.
func (c *collection) processReferences() (pending []Ref) {
	pending = c.clearUnreachable(pending, Soft, Weak)
	for len(c.discovered[Final]) > 0 {
		finals := c.discovered[Final]
		c.discovered[Final] = nil
		for _, r := range finals {
			if c.survivor(*Field[Ref](c.Heap, r, c.ReferentOffset)) == Null {
				*Field[Ref](c.Heap, r, c.NextOffset) = r
				pending = append(pending, r)
			}
		}
		for _, r := range finals {
			c.update(Field[Ref](c.Heap, r, c.ReferentOffset))
		}
		c.drain()
	}
	return c.clearUnreachable(pending, Soft, Weak, Phantom)
}

func (c *collection) clearUnreachable(pending []Ref, strengths ...Form) []Ref {
	for _, strength := range strengths {
		for _, r := range c.discovered[strength] {
			referent := Field[Ref](c.Heap, r, c.ReferentOffset)
			*referent = c.survivor(*referent)
			if *referent == Null {
				pending = append(pending, r)
			}
		}
		c.discovered[strength] = nil
	}
	return pending
}
