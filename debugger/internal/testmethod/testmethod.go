// Package testmethod recognises the test methods of JUnit 3 to 6, TestNG and the frameworks on JUnit's
// platform, such as Spock and jqwik. It is not offered as API.
package testmethod

import (
	"slices"
	"strings"

	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/classfile"
)

const testNG = "Lorg/testng/annotations/Test;"

// marks are the annotations that make a method a test, directly or on another annotation.
var marks = []string{
	"Lorg/junit/platform/commons/annotation/Testable;",
	"Lorg/junit/jupiter/api/Test;",
	"Lorg/junit/jupiter/api/TestFactory;",
	"Lorg/junit/jupiter/api/TestTemplate;",
	"Lorg/junit/Test;",
	"Lorg/junit/experimental/theories/Theory;",
	"Lorg/spockframework/runtime/model/FeatureMetadata;",
	testNG,
}

// AwaitFirst calls arrived once, before the first instruction of the first test method that runs.
//
// An annotation's own class is loaded only when the framework looks at it. So each method that could
// be a test gets a probe when its class is loaded, and is judged when it is called.
func AwaitFirst(m *vm.Machine, arrived func(*vm.Thread)) {
	var subscription *vm.Subscription
	subscription = m.Subscribe(vm.Listener{
		ClassLoaded: func(c *vm.Class) {
			for _, method := range c.Methods {
				if isCandidate(method) {
					subscription.AddProbe(method, method.FirstLineIndex())
				}
			}
		},
		Instruction: func(t *vm.Thread, probed, _ bool) {
			if !probed {
				return
			}
			frame, _ := t.TopFrame()
			if !isTest(m, frame.Method) {
				subscription.RemoveProbe(frame.Method, 0)
				return
			}
			subscription.Cancel()
			arrived(t)
		},
	})
}

func isCandidate(m *vm.Method) bool {
	if !m.IsProgram() || m.Code == nil || m.IsStatic() || m.Name == "<init>" {
		return false
	}
	return len(m.Annotations) > 0 || isTestByConvention(m)
}

// isTestByConvention is for the tests that have no annotation: JUnit 3's, and those of a class that TestNG's marks.
func isTestByConvention(m *vm.Method) bool {
	if !m.Flags.Has(classfile.Public) || len(m.Annotations) > 0 || !strings.HasSuffix(m.Descriptor, ")V") {
		return false
	}
	for c := m.Class; c != nil; c = c.Super {
		if c.Name == "junit/framework/TestCase" {
			return strings.HasPrefix(m.Name, "test")
		}
	}
	return m.File.HasAnnotation(m.File.Annotations, testNG)
}

func isTest(machine *vm.Machine, m *vm.Method) bool {
	if isTestByConvention(m) {
		return true
	}
	// The list grows by the annotations on each annotation in it.
	found := slices.Collect(m.File.AnnotationTypes(m.Annotations))
	for i := 0; i < len(found); i++ {
		if slices.Contains(marks, found[i]) {
			return true
		}
		for _, next := range annotationsOn(machine, found[i]) {
			if !slices.Contains(found, next) {
				found = append(found, next)
			}
		}
	}
	return false
}

func annotationsOn(machine *vm.Machine, descriptor string) []string {
	name := strings.TrimSuffix(strings.TrimPrefix(descriptor, "L"), ";")
	for _, c := range machine.Classes() {
		if c.Name == name && c.File != nil {
			return slices.Collect(c.File.AnnotationTypes(c.File.Annotations))
		}
	}
	return nil
}
