package natives

// The JDK's shared libraries are never opened: the native methods of some are in this table, and
// the others are refused. Users' libraries are left to package jni.

import (
	"path/filepath"
	"strings"

	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/heap"
)

func registerLibraries(table vm.Natives) {
	// Package jni binds native methods by itself, so only SymbolLookup asks for a symbol.
	findEntry := refuse("the foreign function API")
	table.Define("jdk/internal/loader/NativeLibraries", vm.Natives{
		// This is given only a file's name, which a user's library may share with one of the JDK's.
		"findBuiltinLib": func(c *vm.Call) error { return c.ReturnRef(heap.Null) },
		"load":           loadLibrary,
		"unload":         vm.NoWork,
		"findEntry0":     findEntry,
	})
	table["jdk/internal/loader/NativeLibrary.findEntry0"] = findEntry
	table.Define("jdk/internal/loader/RawNativeLibraries", vm.Natives{
		"load0":   refuse("the foreign function API"),
		"unload0": refuse("the foreign function API"),
	})
}

// isJDKLibrary reports whether a canonical path is that of one of the JDK's own libraries.
func isJDKLibrary(c *vm.Call, path string) bool {
	own, err := c.Host().RealPath(filepath.Join(c.Program.JDK.Home, "lib", filepath.Base(path)))
	return err == nil && own == path
}

func loadLibrary(c *vm.Call) error {
	const unsatisfied = "java/lang/UnsatisfiedLinkError"
	path := c.GoString(c.Ref(1))
	if !isJDKLibrary(c, path) {
		c.Unrepeatable("the program has loaded the C library " + path)
		if c.LoadLibrary == nil || c.Journal().Recorded() || c.Journal().Detouring() {
			return c.Throwf(unsatisfied, "this machine cannot load the JNI library %s", path)
		}
		return c.LoadLibrary(c)
	}
	feature := "this library of the JDK"
	switch strings.TrimSuffix(strings.TrimPrefix(filepath.Base(path), "lib"), ".so") {
	case "java", "net", "extnet", "nio", "zip", "jimage", "management", "management_ext", "prefs", "rmi", "jaas":
		return c.ReturnBool(true)
	case "awt", "awt_headless", "awt_xawt", "jawt", "fontmanager", "javajpeg", "lcms", "mlib_image", "splashscreen":
		feature = "AWT"
	case "jsound":
		feature = "Java Sound"
	case "instrument", "attach", "management_agent":
		feature = "Java agents"
	}
	return c.Throwf(unsatisfied, "vmdbg does not support %s (%s)", feature, path)
}
