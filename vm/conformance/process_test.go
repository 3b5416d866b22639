package conformance

import (
	"testing"

	"example.com/vmdbg/vm/javatest"
)

// TestTheProcessIsAsTheShellSeesJava runs scripts in which java is a function, first for HotSpot.
func TestTheProcessIsAsTheShellSeesJava(t *testing.T) {
	t.Parallel()
	classes := javatest.Compile(t, javatest.Testdata(t, "process/Inherited.java"))
	const numbers = `java --add-opens java.base/java.io=ALL-UNNAMED Inherited numbers`
	for name, test := range map[string]struct{ script, flags string }{
		"missing locale":       {script: `unset LC_ALL; LANG=xx_YY.UTF-8 java Inherited settings`},
		"one missing category": {script: `unset LC_ALL; LANG=C.UTF-8 LC_PAPER=xx_YY java Inherited settings`},
		"installed locale":     {script: `LC_ALL=C.utf8 java Inherited settings`},
		"zone as a rule":       {script: `(TZ=JST-9 java Inherited settings); TZ='<-0330>3:30' java Inherited settings`},
		"names in ASCII":       {script: `touch née; LC_ALL=C java Inherited names`},
		"arguments in ASCII":   {script: `LC_ALL=C java -Dword=née Inherited words café`},
		"names in UTF-8":       {script: `touch née; java Inherited names`},
		"ignored SIGHUP":       {script: `trap '' HUP; java Inherited signal HUP`},
		"ignored SIGINT":       {script: `trap '' INT; java Inherited signal INT`},
		"-Xrs":                 {script: `java -Xrs Inherited signal TERM`},
		"JMX server": {script: `java -Dcom.sun.management.jmxremote -Djava.rmi.server.hostname=127.0.0.1 \
			--add-exports java.base/jdk.internal.vm=ALL-UNNAMED Inherited jmx`},
		"few descriptors":      {script: `ulimit -n 256; java Inherited readers`},
		"numbers":              {script: numbers},
		"numbers under a seed": {script: numbers, flags: "--seed 1"},
		"closed output":        {script: `mkfifo fifo; java Inherited close-output | { cat; echo the end was seen >fifo; }`},
		"closed input":         {script: `mkfifo fifo; { yes; echo the pipe broke >fifo; } | java Inherited close-input`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			run := func(program, flags string) javatest.Result {
				const prelude = `export CLASSPATH="$1"; flags=$2; java() { exec "$0" $flags "$@"; }; `
				return javatest.RunIn(t, t.TempDir(), "bash", "-c", prelude+test.script, program, classes, flags)
			}
			want := run(javatest.JDK(t, javatest.DefaultRelease).Tool("java"), "")
			if want.Stdout == "" || want.ExitCode != 0 {
				t.Fatalf("the script itself is broken; java gives %+v", want)
			}
			got := run(javatest.Binary(t), "run "+test.flags)
			if got != want {
				t.Errorf("vmdbg gives %+v\njava gives %+v", got, want)
			}
		})
	}
}
