package debugger

import (
	"errors"
	"path"
	"slices"
	"strings"

	"example.com/vmdbg/debugger/internal/inspect"
	"example.com/vmdbg/debugger/internal/linemap"
	"example.com/vmdbg/debugger/internal/location"
	"example.com/vmdbg/debugger/internal/symbols"
)

// known is Search for a caller that cannot wait for a class to appear.
func (s *Session) known(text string) (symbols.Match, error) {
	found, err := s.symbols.Search(text)
	return found, errors.Join(err, found.Doubt)
}

// FindMethods returns the methods that a location names, whether or not their classes are loaded.
func (s *Session) FindMethods(location string) ([]Method, error) {
	found, err := s.known(location)
	if err != nil {
		return nil, err
	}
	var methods []Method
	for _, c := range found.Classes {
		for i := range c.Methods {
			m := &c.Methods[i]
			if found.Names(c, m) {
				methods = append(methods, s.names.methodIn(c, m))
			}
		}
	}
	return methods, nil
}

// Locate returns the first place that a location names. A line need not have code.
func (s *Session) Locate(text string) (Site, error) {
	l, err := location.Parse(text)
	if err != nil {
		return Site{}, err
	}
	if l.Line > 0 {
		classes := s.symbols.ClassesOf(l).Classes
		if classes != nil && len(classes[0].Methods) > 0 && l.Check(classes) != nil {
			return Site{Method: s.names.methodIn(classes[0], &classes[0].Methods[0]), BCI: -1, Line: l.Line}, nil
		}
	}
	methods, err := s.FindMethods(text)
	if err != nil {
		return Site{}, err
	}
	for _, m := range methods {
		d, err := s.names.declarationOf(m)
		if err != nil || d.method.Code == nil {
			continue
		}
		bcis := l.BCIs(d.class, d.method)
		if len(bcis) > 0 {
			at := linemap.At(d.class, d.method.Code, bcis[0])
			return Site{Method: m, BCI: bcis[0], Line: at.Line, File: foreignName(at)}, nil
		}
	}
	return Site{Method: methods[0], BCI: -1, Line: -1}, nil
}

// mostCompletions bounds the answer to a short prefix.
const mostCompletions = 500

// CompleteLocation returns the class and method names that begin with prefix, sorted. A class's
// name ends with a dot. The library's classes are offered only where the program has none.
func (s *Session) CompleteLocation(prefix string) []string {
	var words []string
	if dot := strings.LastIndexByte(prefix, '.'); dot > 0 {
		methods, _ := s.FindMethods(prefix[:dot] + ".*") // Without a class there are no methods.
		for _, m := range methods {
			if word := prefix[:dot+1] + m.Name; strings.HasPrefix(word, prefix) {
				words = append(words, word)
			}
		}
	}
	for _, names := range [][]string{s.catalog.ProgramNames(), s.catalog.LibraryNames()} {
		typed := strings.ReplaceAll(prefix, ".", "/")
		for _, name := range names {
			if !strings.Contains(typed, "/") && strings.HasPrefix(path.Base(name), typed) {
				words = append(words, inspect.UTF8(path.Base(name))+".")
			} else if strings.HasPrefix(name, typed) {
				next, _, _ := strings.Cut(name[len(typed):], "/")
				words = append(words, symbols.BinaryName(typed+next)+".")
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
