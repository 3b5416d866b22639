package jdwp

import (
	"context"
	"errors"
	"slices"

	"example.com/vmdbg/vm"
)

// redefineBudget is the ticks that a redefinition may take, for transformers and for loading what verification needs.
const redefineBudget = 2_000_000_000

// redefineClasses keeps to HotSpot's rules, which IDEs rely on to tell when a restart is needed.
func redefineClasses(c *client, in *reader, _ *writer) {
	versions := readList(in, func() vm.NewVersion { return vm.NewVersion{Class: in.class(), Data: in.bytes()} })
	_, err := c.machine.Threads()[0].RedefineAside(context.Background(), redefineBudget, vm.BodiesOnly, versions)
	if refusal, ok := errors.AsType[*vm.Refusal](err); ok {
		panic(errorOfRefusal(refusal.Reason))
	}
	require(err == nil, errInternal)
	// A breakpoint's place means nothing in the new code. The debugger sets it again.
	c.requests.removeIf(func(r *request) bool {
		return r.kind == breakpoint && slices.ContainsFunc(versions, func(v vm.NewVersion) bool { return v.Class == r.at.method.Class })
	})
}

func errorOfRefusal(reason vm.RefusalReason) errorCode {
	return map[vm.RefusalReason]errorCode{
		vm.Unmodifiable:           errInternal,
		vm.Malformed:              errInvalidClassFormat,
		vm.Unverifiable:           errFailsVerification,
		vm.AddsMethod:             errAddMethod,
		vm.ChangesFields:          errSchemaChange,
		vm.ChangesHierarchy:       errHierarchyChange,
		vm.RemovesMethod:          errDeleteMethod,
		vm.WrongVersion:           errUnsupportedVersion,
		vm.WrongName:              errNamesDontMatch,
		vm.ChangesModifiers:       errClassModifiersChange,
		vm.ChangesMethodModifiers: errMethodModifiersChange,
		vm.ChangesAttributes:      errClassAttributeChange,
	}[reason]
}
