package classfile

import "fmt"

// MaxSize is the most bytes that a class file may have.
const MaxSize = 64 << 20

// maxNameBytes bounds the time that Check takes: a small file can use one long name very many times.
const maxNameBytes = 128 << 20

// ErrTooLarge is the error for a file of more than MaxSize bytes.
var ErrTooLarge = fmt.Errorf("more than the limit of %d MiB", MaxSize>>20)

// checkNameBytes adds up the names and descriptors, once for each use.
func (c *Class) checkNameBytes() error {
	p, total := &c.Pool, 0
	for i := range Index(p.Len()) {
		ref := p.Member(i)
		_, name, descriptor := p.Dynamic(i)
		total += len(ref.Name) + len(ref.Descriptor) + len(name) + len(descriptor) + len(p.ClassName(i)) + len(p.MethodType(i))
	}
	for i := range c.Fields {
		total += len(c.Fields[i].Name) + len(c.Fields[i].Descriptor)
	}
	for i := range c.Components {
		total += len(c.Components[i].Name) + len(c.Components[i].Descriptor)
	}
	for i := range c.Methods {
		m := &c.Methods[i]
		total += len(m.Name) + len(m.Descriptor)
		if m.Code != nil {
			for v := range m.Code.variables("LocalVariableTable") {
				total += len(v.Name) + len(v.Descriptor)
			}
		}
	}
	if total > maxNameBytes {
		return fmt.Errorf("the names, counted at each use, take more than the limit of %d MiB", maxNameBytes>>20)
	}
	return nil
}
