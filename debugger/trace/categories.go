package trace

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// A Category is a kind of thing that can be traced.
type Category struct {
	Name, Summary string
	// start makes the tracer hear of it.
	start func(*Tracer)
}

// Categories is the one table of them, in the order in which they hear of any one moment.
func Categories() []Category {
	return []Category{
		{"calls", "every call and return, with receiver, arguments, result or exception, and frame kind", traceCalls},
		{"natives", "the calls of native methods alone", traceNatives},
		{"receivers", "for each class, how many objects were allocated and how many received a call", traceReceivers},
		{"bytecodes", "every bytecode, with the operand stack and the locals and memory that it reads and writes", traceBytecodes},
		{"machine", "every machine instruction, with the registers and memory that it reads and writes; compiles what is in scope", traceMachine},
		{"threads", "threads that start, sleep and end", traceThreads},
		{"locks", "monitors and locks taken and left, notifications, and threads that block, wait or park", traceLocks},
		{"classes", "classes as they load", traceClasses},
		{"jit", "machine code that is made or dropped, and why", traceJIT},
		{"gc", "garbage collections", traceGC},
		{"exceptions", "exceptions thrown and caught", traceExceptions},
		{"io", "what is opened, read, written and closed, and waits for the outside world", traceIO},
	}
}

// ParseCategories reads names that commas or spaces separate, and returns them in the table's order.
func ParseCategories(list string) ([]Category, error) {
	all := Categories()
	names := strings.FieldsFunc(strings.ToLower(list), func(r rune) bool { return r == ',' || r == ' ' })
	for _, name := range names {
		if !slices.ContainsFunc(all, func(c Category) bool { return c.Name == name }) {
			return nil, fmt.Errorf("there is no category %q; there are %s", name, strings.Join(Names(all), ", "))
		}
	}
	if len(names) == 0 {
		return nil, errors.New("no category given; there are " + strings.Join(Names(all), ", "))
	}
	return slices.DeleteFunc(all, func(c Category) bool { return !slices.Contains(names, c.Name) }), nil
}

// Names lists the names of categories.
func Names(categories []Category) []string {
	names := make([]string, len(categories))
	for i, c := range categories {
		names[i] = c.Name
	}
	return names
}
