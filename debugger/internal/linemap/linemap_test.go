package linemap

import (
	"fmt"
	"testing"

	"example.com/vmdbg/vm/classfile"
)

const smap = "SMAP\nA.kt\nKotlin\n*S Other\n*F\n1 Wrong.kt\n*L\n50#1,99:1\n" +
	"*S Kotlin\n*F\n+ 1 A.kt\np/AKt\n+ 2 B.kt\nq/BKt\n*L\n1#1,9:1\n20#2,2:10,3\n7:16\n*E\n"

func TestRawLinesAreMappedByTheDefaultStratum(t *testing.T) {
	m := Of(&classfile.Class{Name: "p/AKt$1", SourceFile: "A.kt", SourceDebugExtension: smap})
	for raw, want := range map[int]string{-1: "A.kt:-1 false", 9: "A.kt:9 false", 12: "B.kt:20 true", 13: "B.kt:21 true", 16: "B.kt:7 true", 17: "A.kt:17 false"} {
		p := m.Line(raw)
		if got := fmt.Sprint(p.Name, ":", p.Line, p.Foreign); got != want {
			t.Errorf("raw line %d is %s, want %s", raw, got, want)
		}
	}
}

func FuzzMap(f *testing.F) {
	f.Add(smap, 12)
	f.Add("SMAP\n\n\nx\ny\n*S y\n*F\n+\n*L\n#,:,0\n1:1,0", 1)
	f.Fuzz(func(t *testing.T, text string, raw int) {
		p := Of(&classfile.Class{Name: "A", SourceFile: "A.kt", SourceDebugExtension: text}).Line(raw)
		if raw < 0 && p.Line != raw {
			t.Errorf("an unknown line has become %d", p.Line)
		}
	})
}
