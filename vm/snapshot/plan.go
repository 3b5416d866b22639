package snapshot

import (
	"reflect"
	"slices"
)

// A plan is what there is to know about a type, worked out once.
type plan struct {
	reflect.Type
	bytes uintptr
	links []link
	// parts, if a field is outside history, are the others. Each is saved as a value by itself.
	parts []part
	slice reflect.Type // nil until it is needed
}

func (p *plan) sliceType() reflect.Type {
	if p.slice == nil {
		p.slice = reflect.SliceOf(p.Type)
	}
	return p.slice
}

// A link is a pointer, slice, map or interface inside a value.
type link struct {
	offset uintptr
	kind   reflect.Kind
	typ    reflect.Type
	target *plan // of the element, or of the map itself
	grows  bool
}

type part struct {
	offset uintptr
	*plan
}

type planner struct {
	plans  map[reflect.Type]*plan
	opaque []reflect.Type
}

func newPlanner(opaque []reflect.Type) planner {
	return planner{plans: map[reflect.Type]*plan{}, opaque: opaque}
}

func (r *planner) planOf(t reflect.Type) *plan {
	if p := r.plans[t]; p != nil {
		return p
	}
	p := &plan{Type: t, bytes: t.Size()}
	r.plans[t] = p // before its links, which may lead back to it
	if skipsFields(t) {
		p.parts = r.partsOf(t, 0)
	} else {
		p.links = r.linksOf(t, 0, "")
	}
	return p
}

func tagOf(field reflect.StructField) string { return field.Tag.Get("snapshot") }

func skipsFields(t reflect.Type) bool {
	if t.Kind() != reflect.Struct {
		return false
	}
	for field := range t.Fields() {
		if tagOf(field) == "-" || skipsFields(field.Type) {
			return true
		}
	}
	return false
}

func (r *planner) partsOf(t reflect.Type, offset uintptr) []part {
	parts := []part{}
	for field := range t.Fields() {
		tag := tagOf(field)
		switch {
		case tag == "-":
		case skipsFields(field.Type):
			parts = append(parts, r.partsOf(field.Type, offset+field.Offset)...)
		default:
			parts = append(parts, part{offset + field.Offset, &plan{Type: field.Type, bytes: field.Type.Size(), links: r.linksOf(field.Type, 0, tag)}})
		}
	}
	return parts
}

func (r *planner) linksOf(t reflect.Type, offset uintptr, tag string) (links []link) {
	kind := t.Kind()
	switch {
	case tag == "shallow", kind == reflect.Pointer && slices.Contains(r.opaque, t.Elem()):
	case kind == reflect.Pointer, kind == reflect.Slice:
		return []link{{offset: offset, kind: kind, target: r.planOf(t.Elem())}}
	case kind == reflect.Map:
		return []link{{offset: offset, kind: kind, typ: t, grows: tag == "grows"}}
	case kind == reflect.Interface:
		return []link{{offset: offset, kind: kind, typ: t}}
	case kind == reflect.Struct:
		for field := range t.Fields() {
			links = append(links, r.linksOf(field.Type, offset+field.Offset, tagOf(field))...)
		}
	case kind == reflect.Array && len(r.linksOf(t.Elem(), 0, "")) > 0:
		for i := range uintptr(t.Len()) {
			links = append(links, r.linksOf(t.Elem(), offset+i*t.Elem().Size(), "")...)
		}
	}
	return links
}
