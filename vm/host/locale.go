package host

// Which locales are installed, and what TZ means, is the C library's to say, as it is under java.

import (
	"cmp"
	"strings"
	"time"

	"github.com/ebitengine/purego"
)

// localeCategories are in the order of their numbers in <locale.h>, which LC_ALL interrupts.
var localeCategories = [...]string{
	"LC_CTYPE", "LC_NUMERIC", "LC_TIME", "LC_COLLATE", "LC_MONETARY", "LC_MESSAGES", "",
	"LC_PAPER", "LC_NAME", "LC_ADDRESS", "LC_TELEPHONE", "LC_MEASUREMENT", "LC_IDENTIFICATION",
}

// Locale follows setlocale(3): if the locale of any one category is not installed, all stay "C".
func (h *direct) Locale(category string) string {
	categoriesOf := map[string]int32{}
	for number, each := range localeCategories {
		if each != "" {
			categoriesOf[h.localeName(each)] |= 1 << number
		}
	}
	for name, categories := range categoriesOf {
		if encodingOf(name, categories) == "" {
			return "C"
		}
	}
	name := h.localeName(category)
	if category != "LC_CTYPE" || name == "C" || name == "POSIX" {
		return name
	}
	base, variant, hasVariant := strings.Cut(name, "@")
	base, _, _ = strings.Cut(base, ".")
	full := base + "." + encodingOf(name, categoriesOf[name])
	if hasVariant {
		full += "@" + variant
	}
	return full
}

func (h *direct) localeName(category string) string {
	all, _ := h.LookupEnv("LC_ALL")
	own, _ := h.LookupEnv(category)
	fallback, _ := h.LookupEnv("LANG")
	return cmp.Or(all, own, fallback, "C")
}

// encodingOf names a locale's encoding, or returns "" unless the given categories of it are installed.
func encodingOf(name string, categories int32) string {
	const codeset = 14
	newLocale := inLibc[func(categories int32, name string, base uintptr) uintptr]("newlocale")
	describe := inLibc[func(item int32, locale uintptr) string]("nl_langinfo_l")
	free := inLibc[func(locale uintptr)]("freelocale")
	locale := newLocale(categories, name, 0)
	if locale == 0 {
		return ""
	}
	defer free(locale)
	return describe(codeset, locale)
}

// ZoneOffset understands a TZ such as JST-9, which package time takes for UTC.
func (*direct) ZoneOffset() int {
	type brokenDownTime struct {
		_      [9]int32
		offset int64
		_      uintptr
	}
	localTime := inLibc[func(seconds *int64, result *brokenDownTime) uintptr]("localtime_r")
	var local brokenDownTime
	localTime(new(time.Now().Unix()), &local)
	return int(local.offset)
}

func inLibc[F any](name string) (function F) {
	purego.RegisterLibFunc(&function, purego.RTLD_DEFAULT, name)
	return function
}
