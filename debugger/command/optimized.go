package command

import (
	"fmt"
	"strings"

	"example.com/vmdbg/debugger"
)

// Optimizations is the result of jit explain.
type Optimizations struct {
	Optimizations []debugger.Optimization `json:"optimizations"`
}

// Text gives each region's inlining, its intermediate form and its common paths.
func (o Optimizations) Text() string {
	var lines []string
	add := func(format string, args ...any) { lines = append(lines, debugger.Escape(fmt.Sprintf(format, args...))) }
	for _, each := range o.Optimizations {
		add("%s, %s: %s", each.Region.Method.Short(), addressRange(each.Region), each.Region.Why)
		for _, m := range each.Region.Inlined {
			add("  inlined %s", m.Short())
		}
		for _, refusal := range each.NotInlined {
			add("  did not inline %s: %s", refusal.Method.Short(), refusal.Why)
		}
		for _, line := range each.IR {
			add("%s", line)
		}
		for _, in := range each.Instructions {
			if !in.Cold {
				add("  %s  %-44s%s", in.Address, in.Text, when(in.BCI >= 0, fmt.Sprintf(" ; %s @%d", in.Method.Short(), in.BCI)))
			}
		}
	}
	return strings.Join(lines, "\n")
}

func (in *Interpreter) explainOptimizations(location string) (Result, error) {
	if location == "" {
		return nil, usagef("name a method")
	}
	methods, err := in.session.FindMethods(location)
	if err != nil {
		return nil, err
	}
	var result Optimizations
	err = forAny(methods, func(m debugger.Method) error {
		found, err := in.session.Optimizations(m)
		result.Optimizations = append(result.Optimizations, found...)
		return err
	})
	return result, err
}
