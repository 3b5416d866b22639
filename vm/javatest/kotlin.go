package javatest

import (
	"os"
	"path/filepath"
	"slices"
)

// KotlinJar is the path of a jar that comes with the Kotlin compiler, such as kotlin-stdlib.
func KotlinJar(t T, name string) string {
	t.Helper()
	longOnly(t, "Kotlin")
	path := filepath.Join(cacheRoot(t), "kotlin", "libexec", "kotlin", "lib", name+".jar")
	if _, err := os.Stat(path); err != nil {
		t.Fatalf("Kotlin is not installed: run .ci/setup kotlin")
	}
	return path
}

// CompileKotlin compiles Kotlin files together, and returns a class path that has their classes and
// the libraries that they need, those of coroutines included.
func CompileKotlin(t T, sources ...string) (classPath string) {
	t.Helper()
	libraries := KotlinJar(t, "kotlin-stdlib") + ":" + KotlinJar(t, "kotlinx-coroutines-core-jvm")
	key := []string{"kotlinc", contents(t, KotlinJar(t, "kotlin-stdlib"))}
	for _, source := range sources {
		key = append(key, filepath.Base(source), contents(t, source))
	}
	classes := cached(t, key, func(dir string) {
		t.Helper()
		args := []string{
			"-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-jar", KotlinJar(t, "kotlin-compiler"),
			"-no-stdlib", "-no-reflect", "-cp", libraries, "-d", dir,
		}
		r := Run(t, JDK(t, DefaultRelease).Tool("java"), slices.Concat(args, sources)...)
		if r.ExitCode != 0 {
			t.Fatalf("the Kotlin compiler failed:\n%s%s", r.Stdout, r.Stderr)
		}
	})
	touchClasses(t, classes)
	return classes + ":" + libraries
}
