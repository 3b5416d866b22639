//go:build long

package conformance

import (
	"fmt"
	"strings"
	"testing"

	. "example.com/vmdbg/vm/bytecode"
	"example.com/vmdbg/vm/classfile"
)

// costly classes are made to take as long as they can to load and verify.
var costly = []ordealCase{
	{"60,000 members", "", func(o *ordeal) {
		o.Super = o.class("Base", "").Name
		for i := range 30_000 {
			o.Field(0, fmt.Sprint("n", i), "BJ"[i%2:][:1])
			o.Method(0, fmt.Sprint("n", i), "()V").Op(Return)
			o.others[0].Method(classfile.Final, fmt.Sprint("m", i), "()V").Op(Return)
		}
		o.run.Op(Iload0, Ireturn)
	}, "99"},
	{"one long name, used everywhere", "", func(o *ordeal) {
		descriptor := "L" + strings.Repeat("x", 65_000) + ";"
		for i := range 30_000 {
			o.Field(0, fmt.Sprint("n", i), descriptor)
		}
		o.run.Op(Iload0, Ireturn)
	}, "the names, counted at each use, take more than the limit"},
	{"one long name, in every instruction", "", func(o *ordeal) {
		call := o.Member(classfile.TagMethodref, "T", "m", "(L"+strings.Repeat("x", 65_000)+";)V")
		for i := range 100 {
			m := o.Method(classfile.Static, fmt.Sprint("n", i), "()V")
			for range 16_000 {
				m.Op(AconstNull).Constant(Invokestatic, call)
			}
			m.Op(Return)
		}
		o.run.Op(Iload0, Ireturn)
	}, "too complex to verify"},
	{"many methods with vast frames", "", func(o *ordeal) {
		for i := range 20 {
			m := o.Method(classfile.Static, fmt.Sprint("n", i), "()V")
			m.MaxLocals = 65535
			for range 1000 {
				m.Raw(byte(Goto), 0, 3)
			}
			m.Op(Return)
		}
		o.run.Op(Iload0, Ireturn)
	}, "too complex to verify"},
	{"many methods with many handlers", "", func(o *ordeal) {
		for i := range 8 {
			m := o.Method(classfile.Static, fmt.Sprint("n", i), "()V").Label("start")
			for range 20_000 {
				m.Raw(byte(Goto), 0, 3)
			}
			m.Op(Return).Label("catch").Op(Athrow)
			for range 13_000 {
				m.Catch("start", "catch", "catch", "")
			}
		}
		o.run.Op(Iload0, Ireturn)
	}, "too complex to verify"},
	{"many methods with subroutines that double", "", func(o *ordeal) {
		for i := range 500 {
			m := o.Method(classfile.Static, fmt.Sprint("n", i), "()V").Jump(Jsr, "0").Op(Return)
			m.MaxLocals = 14
			for level := range 13 {
				next := fmt.Sprint(level + 1)
				m.Label(fmt.Sprint(level)).Local(Astore, level).Jump(Jsr, next).Jump(Jsr, next).Local(Ret, level)
			}
			m.Label("13").Local(Astore, 13).Local(Ret, 13)
		}
		o.run.Op(Iload0, Ireturn)
	}, "too complex to verify"},
}

func TestLongCostlyClassesAreRunOrRefused(t *testing.T) { undergo(t, costly) }
