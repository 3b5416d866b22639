package symbols

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"example.com/vmdbg/vm"
)

// DefaultFilters are the step filters that a session begins with: generated proxies and mocks with the
// frameworks behind them, and the runtimes of other languages.
func DefaultFilters() []string {
	return []string{
		"*$$EnhancerBy*", "*$$FastClassBy*", "*$$SpringCGLIB$$*", "*$HibernateProxy$*", "*$MockitoMock$*", "*$ByteBuddy$*", "*_$$_*",
		"org.mockito.*", "org.easymock.*", "net.bytebuddy.*", "org.objenesis.*", "net.sf.cglib.*", "javassist.*",
		"org.springframework.aop.*", "org.springframework.cglib.*", "com.google.inject.internal.*", "org.jacoco.*", "*.$jacocoInit",
		"kotlin.*", "kotlinx.coroutines.*", "scala.*", "clojure.lang.*", "groovy.lang.*", "org.codehaus.groovy.*",
	}
}

// SetFilters replaces the step filters. Each is a pattern for a class or for Class.method, with or
// without the package.
func (t *Table) SetFilters(patterns []string) error {
	for _, pattern := range patterns {
		if _, err := path.Match(pattern, ""); err != nil || pattern == "" || strings.ContainsAny(pattern, " \t/():") {
			return fmt.Errorf("%s is not a step filter: write Class, Class.method or a pattern such as com.acme.*", pattern)
		}
	}
	t.filters = slices.Clone(patterns)
	clear(t.filtered)
	return nil
}

// Filters lists the step filters.
func (c *Catalog) Filters() []string { return slices.Clone(c.filters) }

// IsFiltered reports whether a step filter fits a method.
func (t *Table) IsFiltered(m *vm.Method) bool {
	filtered, known := t.filtered[m]
	if !known {
		filtered = t.FiltersName(m.Class.Name, m.Name)
		t.filtered[m] = filtered
	}
	return filtered
}

// FiltersName is IsFiltered for names as a class file has them.
func (c *Catalog) FiltersName(class, method string) bool {
	whole := BinaryName(class)
	names := []string{whole, SimpleName(whole), whole[strings.LastIndexAny(whole, ".$")+1:]}
	return slices.ContainsFunc(c.filters, func(pattern string) bool {
		return slices.ContainsFunc(names, func(name string) bool {
			asClass, _ := path.Match(pattern, name) // SetFilters has checked it
			asMethod, _ := path.Match(pattern, name+"."+method)
			return asClass || asMethod
		})
	})
}
