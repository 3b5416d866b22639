package expr

import (
	"strings"

	"example.com/vmdbg/debugger/internal/inspect"
	"example.com/vmdbg/vm/classfile"
)

// sourceName spells a descriptor, or a signature with its type arguments (JVMS 4.7.9.1).
func sourceName(signature string) string {
	name, _ := nextType(inspect.UTF8(signature))
	return name
}

func nextType(signature string) (name, rest string) {
	if signature == "" {
		return "", ""
	}
	first, rest := signature[0], signature[1:]
	switch first {
	case '*':
		return "?", rest
	case '+':
		name, rest = nextType(rest)
		return "? extends " + name, rest
	case '-':
		name, rest = nextType(rest)
		return "? super " + name, rest
	case '[':
		name, rest = nextType(rest)
		return name + "[]", rest
	case 'L', 'T':
		return nextClass(rest)
	case 'Z', 'B', 'C', 'S', 'I', 'J', 'F', 'D', 'V':
		return classfile.SourceName(signature[:1]), rest
	}
	return "?", "" // nothing checks a class's signatures
}

func nextClass(signature string) (name, rest string) {
	end := strings.IndexAny(signature, "<;")
	if end < 0 {
		return signature, ""
	}
	name = strings.ReplaceAll(signature[:end], "/", ".")
	rest = signature[end+1:]
	if signature[end] == ';' {
		return name, rest
	}
	var arguments []string
	for rest != "" && rest[0] != '>' {
		var argument string
		argument, rest = nextType(rest)
		arguments = append(arguments, argument)
	}
	inner, rest := nextClass(strings.TrimPrefix(rest, ">"))
	return name + "<" + strings.Join(arguments, ", ") + ">" + inner, rest
}
