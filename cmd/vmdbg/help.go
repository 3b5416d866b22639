package main

import (
	"flag"
	"fmt"
	"io"
	"os"
	"runtime"
	"runtime/debug"
	"strings"

	"example.com/vmdbg/jit"
	"example.com/vmdbg/vm/classpath"
)

const programHelp = `
Take a java command and replace the word java. PROGRAM is a main class, -jar FILE,
-m MODULE/CLASS or Main.java. Java's options keep their spelling: -cp, -p, -D, -ea, -Xmx,
-Xss, @argfile and the rest. -Xint never compiles, and -Xcomp compiles at the first call.
`

// These flags are package launch's own.
const (
	jdkUsage  = "the `DIR` of the class library; else JAVA_HOME; else that of the java on PATH"
	seedUsage = "thread schedule `N`, on a virtual clock with seeded entropy: the same run every time"
	fromUsage = "with a seed, run to `LOCATION` in one way for all seeds, and start the seed's schedule there"
)

func printHelp(out io.Writer) {
	var text strings.Builder
	text.WriteString("vmdbg is a debugger for Java that contains its own JVM.\n\n")
	for _, s := range subcommands() {
		fmt.Fprintf(&text, "  vmdbg %s\n      %s\n", strings.TrimSpace(s.name+" "+s.usage), s.summary)
	}
	_, _ = io.WriteString(out, text.String()+programHelp)
}

func printFlags(out io.Writer, flags *flag.FlagSet) {
	var text strings.Builder
	s, _ := findSubcommand(flags.Name())
	fmt.Fprintf(&text, "vmdbg %s %s\n%s\n\n", s.name, s.usage, s.summary)
	row := func(name, usage string) { fmt.Fprintf(&text, "  --%-18s %s\n", name, usage) }
	about := ""
	if s.usage == programUsage {
		about = programHelp
	}
	if s.usage == programUsage || s.name == "demo" || s.name == "home" {
		if flags.Lookup("jdk") == nil {
			row("jdk DIR", strings.ReplaceAll(jdkUsage, "`", ""))
		}
		row("seed N", strings.ReplaceAll(seedUsage, "`", ""))
		row("from LOCATION", strings.ReplaceAll(fromUsage, "`", ""))
	}
	flags.VisitAll(func(f *flag.Flag) {
		value, usage := flag.UnquoteUsage(f)
		row(f.Name+" "+value, usage)
	})
	_, _ = io.WriteString(out, text.String()+about)
}

func helpMain(args []string) int {
	if len(args) > 0 {
		s, ok := findSubcommand(args[0])
		if !ok {
			return complain(exitUsage, fmt.Errorf("there is no subcommand %q; `vmdbg help` lists them", args[0]))
		}
		if strings.Contains(s.usage, "[flags") && s.name != "demo" || s.name == "ps" {
			return s.main([]string{"--help"})
		}
	}
	printHelp(os.Stdout)
	return 0
}

func versionMain(args []string) int {
	flags := newFlags("version")
	home := flags.String("jdk", "", "")
	if err := flags.Parse(args); err != nil {
		return complain(exitUsage, err)
	}
	version := "(unknown)"
	if info, ok := debug.ReadBuildInfo(); ok {
		version = info.Main.Version
	}
	fmt.Printf("vmdbg %s, %s, %s/%s\n", version, runtime.Version(), runtime.GOOS, runtime.GOARCH)
	if runtime.GOARCH != "amd64" {
		fmt.Printf("The interpreter runs alone: %v.\n", jit.ErrUnsupported)
	}
	jdk, err := classpath.FindJDK(*home, os.Getenv)
	if err != nil {
		fmt.Println(err)
	} else {
		fmt.Printf("JDK %s at %s\n", jdk.Version, jdk.Home)
	}
	return 0
}
