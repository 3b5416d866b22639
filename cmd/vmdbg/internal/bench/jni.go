package main

import (
	"os"
	"path/filepath"

	"example.com/vmdbg/vm/javatest"
)

// crossings are the kinds of call in bench/jni: one into C, and one into C and back into Java.
var crossings = []string{"call", "callback"}

func (b *bench) crossingArgs(kind string) []string {
	dir := filepath.Join(javatest.Root(b), "bin", "bench")
	if err := os.MkdirAll(dir, 0o755); err != nil {
		b.Fatalf("%v", err)
	}
	library := javatest.Library(b, dir, javatest.Testdata(b, "bench/jni/crossings.c"), "-O2", "-g")
	return []string{"-cp", javatest.Compile(b, javatest.Testdata(b, "bench/jni/Crossings.java")), "Crossings", library, kind}
}

// jni is what it costs to go between Java and C.
func (b *bench) jni() {
	header("200,000 of", "`vmdbg run`", "`java`", "Ratio")
	for _, kind := range crossings {
		if !b.wants(kind) {
			continue
		}
		args := b.crossingArgs(kind)
		total := equals(javatest.Java(b, args...).Stdout)
		best := b.compare(
			b.command("", total, append([]string{b.vmdbg, "run"}, args...)...),
			b.command("", total, append([]string{b.java}, args...)...),
		)
		row(kind, best[0].time(), best[1].time(), ratio(best[0].seconds/best[1].seconds))
	}
}

func (b *bench) jniMatches() (matches []match) {
	for _, kind := range crossings {
		matches = append(matches, b.likeJava(kind, []string{"run"}, b.crossingArgs(kind)...))
	}
	return matches
}
