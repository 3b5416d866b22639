package vm

import "strings"

// Natives maps "java/lang/Object.hashCode", or that with a descriptor for one overload, to a body.
type Natives map[string]Native

// RuntimeClass has the rows of Natives that the machine itself calls.
const RuntimeClass = "jdk/internal/vm/Runtime"

// Define adds methods to each of some classes. Both are lists separated by spaces: the classes, and
// in each key the names that one method has had.
func (n Natives) Define(classes string, methods Natives) {
	for class := range strings.FieldsSeq(classes) {
		for names, body := range methods {
			for name := range strings.FieldsSeq(names) {
				n[class+"."+name] = body
			}
		}
	}
}

// Find looks up the body of a method. The JDK's registerNatives and initIDs have nothing to do here.
func (n Natives) Find(class, name, descriptor string) Native {
	key := class + "." + name
	if body := n[key+descriptor]; body != nil {
		return body
	}
	if body := n[key]; body != nil {
		return body
	}
	if name == "registerNatives" || name == "initIDs" {
		return NoWork
	}
	return nil
}

// NoWork is a method that only sets up the JDK's C code, or tells the VM something on which this one
// has no need to act.
func NoWork(*Call) error { return nil }

// BoolConstant is a method that states a fixed fact about the VM or about Linux.
func BoolConstant(fact bool) Native { return func(c *Call) error { return c.ReturnBool(fact) } }

// IntConstant is BoolConstant for a number.
func IntConstant(fact int32) Native { return func(c *Call) error { return c.ReturnInt(fact) } }
