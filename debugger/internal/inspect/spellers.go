package inspect

// The rows of the table of readable objects that need more than a template.

import (
	"cmp"
	"fmt"
	"math/big"
	"net/netip"
	"strconv"
	"strings"
	"unicode/utf16"

	"example.com/vmdbg/vm/interp"
)

// around puts text between two others, unless it is empty.
func around(before, text, after string) string {
	if text == "" {
		return ""
	}
	return before + text + after
}

func optional(o object) string {
	name := o.in.shortType(o.ref)
	if o.number("isPresent") == 0 && o.child("value").isNull() {
		return name + ".empty"
	}
	return name + "[" + o.fieldText("value") + "]"
}

func uuid(o object) string {
	digits := fmt.Sprintf("%016x%016x", uint64(o.long("mostSigBits")), uint64(o.long("leastSigBits")))
	return strings.Join([]string{digits[:8], digits[8:12], digits[12:16], digits[16:20], digits[20:]}, "-")
}

func locale(o object) string {
	base := o.child("baseLocale")
	region, variant := base.string("region"), base.string("variant")
	return base.string("language") + around("_", region+around("_", variant, ""), "") + around("_#", base.string("script"), "")
}

// uri puts the parts together if the URI was built from them, and nothing has asked for its text yet.
func uri(o object) string {
	if text := o.string("string"); text != "" {
		return text
	}
	rest := o.string("schemeSpecificPart")
	if !o.child("path").isNull() {
		rest = around("//", o.string("authority"), "") + o.string("path") + around("?", o.string("query"), "")
	}
	return around("", o.string("scheme"), ":") + rest + around("#", o.string("fragment"), "")
}

func url(o object) string {
	rest := around("//", o.string("authority"), "") + o.string("path") + around("?", o.string("query"), "")
	return around("", o.string("protocol"), ":") + rest + around("#", o.string("ref"), "")
}

func inetAddress(o object) string { return o.child("holder").string("hostName") + "/" + hostAddress(o) }

func hostAddress(o object) string {
	if !o.has("holder6") {
		n := o.child("holder").number("address")
		return netip.AddrFrom4([4]byte{byte(n >> 24), byte(n >> 16), byte(n >> 8), byte(n)}).String()
	}
	bytes := o.child("holder6").child("ipaddress")
	var groups []string
	for i := 0; i < bytes.length(); i += 2 {
		groups = append(groups, fmt.Sprintf("%x", uint16(bytes.primitive(i))<<8|uint16(uint8(bytes.primitive(i+1)))))
	}
	return strings.Join(groups, ":")
}

func socketAddress(o object) string {
	holder := o.child("holder")
	address := holder.child("addr")
	host := inetAddress(address)
	switch {
	case address.isNull():
		host = holder.string("hostname") + "/<unresolved>"
	case address.has("holder6"):
		host = strings.Replace(host, "/", "/[", 1) + "]"
	}
	return fmt.Sprint(host, ":", holder.number("port"))
}

func buffer(o object) string {
	return fmt.Sprintf("%s[pos=%d lim=%d cap=%d]", o.in.ClassName(o.class()), o.number("position"), o.number("limit"), o.number("capacity"))
}

func charBuffer(o object) string {
	array, offset := o.child("hb"), o.number("offset")
	var chars []uint16
	for i := o.number("position"); i < o.number("limit") && len(chars) <= mostReadableChars; i++ {
		chars = append(chars, uint16(array.primitive(offset+i)))
	}
	return string(utf16.Decode(chars))
}

func stackTraceElement(o object) string {
	place := cmp.Or(o.string("fileName"), "Unknown Source")
	if line := o.number("lineNumber"); line >= 0 {
		place += fmt.Sprint(":", line)
	}
	return o.string("declaringClass") + "." + o.string("methodName") + "(" + place + ")"
}

// causes yields an exception and then its causes.
func (o object) causes() objects {
	const most = 8
	return func(yield func(object) bool) {
		seen := map[object]bool{}
		for e := o; !e.isNull() && !seen[e] && len(seen) < most && yield(e); {
			seen[e] = true
			if e.has("target undeclaredThrowable") { // reflection's wrappers keep their cause apart
				e = e.child("target undeclaredThrowable")
			} else {
				e = e.child("cause")
			}
		}
	}
}

func throwable(o object) string {
	var parts []string
	for e := range o.causes() {
		text := e.in.ClassName(e.class()) + around(": ", e.string("detailMessage"), "")
		// An exception that only wraps another has that one's text as its message.
		last := len(parts) - 1
		if last < 0 || !strings.HasSuffix(parts[last], ": "+text) {
			parts = append(parts, text)
		}
	}
	return strings.Join(parts, ", caused by ")
}

// The futures read as the part of their toString that stands in brackets, with the result.
const (
	notCompleted           = "Not completed"
	completedNormally      = "Completed normally: "
	completedExceptionally = "Completed exceptionally: "
)

func completableFuture(o object) string {
	result := o.child("result")
	switch {
	case result.isNull() && o.child("stack").isNull():
		return notCompleted
	case result.isNull():
		return fmt.Sprintf("%s, %d dependents", notCompleted, count(o.child("stack").chain("next")))
	case !result.is("CompletableFuture$AltResult"):
		return completedNormally + result.text()
	case result.child("ex").isNull():
		return completedNormally + "null"
	}
	return completedExceptionally + result.child("ex").text()
}

func futureTask(o object) string {
	const normal, exceptional = 2, 3
	state := o.number("state")
	switch {
	case state == normal:
		return completedNormally + o.child("outcome").text()
	case state == exceptional:
		return completedExceptionally + o.child("outcome").text()
	case state > exceptional:
		return "Cancelled"
	}
	return notCompleted
}

func longAdder(o object) string {
	sum := o.long("base")
	for cell := range o.each(o.array("cells")) {
		sum += cell.long("value")
	}
	return strconv.FormatInt(sum, 10)
}

func doubleAdder(o object) string {
	sum := interp.Slot(o.long("base")).Double()
	for cell := range o.each(o.array("cells")) {
		sum += interp.Slot(cell.long("value")).Double()
	}
	return floating(sum, 64)
}

func clojureSymbol(o object) string { return around("", o.string("ns"), "/") + o.string("name") }

// bigNumber spells a BigInteger or a BigDecimal, unless it is too long for a summary.
func bigNumber(o object) string {
	const mostWords = 32
	n := big.NewInt(o.long("intCompact"))
	scale := o.number("scale")
	inflated := o.child("intVal")
	if !inflated.isNull() {
		o = inflated
	}
	magnitude := o.child("mag")
	if !magnitude.isNull() {
		if magnitude.length() > mostWords {
			return ""
		}
		n.SetInt64(0)
		for i := range magnitude.length() {
			n.Lsh(n, 32).Add(n, big.NewInt(int64(uint32(magnitude.primitive(i)))))
		}
		n.Mul(n, big.NewInt(o.long("signum")))
	}
	digits, negative := strings.CutPrefix(n.String(), "-")
	if negative {
		return "-" + scaled(digits, scale)
	}
	return scaled(digits, scale)
}

// scaled follows BigDecimal.toString.
func scaled(digits string, scale int) string {
	const leastPlainExponent = -6
	exponent := len(digits) - 1 - scale
	if scale < 0 || exponent < leastPlainExponent {
		return fmt.Sprintf("%s%sE%+d", digits[:1], around(".", digits[1:], ""), exponent)
	}
	digits = strings.Repeat("0", max(-exponent, 0)) + digits
	point := len(digits) - scale
	return digits[:point] + around(".", digits[point:], "")
}
