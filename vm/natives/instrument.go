package natives

// The first parameter of each of these methods is the agent's number: its index in Agents, plus one.

import (
	"errors"
	"slices"
	"strings"

	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/launch"
)

func registerInstrument(table vm.Natives) {
	table.Define(instrumentationClass, vm.Natives{
		"isModifiableClass0":             func(c *vm.Call) error { return c.ReturnBool(classArg(c, 1).IsModifiable()) },
		"isRetransformClassesSupported0": func(c *vm.Call) error { return c.ReturnBool(agentOf(c).CanRetransform) },
		"setHasTransformers": func(c *vm.Call) error {
			agentOf(c).Plain.Exist = c.Bool(1)
			return nil
		},
		"setHasRetransformableTransformers": func(c *vm.Call) error {
			agentOf(c).Retransforming.Exist = c.Bool(1)
			return nil
		},
		"setNativeMethodPrefixes": setNativeMethodPrefixes,
		"retransformClasses0": redefining(func(c *vm.Call, class heap.Ref) (*vm.Revision, error) {
			return c.ReviseTransformed(c.ClassOfMirror(class), nil, vm.BodiesOnly)
		}),
		"redefineClasses0": redefining(func(c *vm.Call, definition heap.Ref) (*vm.Revision, error) {
			data := append([]byte{}, c.Bytes(c.RefField(definition, "mClassFile"))...)
			return c.ReviseTransformed(c.ClassOfMirror(c.RefField(definition, "mClass")), data, vm.BodiesOnly)
		}),
		"getAllLoadedClasses0":       func(c *vm.Call) error { return returnLoaded(c, c.Classes()) },
		"getInitiatedClasses0":       func(c *vm.Call) error { return returnLoaded(c, c.LoaderOf(c.Ref(1)).Initiated()) },
		"getObjectSize0":             objectSize,
		"appendToClassLoaderSearch0": appendToClassLoaderSearch,
		"loadAgent0": func(c *vm.Call) error {
			return startAgent(c, launch.Agent{Jar: c.GoString(c.Ref(0)), HasOptions: true}, launcherAttribute, func(_ *vm.Call, failure error) error { return failure })
		},
		"jarFile": func(c *vm.Call) error { return c.ReturnRef(c.NewString((*vm.StateOf[agentJars](c))[c.Long(0)-1])) },
	})
	table[vm.RuntimeClass+".startAgents"] = startAgentsFrom(0)
}

func agentOf(c *vm.Call) *vm.Agent { return c.Agents()[c.Long(0)-1] }

func setNativeMethodPrefixes(c *vm.Call) error {
	transformers := &agentOf(c).Plain
	if c.Bool(2) {
		transformers = &agentOf(c).Retransforming
	}
	transformers.NativePrefixes = nil
	for _, prefix := range c.Elements(c.Ref(1)) {
		transformers.NativePrefixes = append(transformers.NativePrefixes, c.GoName(prefix))
	}
	return nil
}

func returnLoaded(c *vm.Call, classes []*vm.Class) error {
	isUnfit := func(class *vm.Class) bool {
		// The machine's own classes for backtraces and for glue are none of the program's.
		isOwn := class.IsArray() && class != class.Element.ArrayClass() || strings.HasPrefix(class.Name, vm.RuntimeClass+"+")
		return class.Primitive != 0 || class.IsUnloaded() || isOwn
	}
	return c.ReturnRef(c.NewClassArray(slices.DeleteFunc(slices.Clone(classes), isUnfit)))
}

func objectSize(c *vm.Call) error {
	if c.Ref(1) == heap.Null {
		return c.ThrowNull()
	}
	return c.ReturnLong(int64(c.Heap.SizeOf(c.Ref(1))))
}

func appendToClassLoaderSearch(c *vm.Call) error {
	jar := c.GoString(c.Ref(1))
	if !c.Bool(2) {
		return appendToClassPath(c, jar, func(_ *vm.Call, failure error) error { return failure })
	}
	if err := c.AppendBootPath(jar); err != nil {
		return throwIllegalArgument(c, err.Error())
	}
	return nil
}

// redefining makes the method that redefines the classes which parameter 1 lists, given what revises each.
func redefining(revise func(c *vm.Call, element heap.Ref) (*vm.Revision, error)) vm.Native {
	// Transformers run between two attempts, so each goes on from the revisions that are made.
	var after func(revisions []*vm.Revision) vm.Native
	after = func(made []*vm.Revision) vm.Native {
		return func(c *vm.Call) error {
			revisions := slices.Clip(made)
			var err error
			for err == nil && len(revisions) < c.Heap.Length(c.Ref(1)) {
				element := c.Elements(c.Ref(1))[len(revisions)]
				if element == heap.Null {
					return c.ThrowNull()
				}
				var revision *vm.Revision
				revision, err = revise(c, element)
				if err == nil {
					revisions = append(revisions, revision)
				}
			}
			if err == nil {
				_, err = c.Redefine(revisions)
			}
			if refusal, refused := errors.AsType[*vm.Refusal](err); refused {
				return throwRefusal(c, refusal)
			} else if err != nil {
				return c.Then(err, after(revisions))
			}
			return nil
		}
	}
	return func(c *vm.Call) error {
		if c.Ref(1) == heap.Null {
			return c.ThrowNull()
		}
		return after(nil)(c)
	}
}

// throwRefusal throws what HotSpot does. Libraries look for these words in the messages.
func throwRefusal(c *vm.Call, refusal *vm.Refusal) error {
	unsupported := func(attempt string) error {
		return c.Throw("java/lang/UnsupportedOperationException", "class redefinition failed: attempted to "+attempt)
	}
	switch refusal.Reason {
	case vm.Unmodifiable:
		return c.Throw("java/lang/instrument/UnmodifiableClassException", refusal.Error())
	case vm.Malformed:
		return c.Throw("java/lang/ClassFormatError", refusal.Error())
	case vm.WrongVersion:
		return c.Throw("java/lang/UnsupportedClassVersionError", refusal.Error())
	case vm.WrongName:
		return c.Throw("java/lang/NoClassDefFoundError", "class names don't match")
	case vm.ChangesHierarchy:
		return unsupported("change superclass or interfaces")
	case vm.ChangesModifiers:
		return unsupported("change the class modifiers")
	case vm.ChangesAttributes:
		return unsupported("change the class NestHost, NestMembers, Record, or PermittedSubclasses attribute")
	case vm.ChangesFields:
		return unsupported("change the schema (add/remove fields)")
	case vm.AddsMethod:
		return unsupported("add a method")
	case vm.RemovesMethod:
		return unsupported("delete a method")
	case vm.ChangesMethodModifiers:
		return unsupported("change method modifiers")
	}
	return c.Throw("java/lang/VerifyError", refusal.Error())
}
