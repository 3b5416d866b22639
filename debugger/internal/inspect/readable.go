package inspect

// The table of objects that read like their toString. Each row works out from the fields what that
// method would return, so looking runs none of the program's code.

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// A speller is a row of the table. It returns "" for an object that it cannot read.
type speller = func(object) string

func readableTable() map[string]speller {
	table := map[string]speller{}
	addRows(table, "java/time/", timeSpellers())
	addRows(table, "java/util/concurrent/", concurrentSpellers())
	addRows(table, "", map[string]speller{
		"java/lang/Enum":          stringIn("name"),
		"java/lang/Throwable":     throwable,
		"java/io/File":            stringIn("path"),
		"java/net/URI":            uri,
		"java/net/URL":            url,
		"java/net/InetAddress":    inetAddress,
		"java/nio/Buffer":         buffer,
		"java/nio/HeapCharBuffer": charBuffer,
		"java/util/Currency":      stringIn("currencyCode"),
		"java/util/Locale":        locale,
		"java/util/UUID":          uuid,
		"java/util/regex/Pattern": stringIn("pattern"),
		"java/util/Date":          dateAs("Mon Jan 02 15:04:05 MST 2006"),
		"java/sql/Date":           dateAs("2006-01-02"),
		"java/sql/Time":           dateAs("15:04:05"),
		"java/sql/Timestamp":      timestamp,
		"sun/nio/fs/UnixPath":     bytesIn("path"),
		"jdk/nio/zipfs/ZipPath":   bytesIn("path"),

		"java/lang/Class":             func(o object) string { return UTF8(o.in.machine.ClassOfMirror(o.ref).SourceName()) },
		"java/lang/StackTraceElement": stackTraceElement,
		"java/nio/charset/Charset":    stringIn("name"),
		"java/net/InetSocketAddress":  socketAddress,

		"java/math/BigInteger java/math/BigDecimal": bigNumber,

		"java/util/Optional java/util/OptionalInt java/util/OptionalLong java/util/OptionalDouble": optional,

		"java/util/HashMap$Node java/util/TreeMap$Entry java/util/KeyValueHolder":      template("%s=%s", "key", "value"),
		"java/util/AbstractMap$SimpleEntry java/util/AbstractMap$SimpleImmutableEntry": template("%s=%s", "key", "value"),

		"kotlin/Unit":       template("kotlin.Unit"),
		"kotlin/Pair":       template("(%s, %s)", "first", "second"),
		"kotlin/Triple":     template("(%s, %s, %s)", "first", "second", "third"),
		"kotlin/text/Regex": template("%s", "nativePattern"),
		"kotlin/ranges/IntRange kotlin/ranges/LongRange kotlin/ranges/CharRange": template("%s..%s", "first", "last"),

		"kotlin/jvm/internal/Ref$IntRef kotlin/jvm/internal/Ref$LongRef kotlin/jvm/internal/Ref$DoubleRef": template("%s", "element"),
		"kotlin/jvm/internal/Ref$BooleanRef kotlin/jvm/internal/Ref$ObjectRef":                             template("%s", "element"),

		"scala/None$":  template("None"),
		"scala/Some":   template("Some(%s)", "value x"),
		"scala/Tuple2": template("(%s,%s)", "_1", "_2"),
		"scala/Tuple3": template("(%s,%s,%s)", "_1", "_2", "_3"),

		"clojure/lang/Keyword": template(":%s", "sym"),
		"clojure/lang/Symbol":  clojureSymbol,

		"com/google/common/base/Absent":   template("Optional.absent()"),
		"com/google/common/base/Present":  template("Optional.of(%s)", "reference"),
		"com/google/common/collect/Count": template("%s", "value"),
	})
	return table
}

func concurrentSpellers() map[string]speller {
	return map[string]speller{
		"atomic/AtomicInteger atomic/AtomicLong atomic/AtomicReference": template("%s", "value"),

		"atomic/AtomicBoolean":                             func(o object) string { return strconv.FormatBool(o.number("value") != 0) },
		"atomic/AtomicIntegerArray atomic/AtomicLongArray": template("%s", "array"),
		"atomic/LongAdder":                                 longAdder,
		"atomic/DoubleAdder":                               doubleAdder,
		"CompletableFuture":                                completableFuture,
		"FutureTask":                                       futureTask,
	}
}

// readable is the text of an object that has a row, or "".
func (o object) readable() string {
	// A holder's text contains up to eight others, so few levels of them are opened.
	const cost = mostWrappers / 4
	spell, found := rowFor(o.in.readables(), o.class())
	if !found || o.wrappers > mostWrappers {
		return ""
	}
	o.wrappers += cost
	return spell(o)
}

// text is as near to String.valueOf as the tables come.
func (o object) text() string {
	if o.isNull() {
		return "null"
	}
	if descriptor, value := o.in.machine.Unbox(o.ref); descriptor != 0 {
		return Primitive(descriptor, value)
	}
	if o.in.IsString(o.ref) {
		text, _ := o.in.chars(o.ref, math.MaxInt, mostReadableChars+1)
		return text
	}
	if text := o.readable(); text != "" {
		return text
	}
	if o.wrappers < mostWrappers {
		o.wrappers += mostWrappers / 2
		if text := o.compositeText(); text != "" {
			return text
		}
	}
	return o.in.shortType(o.ref)
}

// compositeText spells a collection, an array or a record as Java does, and any other object by its fields.
func (o object) compositeText() string {
	c := o.class()
	var parts []string
	for child := range o.in.Children(o.ref, 0) {
		if len(parts) == glimpsedChildren {
			parts = append(parts, "…")
			break
		}
		text := o.textOf(child.Variable)
		if child.Key != nil {
			text = o.textOf(*child.Key) + "=" + text
		} else if !strings.HasPrefix(child.Name, "[") {
			text = child.Name + "=" + text
		}
		parts = append(parts, text)
	}
	list := strings.Join(parts, ", ")
	contents, isCollection := o.in.contentsOf(o.ref)
	name := o.in.shortType(o.ref)
	switch {
	case contents.keyed:
		return "{" + list + "}"
	case isCollection || c.IsArray():
		return "[" + list + "]"
	case c.File.IsRecord:
		return name[strings.LastIndexByte(name, '$')+1:] + "[" + list + "]"
	case parts == nil:
		return name
	}
	return name + "{" + list + "}"
}

func (o object) textOf(v Variable) string {
	if len(v.Descriptor) == 1 {
		return Primitive(v.Descriptor[0], v.Slot)
	}
	return o.other(v.Object()).text()
}

func (o object) fieldText(names string) string {
	f := o.field(names)
	if f == nil {
		return "?"
	}
	return o.textOf(Variable{Descriptor: f.Descriptor, Slot: f.Get(o.ref)})
}

// template is the row of a class whose text is a format with one %s for each of some fields.
func template(format string, fields ...string) speller {
	return func(o object) string {
		texts := make([]any, len(fields))
		for i, field := range fields {
			texts[i] = o.fieldText(field)
		}
		return fmt.Sprintf(format, texts...)
	}
}

func stringIn(field string) speller { return func(o object) string { return o.string(field) } }

func bytesIn(field string) speller {
	return func(o object) string {
		bytes := o.child(field)
		if !bytes.is("[B") {
			return ""
		}
		return strings.ToValidUTF8(string(o.in.machine.Bytes(bytes.ref)), "\ufffd")
	}
}
