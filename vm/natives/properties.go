package natives

import (
	"cmp"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"

	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/host"
	"example.com/vmdbg/vm/internal/platformtext"
)

func registerProperties(table vm.Natives) {
	table.Define("jdk/internal/util/SystemProps$Raw", vm.Natives{
		"vmProperties":       vmProperties,
		"platformProperties": platformProperties,
	})
}

// vmProperties lists keys and values in turn. A later key overrides an earlier one.
func vmProperties(c *vm.Call) error {
	jdk := c.Program.JDK
	pairs := []string{
		"java.home", jdk.Home,
		"java.class.path", c.Program.ClassPath,
		"java.library.path", libraryPath(c.Host()),
		"sun.boot.library.path", filepath.Join(jdk.Home, "lib"),
		"java.vm.name", "vmdbg",
		"java.vm.vendor", "vmdbg",
		"java.vm.version", jdk.Version,
		"java.vm.info", "mixed mode", // in every mode: the program cannot tell its tier
		"java.vm.specification.name", "Java Virtual Machine Specification",
		"java.vm.specification.vendor", "Oracle Corporation",
		"java.vm.specification.version", strconv.Itoa(jdk.Release),
		"jdk.debug", "release",
	}
	if c.Rules().WholeManagement {
		pairs = append(pairs, "sun.management.compiler", "vmdbg Tiered Compilers")
	}
	for _, property := range c.Program.Properties {
		pairs = append(pairs, property.Key, property.Value)
	}
	for i, text := range pairs {
		pairs[i] = vm.StateOf[platformtext.Encoding](c).Decode(text)
	}
	return c.ReturnRef(stringArray(c, pairs))
}

// libraryPath joins the folders that Debian's builds of the JDK search with those of other builds.
func libraryPath(h *host.Host) string {
	triple := map[string]string{"amd64": "x86_64-linux-gnu", "arm64": "aarch64-linux-gnu"}[runtime.GOARCH]
	folders := []string{
		"/usr/java/packages/lib", "/usr/lib/" + triple + "/jni", "/lib/" + triple, "/usr/lib/" + triple,
		"/usr/lib/jni", "/usr/lib64", "/lib64", "/lib", "/usr/lib",
	}
	own, _ := h.LookupEnv("LD_LIBRARY_PATH")
	if own != "" {
		folders = append([]string{own}, folders...)
	}
	return strings.Join(folders, ":")
}

// platformProperties fills an array whose indexes are the class's own constants, such as _os_name_NDX.
func platformProperties(c *vm.Call) error {
	values, err := describePlatform(c.Host())
	if err != nil {
		return c.Throwf("java/lang/Error", "Could not determine the working directory: %v", err)
	}
	encoding := vm.StateOf[platformtext.Encoding](c)
	if c.Rules().LocaleFileNames {
		*encoding = platformtext.Named(values["sun_jnu_encoding"])
	}
	file := c.Callee.File
	constant := func(f *vm.Field) int { return int(file.Pool.Bits(f.ConstantValue)) }
	array := c.NewArrayOf("java/lang/String", constant(c.Callee.Class.FindField("FIXED_LENGTH", "I")))
	for i := range c.Callee.Class.Fields {
		f := c.Callee.Class.Fields[i]
		value := values[strings.TrimSuffix(f.Name[1:], "_NDX")]
		if value != "" {
			c.SetElement(array, constant(f), c.NewString(encoding.Decode(value)))
		}
	}
	return c.ReturnRef(array)
}

// describePlatform gives the values for every release's indexes.
func describePlatform(h *host.Host) (map[string]string, error) {
	dir, err := h.WorkingDirectory()
	if err != nil {
		return nil, err
	}
	system, encoding := h.System(), parseLocale(h.Locale("LC_CTYPE")).encoding
	user, _ := h.CurrentUser()
	home, _ := h.LookupEnv("HOME")
	values := map[string]string{
		"file_separator": "/", "path_separator": ":", "line_separator": "\n", "java_io_tmpdir": "/tmp",
		"os_name": system.Name, "os_version": system.Release,
		"os_arch":             strings.Replace(runtime.GOARCH, "arm64", "aarch64", 1),
		"sun_arch_data_model": "64", "sun_cpu_endian": "little", "sun_io_unicode_encoding": "UnicodeLittle",
		"file_encoding": encoding, "native_encoding": encoding, "sun_jnu_encoding": encoding,
		"user_dir": dir, "user_name": cmp.Or(user.Name, "?"), "user_home": cmp.Or(user.Home, home, "?"),
	}
	for use, locale := range map[string]locale{"display_": parseLocale(h.Locale("LC_MESSAGES")), "format_": parseLocale(h.Locale("LC_CTYPE"))} {
		values[use+"language"], values[use+"country"], values[use+"script"] = locale.language, locale.country, locale.script
	}
	for fd, stream := range []string{"stdin", "stdout", "stderr"} {
		if h.IsTerminal(host.FD(fd)) {
			values[stream+"_encoding"], values["sun_"+stream+"_encoding"] = encoding, encoding
		}
	}
	return values, nil
}

type locale struct{ language, country, script, encoding string }

// parseLocale reads language_COUNTRY.encoding@variant.
func parseLocale(text string) locale {
	if text == "C" || text == "POSIX" {
		return locale{language: "en", country: "US", encoding: "ANSI_X3.4-1968"}
	}
	text, variant, _ := strings.Cut(text, "@")
	text, encoding, _ := strings.Cut(text, ".")
	l := locale{script: map[string]string{"cyrillic": "Cyrl", "devanagari": "Deva", "latin": "Latn"}[variant]}
	l.language, l.country, _ = strings.Cut(text, "_")
	l.encoding = cmp.Or(encoding, "ISO-8859-1")
	if text == "C" {
		l.language = "en"
	}
	if strings.EqualFold(strings.ReplaceAll(encoding, "-", ""), "utf8") {
		l.encoding = "UTF-8"
	}
	return l
}
