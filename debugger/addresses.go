package debugger

import (
	"fmt"
	"strconv"
	"strings"

	"example.com/vmdbg/debugger/internal/linemap"
	"example.com/vmdbg/vm/memory"
)

// A CodePlace is an address in compiled code with the bytecode that it belongs to.
type CodePlace struct {
	Address Address `json:"address"`
	Site            // BCI and Line are -1 in entry code, in tables and in a native method
	Region  Region  `json:"-"`
}

// PlaceAt says what an address in compiled code stands for. The code may have been dropped since.
func (s *Session) PlaceAt(address Address) (CodePlace, error) {
	if s.code.absent != nil {
		return CodePlace{}, fmt.Errorf("there is no compiled code at %s: %w", address, s.code.absent)
	}
	r := s.code.compiler.RegionAt(memory.Addr(address))
	if r == nil {
		return CodePlace{}, fmt.Errorf("there is no compiled code at %s", address)
	}
	m, bci := r.SourceAt(memory.Addr(address))
	place := CodePlace{address, Site{Method: s.names.methodOf(m), BCI: bci, Line: -1}, s.code.describeRegion(r)}
	if bci >= 0 {
		place.Line = linemap.OwnLine(m.File, m.Method, bci)
	}
	return place, nil
}

// PlaceOf says where the compiled code of a bytecode starts. A bytecode that needs no instruction of
// its own, as most loads do not, has the address of the next one that does.
func (s *Session) PlaceOf(site Site) (CodePlace, error) {
	r, err := s.code.regionOf(site.Method)
	if err != nil {
		return CodePlace{}, err
	}
	address, ok := r.AddrOf(site.BCI)
	if !ok {
		return CodePlace{}, fmt.Errorf("the compiled code of %s has no place for @%d", site.Method.Short(), site.BCI)
	}
	return CodePlace{Address(address), site, s.code.describeRegion(r)}, nil
}

// resolveAddress turns the location *0xADDRESS into that of the bytecode which holds the address,
// and leaves any other as it is.
func (s *Session) resolveAddress(location string) (string, error) {
	digits, isAddress := strings.CutPrefix(strings.ToLower(strings.Join(strings.Fields(location), "")), "*0x")
	if !isAddress {
		return location, nil
	}
	address, err := strconv.ParseUint(digits, 16, 64)
	if err != nil {
		return "", fmt.Errorf("%s is not a hexadecimal address", location)
	}
	place, err := s.PlaceAt(Address(address))
	if err != nil || place.BCI < 0 {
		return place.Method.String(), err
	}
	return fmt.Sprintf("%s@%d", place.Method, place.BCI), nil
}
