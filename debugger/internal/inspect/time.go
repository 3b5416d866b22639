package inspect

// The rows for java.time and java.util.Date.

import (
	"cmp"
	"fmt"
	"strings"
	"time"
)

func timeSpellers() map[string]speller {
	return map[string]speller{
		"LocalDate":             localDate,
		"LocalTime":             localTime,
		"LocalDateTime":         localDateTime,
		"Instant":               instant,
		"Duration":              duration,
		"Period":                period,
		"ZonedDateTime":         zonedDateTime,
		"ZoneOffset ZoneRegion": stringIn("id"),
		"Year":                  template("%s", "year"),

		"OffsetDateTime": func(o object) string { return localDateTime(o.child("dateTime")) + o.child("offset").string("id") },
		"OffsetTime":     func(o object) string { return localTime(o.child("time")) + o.child("offset").string("id") },
		"YearMonth":      func(o object) string { return fmt.Sprintf("%.4d-%02d", o.number("year"), o.number("month")) },
		"MonthDay":       func(o object) string { return fmt.Sprintf("--%02d-%02d", o.number("month"), o.number("day")) },
	}
}

func isoDate(year, month, day int) string {
	if year > 9999 {
		return fmt.Sprintf("+%d-%02d-%02d", year, month, day)
	}
	return fmt.Sprintf("%.4d-%02d-%02d", year, month, day)
}

// fraction spells nanoseconds with three, six or nine digits, or with none if there are none.
func fraction(nanos int) string {
	digits := fmt.Sprintf("%09d", nanos)
	for strings.HasSuffix(digits, "000") {
		digits = strings.TrimSuffix(digits, "000")
	}
	return around(".", digits, "")
}

func localDate(o object) string { return isoDate(o.number("year"), o.number("month"), o.number("day")) }

func localTime(o object) string {
	text := fmt.Sprintf("%02d:%02d", o.number("hour"), o.number("minute"))
	if o.number("second") == 0 && o.number("nano") == 0 {
		return text
	}
	return fmt.Sprintf("%s:%02d%s", text, o.number("second"), fraction(o.number("nano")))
}

func localDateTime(o object) string {
	return localDate(o.child("date")) + "T" + localTime(o.child("time"))
}

func zonedDateTime(o object) string {
	offset, zone := o.child("offset"), o.child("zone")
	text := localDateTime(o.child("dateTime")) + offset.string("id")
	if zone == offset {
		return text
	}
	return text + "[" + zone.string("id") + "]"
}

func instant(o object) string {
	t := time.Unix(o.long("seconds"), 0).UTC()
	return isoDate(t.Year(), int(t.Month()), t.Day()) + t.Format("T15:04:05") + fraction(o.number("nanos")) + "Z"
}

// unit spells an amount of an ISO 8601 duration, unless it is zero.
func unit(amount int64, letter string) string {
	if amount == 0 {
		return ""
	}
	return fmt.Sprint(amount, letter)
}

func duration(o object) string {
	seconds, nanos := o.long("seconds"), o.long("nanos")
	sign := ""
	if seconds < 0 { // the nanoseconds count forwards, but the text counts away from zero
		sign = "-"
		if nanos > 0 {
			seconds++
			nanos = int64(time.Second) - nanos
		}
	}
	text := unit(seconds/3600, "H") + unit(seconds%3600/60, "M")
	rest := max(seconds%60, -(seconds % 60))
	if rest != 0 || nanos != 0 || text == "" {
		decimals := strings.TrimRight(fmt.Sprintf("%09d", nanos), "0")
		text += fmt.Sprint(sign, rest, around(".", decimals, ""), "S")
	}
	return "PT" + text
}

func period(o object) string {
	return "P" + cmp.Or(unit(o.long("years"), "Y")+unit(o.long("months"), "M")+unit(o.long("days"), "D"), "0D")
}

// defaultZone is the program's time zone, or the one that it will find when it first asks.
func (o object) defaultZone() *time.Location {
	zone := o.static("java/util/TimeZone", "defaultTimeZone")
	id := cmp.Or(zone.string("ID"), o.systemProperty("user.timezone"))
	if id == "" {
		return time.Local
	}
	if location, err := time.LoadLocation(id); err == nil {
		return location
	}
	return time.FixedZone(id, zone.number("rawOffset")/1000)
}

func (o object) systemProperty(name string) string {
	properties, _ := o.in.contentsOf(o.static("java/lang/System", "props").ref)
	for entry := range properties.all {
		if o.textOf(*entry.Key) == name {
			return o.textOf(entry.Variable)
		}
	}
	return ""
}

// localMoment reads a Date. It fails for one of the Julian calendar, which Go does not have.
func localMoment(o object) (t time.Time, ok bool) {
	const firstGregorianYear = 1583
	t = time.UnixMilli(o.long("fastTime")).In(o.defaultZone())
	c := o.child("cdate")
	if !c.isNull() && c.number("normalized") == 0 { // a setter has been called
		t = time.Date(c.number("year"), time.Month(c.number("month")), c.number("dayOfMonth"),
			c.number("hours"), c.number("minutes"), c.number("seconds"), 0, t.Location())
	}
	return t, t.Year() >= firstGregorianYear
}

// dateAs is the row of a kind of Date, with a layout for Time.Format.
func dateAs(layout string) speller {
	return func(o object) string {
		if t, ok := localMoment(o); ok {
			return t.Format(layout)
		}
		return ""
	}
}

func timestamp(o object) string {
	decimals := strings.TrimRight(fmt.Sprintf("%09d", o.number("nanos")), "0")
	return around("", dateAs("2006-01-02 15:04:05")(o), "."+cmp.Or(decimals, "0"))
}
