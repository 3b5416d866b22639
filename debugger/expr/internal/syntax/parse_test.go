package syntax

import (
	"errors"
	"strings"
	"testing"
)

func FuzzParse(f *testing.F) {
	for _, seed := range []string{
		`a.b[c + 1].d(e, "f\n") instanceof G[] ? (int) -1.5e3f : ~0x7fL >>> 2`, `int[]#3[0]`, `(Map<K, List<V>>) m`,
		`new A('\u0041')`, `x >>>= 2`, `-2147483648`, `"\`, "\xff", `a.`, `(a<b`, `#`, `0x.p-`,
		`f(x -> { for (var y : x) try { return y; } finally { } }, int[]::new)`, `switch (o) { case A(int b) when b > 0 -> b++; default: yield 1; }`,
		"var s = \"\"\"\n a\\\n\"\"\"; new int[][] {{1,}}",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, parse := range []func(string) (*Node, error){Parse, ParseAssignment} {
			x, err := parse(text)
			var mistake *Error
			if err == nil && x.depth > MaxDepth {
				t.Fatalf("depth %d", x.depth)
			} else if err != nil && len(text) <= MaxLength && (!errors.As(err, &mistake) || !strings.HasSuffix(err.Error(), "^")) {
				t.Fatalf("no caret in %v", err)
			}
		}
	})
}

func TestLimits(t *testing.T) {
	for _, shape := range [][2]string{{"(", ")"}, {"!", ""}, {"(int)", ""}, {"1+", ""}, {"f(", ")"}, {"", ".a"}, {"a?b:", ""}, {"a[", "]"}, {"a->", ""}, {"{", "}"}} {
		nest := func(n int) string { return strings.Repeat(shape[0], n) + "x" + strings.Repeat(shape[1], n) }
		if _, err := Parse(nest(MaxDepth)); err != nil {
			t.Errorf("%s at the limit: %v", nest(1), err)
		}
		if _, err := Parse(nest(MaxDepth + 1)); err == nil || !strings.Contains(err.Error(), "limit of 200 levels") {
			t.Errorf("%s past the limit: %v", nest(1), err)
		}
	}
	if _, err := Parse(strings.Repeat("x", MaxLength+1)); err == nil || !strings.Contains(err.Error(), "longer than the limit") {
		t.Errorf("a long expression: %v", err)
	}
}

func TestBadLiterals(t *testing.T) {
	for _, text := range []string{"2147483648", "1 - 2147483648", "9223372036854775808L", "0x1ffffffff", "09", "1_", "1e999", "1x", "'ab'", "''", `"\q"`, `"open`} {
		if _, err := Parse(text); err == nil {
			t.Errorf("%s was accepted", text)
		}
	}
}
