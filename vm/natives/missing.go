package natives

import (
	"fmt"
	"slices"
	"strings"

	"example.com/vmdbg/vm/classfile"
	"example.com/vmdbg/vm/classpath"
)

// Missing lists, in order, the native methods of one of the JDK's modules that have no body here.
// Calling one throws UnsatisfiedLinkError.
func Missing(image *classpath.Image, module string) ([]string, error) {
	table := All()
	var missing []string
	for owner, name := range image.Classes() {
		if owner != module {
			continue
		}
		data, _, _ := image.Class(name)
		class, err := classfile.Parse(data)
		if err != nil {
			return nil, fmt.Errorf("the JDK's class %s: %w", name, err)
		}
		for _, m := range class.Methods {
			// The machine itself links the signature-polymorphic methods.
			polymorphic := strings.HasPrefix(name, "java/lang/invoke/") && m.Flags.Has(classfile.Varargs)
			if m.Flags.Has(classfile.Native) && !polymorphic && table.Find(name, m.Name, m.Descriptor) == nil {
				missing = append(missing, name+"."+m.Name+m.Descriptor)
			}
		}
	}
	slices.Sort(missing)
	return missing, nil
}
