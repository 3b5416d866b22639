// Bench measures vmdbg beside its peers, in one run on one machine, and prints
// Markdown tables. It is not offered as API.
//
//	./task bench -- [-runs N] [-only NAME] [-against COMMIT] [SECTION...]
package main

import (
	"flag"
	"fmt"
	"os"
	"runtime"
	"slices"

	"example.com/vmdbg/vm/classpath"
	"example.com/vmdbg/vm/javatest"
)

// A section prints one table. To add one, write its function and list it here.
type section struct {
	name, title string
	run         func(*bench)
}

var sections = []section{
	{"warmed", "Kernels, warmed up", (*bench).warmedKernels},
	{"repeated", "Real programs, warmed up", (*bench).warmedWorkloads},
	{"jit", "Kernels, from a cold start", (*bench).compiledKernels},
	{"interpreter", "Kernels, interpreted", (*bench).interpretedKernels},
	{"startup", "Start-up", (*bench).startup},
	{"debugging", "Debugging at speed", (*bench).debugging},
	{"jdwp", "Debugging from an IDE", (*bench).jdwp},
	{"history", "The cost of keeping history", (*bench).history},
	{"backwards", "A step back", (*bench).backwards},
	{"past", "A large heap and a calling condition, going back", (*bench).past},
	{"hangs", "Hangs", (*bench).hangs},
	{"hunt", "Hunting", (*bench).hunt},
	{"reload", "Reloading an edited file", (*bench).reload},
	{"races", "Detecting races", (*bench).races},
	{"profiling", "The cost of profiling", (*bench).profiling},
	{"workloads", "Real programs", (*bench).workloads},
	{"memory", "The memory of large programs", (*bench).memory},
	{"tracing", "Tracing calls", (*bench).tracing},
	{"jni", "Calls between Java and C", (*bench).jni},
	{"scale", "Ten times the load", (*bench).scale},
	{"soak", "A server under load for ten minutes", (*bench).soak},
}

// A bench holds what all sections need. As a javatest.T it ends the process on a failure.
type bench struct {
	runs        int
	only        string
	jdk         *classpath.JDK
	java, vmdbg string
	failed      bool
}

func (*bench) Helper() {}

func (*bench) Fatalf(format string, args ...any) {
	fmt.Fprintf(os.Stderr, "bench: "+format+"\n", args...)
	os.Exit(1)
}

func (b *bench) wants(row string) bool { return b.only == "" || b.only == row }

func main() {
	b := &bench{}
	flag.IntVar(&b.runs, "runs", 3, "how often to run each command")
	flag.StringVar(&b.only, "only", "", "measure only the kernel or workload of this `name`")
	flag.StringVar(&b.vmdbg, "vmdbg", "", "measure the binary at this absolute `path` instead of building one")
	commit := flag.String("against", "", "measure beside this `commit` of vmdbg, in place of the peers")
	flag.Usage = usage
	flag.Parse()
	// The soak takes ten minutes, so it runs only when named.
	chosen := slices.DeleteFunc(slices.Clone(sections), func(s section) bool { return s.name == "soak" })
	if flag.NArg() > 0 {
		chosen = nil
	}
	for _, name := range flag.Args() {
		i := slices.IndexFunc(sections, func(s section) bool { return s.name == name })
		if i < 0 {
			usage()
			b.Fatalf("there is no section %s", name)
		}
		chosen = append(chosen, sections[i])
	}
	if b.runs < 1 {
		b.Fatalf("-runs must be at least 1")
	}

	b.jdk = javatest.JDK(b, javatest.DefaultRelease)
	b.java = b.jdk.Tool("java")
	if b.vmdbg == "" {
		b.vmdbg = javatest.Binary(b)
	}
	fmt.Printf("JDK %s, %s, %d cores. Wall time and peak resident memory of whole processes, each the least of %d runs\n"+
		"taken in turns. Every run's output is checked. A ratio below 1 favours today's vmdbg.\n", b.jdk.Version, runtime.GOARCH, runtime.NumCPU(), b.runs)
	if *commit != "" {
		b.against(*commit, chosen)
	} else {
		for _, s := range chosen {
			fmt.Printf("\n## %s\n\n", s.title)
			s.run(b)
		}
	}
	if b.failed {
		os.Exit(1)
	}
}

func usage() {
	fmt.Fprintln(os.Stderr, "usage: bench [flags] [SECTION...]\nsections:")
	for _, s := range sections {
		fmt.Fprintf(os.Stderr, "  %-12s %s\n", s.name, s.title)
	}
	fmt.Fprintln(os.Stderr, "flags:")
	flag.PrintDefaults()
}
