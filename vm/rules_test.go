package vm_test

import (
	"reflect"
	"testing"

	"example.com/vmdbg/vm"
)

func TestVersion1HasNoneOfTheLaterRulesAndTheNewestHasAll(t *testing.T) {
	t.Parallel()
	if first, known := vm.RulesOf(1); !known || first != (vm.Rules{Version: 1}) {
		t.Errorf("version 1 is %+v", first)
	}
	for field, value := range reflect.ValueOf(vm.CurrentRules()).Fields() {
		if value.IsZero() {
			t.Errorf("no version sets %s", field.Name)
		}
	}
	for _, version := range []int{0, vm.RulesVersion + 1} {
		if _, known := vm.RulesOf(version); known {
			t.Errorf("version %d is taken for a known one", version)
		}
	}
}
