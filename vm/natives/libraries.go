package natives

// The JDK's core libraries are never opened, since their native methods are in this table. Those that
// need HotSpot itself or a screen are refused. Its others are left to package jni, as users' are.

import (
	"path/filepath"
	"strings"

	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/heap"
)

func registerLibraries(table vm.Natives) {
	// Package jni has these, unless the rules or the processor lack foreign functions.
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

// IsJDKLibrary reports whether a canonical path is that of one of the JDK's own libraries.
func IsJDKLibrary(c *vm.Call, path string) bool {
	own, err := c.Host().RealPath(filepath.Join(c.Program.JDK.Home, "lib", filepath.Base(path)))
	return err == nil && own == path
}

// IsInJDK reports whether a path, canonical or not, is in the JDK's folder of libraries.
func IsInJDK(c *vm.Call, path string) bool {
	canonical, err := c.Host().RealPath(path)
	return err == nil && IsJDKLibrary(c, canonical)
}

const unsatisfiedLink = "java/lang/UnsatisfiedLinkError"

func loadLibrary(c *vm.Call) error {
	path := c.GoString(c.Ref(1))
	if IsJDKLibrary(c, path) {
		name := strings.TrimSuffix(strings.TrimPrefix(filepath.Base(path), "lib"), ".so")
		switch name {
		case "java", "net", "extnet", "nio", "zip", "jimage", "management", "management_ext", "prefs", "rmi", "jaas":
			return c.ReturnBool(true)
		}
		if c.Rules().JavaAgents && (name == "instrument" || name == "attach") {
			return c.ReturnBool(true)
		}
		feature := refusedLibrary(name, c.Rules())
		if feature != "" {
			return c.Throwf(unsatisfiedLink, "vmdbg does not support %s (%s)", feature, path)
		}
	}
	c.Unrepeatable("the program has loaded the C library " + path)
	if c.Foreign().LoadLibrary == nil || !c.IsLive() {
		return c.Throwf(unsatisfiedLink, "this machine cannot load the JNI library %s", path)
	}
	return c.Foreign().LoadLibrary(c)
}

// refusedLibrary names the feature that one of the JDK's libraries is for, unless it may be loaded.
func refusedLibrary(name string, rules *vm.Rules) string {
	if !rules.JDKLibraries {
		switch name {
		case "awt", "awt_headless", "awt_xawt", "jawt", "fontmanager", "javajpeg", "lcms", "mlib_image", "splashscreen":
			return "AWT"
		case "jsound":
			return "Java Sound"
		case "instrument", "attach", "management_agent":
			return "Java agents"
		}
		return "this library of the JDK"
	}
	switch name {
	case "awt_xawt", "awt_wlawt", "jawt", "splashscreen", "atk-wrapper":
		return "windows on a screen; with -Djava.awt.headless=true a program can still draw into images"
	case "jdwp", "dt_socket":
		return "JVMTI agents"
	case "saproc":
		return "HotSpot's serviceability agent"
	}
	return ""
}
