package platformtext

import "testing"

func TestNamesAreSpeltInTheLocalesEncoding(t *testing.T) {
	chars := []uint16{'a', 'é', '€', 'я', 0xd800}
	for name, want := range map[string]struct{ encoded, decoded string }{
		"UTF-8":          {"aé€я?", "aé€я?"},
		"ANSI_X3.4-1968": {"a????", "a????"},
		"ISO-8859-1":     {"a\xe9???", "aé???"},
		"ISO-8859-15":    {"a\xe9\xa4??", "aé€??"},
		"CP1251":         {"a?\x88\xff?", "a?€я?"},
		"KOI8-R":         {"a??\xd1?", "a??я?"},
	} {
		encoding := Named(name)
		encoded := encoding.Encode(chars)
		decoded := encoding.Decode(encoded)
		if encoded != want.encoded || decoded != want.decoded {
			t.Errorf("%s gives %q, and from that %q", name, encoded, decoded)
		}
	}
}
