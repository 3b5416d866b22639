package vm

import (
	"example.com/vmdbg/vm/classfile"
	"example.com/vmdbg/vm/classfile/classbuild"
	"example.com/vmdbg/vm/interp"
)

// linkToNative makes the primitive behind a downcall handle a call of a native method. So a foreign
// function has a native frame, as one that JNI calls has.
func (t *Thread) linkToNative(descriptor string, in *interp.Instr) error {
	m := t.machine
	if !m.rules.ForeignFunctions || m.Foreign.Downcall == nil {
		return t.Throw("java/lang/UnsupportedOperationException", "vmdbg does not support the foreign function API")
	}
	key := "downcall" + descriptor
	if m.glueMethods[key] == nil {
		builder := classbuild.New("vmdbg/Foreign")
		builder.Method(classfile.Static|classfile.Native, "downcall", descriptor)
		class, err := t.DefineClass(Definition{Loader: t.Boot, Data: builder.Bytes(), Hidden: true})
		if err != nil {
			return err
		}
		m.settle(class, Initialized)
		m.SetNative(class.Methods[0], m.Foreign.Downcall)
		m.glueMethods[key] = class.Methods[0]
	}
	rewrite(in, interp.InvokeLinked, classfile.ArgSlots(descriptor), m.glueMethods[key].Offset, 0)
	return nil
}
