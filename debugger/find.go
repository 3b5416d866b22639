package debugger

import (
	"errors"
	"path"
	"slices"
	"strings"

	"example.com/vmdbg/debugger/internal/inspect"
	"example.com/vmdbg/debugger/internal/location"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/classfile"
)

// known is search for a caller that cannot wait for a class to appear.
func (s *Session) known(text string) (finding, error) {
	found, err := s.search(text)
	return found, errors.Join(err, found.doubt)
}

// FindMethods returns the methods that a location names, whether or not their classes are loaded.
func (s *Session) FindMethods(location string) ([]Method, error) {
	found, err := s.known(location)
	if err != nil {
		return nil, err
	}
	var methods []Method
	for _, c := range found.classes {
		for i := range c.Methods {
			if m := &c.Methods[i]; found.Names(c, m) {
				methods = append(methods, s.methodIn(c, m))
			}
		}
	}
	return methods, nil
}

// methodIn names a method of a finding's class.
func (s *Session) methodIn(c *classfile.Class, m *classfile.Method) Method {
	method := unloadedMethod(c, m)
	if plus := strings.LastIndex(method.Class, "+0x"); plus >= 0 && s.loaded(method.Class) == nil {
		method.Class = method.Class[:plus] + "/" + method.Class[plus+1:]
	}
	method.namesake = max(slices.IndexFunc(s.loaded(method.Class), func(loaded *vm.Class) bool { return loaded.File == c }), 0)
	return method
}

// Locate returns the first place that a location names. A line need not have code.
func (s *Session) Locate(text string) (Site, error) {
	l, err := location.Parse(text)
	if err != nil {
		return Site{}, err
	}
	if l.Line > 0 {
		if classes := s.classesOf(l).classes; classes != nil && len(classes[0].Methods) > 0 && l.Check(classes) != nil {
			return Site{s.methodIn(classes[0], &classes[0].Methods[0]), -1, l.Line}, nil
		}
	}
	methods, err := s.FindMethods(text)
	if err != nil {
		return Site{}, err
	}
	for _, m := range methods {
		if d, err := s.declarationOf(m); err == nil && d.method.Code != nil {
			if bcis := l.BCIs(d.class, d.method); len(bcis) > 0 {
				return Site{m, bcis[0], d.method.Code.LineAt(bcis[0])}, nil
			}
		}
	}
	return Site{methods[0], -1, -1}, nil
}

// mostCompletions bounds the answer to a short prefix.
const mostCompletions = 500

// CompleteLocation returns the class and method names that begin with prefix, sorted. A class's
// name ends with a dot. The library's classes are offered only where the program has none.
func (s *Session) CompleteLocation(prefix string) []string {
	var words []string
	if dot := strings.LastIndexByte(prefix, '.'); dot > 0 {
		methods, _ := s.FindMethods(prefix[:dot] + ".*") // no class, no methods
		for _, m := range methods {
			if word := prefix[:dot+1] + m.Name; strings.HasPrefix(word, prefix) {
				words = append(words, word)
			}
		}
	}
	for _, names := range [][]string{s.catalog.programNames(), s.catalog.libraryNames()} {
		typed := strings.ReplaceAll(prefix, ".", "/")
		for _, name := range names {
			if !strings.Contains(typed, "/") && strings.HasPrefix(path.Base(name), typed) {
				words = append(words, inspect.UTF8(path.Base(name))+".")
			} else if strings.HasPrefix(name, typed) {
				next, _, _ := strings.Cut(name[len(typed):], "/")
				words = append(words, binaryName(typed+next)+".")
			}
		}
		if words != nil {
			break
		}
	}
	slices.Sort(words)
	words = slices.Compact(words)
	return words[:min(len(words), mostCompletions)]
}
