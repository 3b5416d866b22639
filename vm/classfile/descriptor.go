package classfile

import "strings"

// Limits of JVMS 4.11.
const (
	MaxDimensions = 255
	MaxArgSlots   = 255
)

// NextType splits the first type off a run of field descriptors. If the run is malformed
// it still makes progress, so that a loop over a descriptor ends.
func NextType(types string) (first, rest string) {
	end := 0
	for end < len(types) && types[end] == '[' {
		end++
	}
	if end < len(types) && types[end] == 'L' {
		end += max(strings.IndexByte(types[end:], ';'), 0)
	}
	end = min(end+1, len(types))
	return types[:end], types[end:]
}

// splitMethod cannot search for ')', which a class name may contain.
func splitMethod(d string) (params, result string) {
	d = strings.TrimPrefix(d, "(")
	rest := d
	for rest != "" && rest[0] != ')' {
		_, rest = NextType(rest)
	}
	return d[:len(d)-len(rest)], strings.TrimPrefix(rest, ")")
}

// ParseMethodDescriptor returns the descriptors of a method's parameters and result.
func ParseMethodDescriptor(d string) (params []string, result string) {
	rest, result := splitMethod(d)
	for rest != "" {
		var param string
		param, rest = NextType(rest)
		params = append(params, param)
	}
	return params, result
}

// ParamsOf returns what stands between the parentheses of a method descriptor; NextType walks it.
func ParamsOf(d string) string {
	params, _ := splitMethod(d)
	return params
}

// ResultOf returns the descriptor of a method's result, "V" if it has none.
func ResultOf(d string) string {
	_, result := splitMethod(d)
	return result
}

// Slots is the number of locals or stack slots that a value takes: 0 for "V", 2 for long and double.
func Slots(descriptor string) int {
	switch descriptor {
	case "V":
		return 0
	case "J", "D":
		return 2
	}
	return 1
}

// ArgSlots is the number of slots that a method's arguments take, not counting a receiver.
func ArgSlots(d string) int {
	slots := 0
	for rest := strings.TrimPrefix(d, "("); rest != "" && rest[0] != ')'; {
		var param string
		param, rest = NextType(rest)
		slots += Slots(param)
	}
	return slots
}

var primitiveNames = map[string]string{
	"Z": "boolean", "B": "byte", "C": "char", "S": "short",
	"I": "int", "J": "long", "F": "float", "D": "double", "V": "void",
}

// ClassDescriptor is the field descriptor of the class or array type with an internal name.
func ClassDescriptor(name string) string {
	if strings.HasPrefix(name, "[") {
		return name
	}
	return "L" + name + ";"
}

// SourceName spells a field descriptor as Java does: "int[]", "java.util.Map$Entry".
func SourceName(fieldDescriptor string) string {
	element := strings.TrimLeft(fieldDescriptor, "[")
	name, ok := primitiveNames[element]
	if !ok {
		name = strings.ReplaceAll(strings.TrimSuffix(strings.TrimPrefix(element, "L"), ";"), "/", ".")
	}
	return name + strings.Repeat("[]", len(fieldDescriptor)-len(element))
}

// validName reports whether s is an unqualified name (JVMS 4.2.2).
func validName(s string) bool { return s != "" && !strings.ContainsAny(s, ".;[/") }

func validMethodName(s string) bool {
	return s == "<init>" || s == "<clinit>" || validName(s) && !strings.ContainsAny(s, "<>")
}

// ValidClassName reports whether s is the internal name of a class or interface (JVMS 4.2.1).
func ValidClassName(s string) bool {
	return s != "" && s[0] != '/' && s[len(s)-1] != '/' && !strings.ContainsAny(s, ".;[") && !strings.Contains(s, "//")
}

// ValidFieldDescriptor reports whether d is exactly one field descriptor (JVMS 4.3.2).
func ValidFieldDescriptor(d string) bool {
	element := strings.TrimLeft(d, "[")
	if element == "" || len(d)-len(element) > MaxDimensions {
		return false
	}
	if len(element) == 1 {
		return strings.Contains("ZBCSIJFD", element)
	}
	return element[0] == 'L' && element[len(element)-1] == ';' && ValidClassName(element[1:len(element)-1])
}

// ValidMethodDescriptor reports whether d is a method descriptor (JVMS 4.3.3).
func ValidMethodDescriptor(d string) bool {
	params, result := splitMethod(d)
	if len(params)+len(result)+len("()") != len(d) {
		return false
	}
	for params != "" {
		var param string
		param, params = NextType(params)
		if !ValidFieldDescriptor(param) {
			return false
		}
	}
	return result == "V" || ValidFieldDescriptor(result)
}
