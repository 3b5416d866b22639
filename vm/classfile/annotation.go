package classfile

import "iter"

// maxAnnotationDepth bounds the nesting of annotation values, which no format check covers.
const maxAnnotationDepth = 256

// HasAnnotation reports whether raw, the Annotations of c or one of its members, holds an annotation
// whose type has that descriptor.
func (c *Class) HasAnnotation(raw []byte, descriptor string) bool {
	for found := range c.AnnotationTypes(raw) {
		if found == descriptor {
			return true
		}
	}
	return false
}

// AnnotationTypes yields the descriptor of each annotation in raw.
func (c *Class) AnnotationTypes(raw []byte) iter.Seq[string] {
	return func(yield func(string) bool) {
		r := reader{data: raw}
		for n := r.u2(); n > 0 && r.err == nil; n-- {
			if !yield(c.Pool.Utf8(r.index())) {
				return
			}
			skipPairs(&r, 0)
		}
	}
}

func skipPairs(r *reader, depth int) {
	for n := r.u2(); n > 0 && r.err == nil; n-- {
		r.index()
		skipValue(r, depth)
	}
}

func skipValue(r *reader, depth int) {
	if depth > maxAnnotationDepth {
		r.failf("annotations nested more than %d deep", maxAnnotationDepth)
		return
	}
	switch r.u1() {
	case 'e':
		r.bytes(4)
	case '@':
		r.index()
		skipPairs(r, depth+1)
	case '[':
		for n := r.u2(); n > 0 && r.err == nil; n-- {
			skipValue(r, depth+1)
		}
	default:
		r.index()
	}
}
