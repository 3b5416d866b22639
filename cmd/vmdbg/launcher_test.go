package main_test

import (
	"bufio"
	"context"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"example.com/vmdbg/vm/bytecode"
	"example.com/vmdbg/vm/classfile"
	"example.com/vmdbg/vm/classfile/classbuild"
	"example.com/vmdbg/vm/javatest"
)

const launchedProgram = `
public class Launched {
	static class Part { static String name() { return "part"; } }
	static class NoMain {}
	static class Fails {
		static int n = 1 / "".length();
		public static void main(String[] args) {}
	}

	public static void main(String[] args) throws Exception {
		switch (args[0]) {
			case "part" -> System.out.println(Part.name() + " " + java.util.List.of(args));
			case "open" -> System.out.println(String.class.getDeclaredField("value").trySetAccessible());
			case "read" -> System.out.println(new String(Launched.class.getResourceAsStream("/note").readAllBytes()));
			case "assert" -> { assert false : "checked"; }
			case "exit" -> System.exit(300);
			case "halt" -> { hook(); Runtime.getRuntime().halt(7); }
			case "throw" -> { hook(); throw new IllegalStateException("thrown"); }
			case "spin" -> { hook(); System.out.println("ready"); for (;;) {} }
			case "listen" -> { hook(); System.out.println("ready"); System.in.read(); }
			case "boot" -> System.out.println(Launched.class.getClassLoader() + " " + ((java.util.function.Supplier<?>) Part::name).get());
			case "tuned" -> {
				try { args = null; args[0] = ""; } catch (NullPointerException e) { System.out.println(e + " " + Runtime.getRuntime().availableProcessors()); }
				try { System.out.println(new long[1 << 28].length); } finally { System.out.println("finally"); }
			}
			case "awt" -> new java.awt.Frame();
			case "jfr" -> new jdk.jfr.Recording().start();
		}
	}

	static void hook() { Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook"))); }
	public static void agentmain(String options) { System.out.println("agent"); }
}`

// installation lays the program out in every way that the launcher knows, and in some broken ways.
func installation(t *testing.T) (dir string) {
	classes := javatest.CompileText(t, "Launched.java", launchedProgram)
	class := func(name string) string { return javatest.ReadFile(t, classes, name+".class") }
	main, start := class("Launched"), "Main-Class: Launched"
	alone, part := javatest.Files{"Launched.class": main}, javatest.Files{"Launched$Part.class": class("Launched$Part")}

	unverifiable := classbuild.New("Launched")
	body := unverifiable.Method(classfile.Public|classfile.Static, "main", "([Ljava/lang/String;)V")
	body.Op(bytecode.Iconst0, bytecode.Athrow)
	body.MaxLocals, body.MaxStack = 1, 1

	source := t.TempDir()
	javatest.Files{
		"module-info.java": "module app { uses Runnable; provides Runnable with p.Main; }",
		"Main.java": `package p; public class Main implements Runnable {
			public static void main(String[] a) { java.util.ServiceLoader.load(Runnable.class).forEach(Runnable::run); }
			public void run() { System.out.println(getClass().getModule() + " " + ModuleLayer.boot().findModule("java.sql").isPresent()); }
		}
		class Patched { public static void main(String[] a) { System.out.println(Patched.class.getModule()); } }`,
	}.Write(t, source)
	module := javatest.Compile(t, filepath.Join(source, "module-info.java"), filepath.Join(source, "Main.java"))

	dir = filepath.Join(t.TempDir(), "mes programmes é 日本")
	javatest.Files{
		"classes/Launched.class":        main,
		"classes/Launched$NoMain.class": class("Launched$NoMain"),
		"classes/Launched$Fails.class":  class("Launched$Fails"),
		"lib é/part one.jar":            part.Jar(t),
		"app.jar":                       alone.Jar(t, start, "Class-Path: lib%20%C3%A9/part%20one.jar", "Add-Opens: java.base/java.lang"),
		"script.jar":                    "#!/bin/sh\nexec java -jar \"$0\" \"$@\"\n" + alone.Jar(t, start),
		"agent.jar":                     alone.Jar(t, start, "Launcher-Agent-Class: Launched"),
		"releases.jar": javatest.Files{
			"Launched.class": main, "note": "base", "META-INF/versions/11/note": "eleven", "META-INF/versions/99/note": "future",
		}.Jar(t, start, "Multi-Release: true"),
		"mods/app.jar": javatest.Files{"module-info.class": javatest.ReadFile(t, module, "module-info.class"), "p/Main.class": javatest.ReadFile(t, module, "p/Main.class")}.Jar(t),
		"options":      "# a comment\r\n-cp \"classes:lib é/part one.jar\"\r\nLaunched part\r\n",

		"patch/p/Patched.class":       javatest.ReadFile(t, module, "p/Patched.class"),
		"truncated/Launched.class":    main[:len(main)/2],
		"future/Launched.class":       main[:7] + "\x7f" + main[8:],
		"unverifiable/Launched.class": string(unverifiable.Bytes()),
	}.Write(t, dir)
	return dir
}

func TestLauncherConventions(t *testing.T) {
	t.Parallel()
	dir, java := installation(t), javatest.JDK(t, javatest.DefaultRelease).Tool("java")
	for name, c := range map[string]struct {
		args []string
		want string // somewhere in what java prints
	}{
		"wildcard":      {[]string{"-cp", dir + "/classes:lib é/*", "Launched", "part", "a b", "", "ü😀"}, "part [part, a b, , ü😀]"},
		"argument file": {[]string{"@options", "more"}, "part [part, more]"},
		"Class-Path":    {[]string{"-jar", dir + "/app.jar", "part"}, "part [part]"},
		"Add-Opens":     {[]string{"-jar", "app.jar", "open"}, "true"},
		"script":        {[]string{"-jar", "script.jar", "open"}, "false"},
		"agent":         {[]string{"-jar", "agent.jar", "open"}, "agent\nfalse"},
		"multi-release": {[]string{"-jar", "releases.jar", "read"}, "eleven"},
		"module":        {[]string{"-p", dir + "/mods", "--add-modules", "java.sql", "-m", "app/p.Main"}, "module app true"},
		"patch":         {[]string{"-p", "mods", "--patch-module", "app=patch", "-m", "app/p.Patched"}, "module app"},
		"boot path":     {[]string{"-Xbootclasspath/a:classes", "-Xbootclasspath/a:lib é/part one.jar", "Launched", "boot"}, "null part"},
		"-XX options": {[]string{
			"-XX:ActiveProcessorCount=37", "-XX:-ShowCodeDetailsInExceptionMessages", "-XX:+ExitOnOutOfMemoryError", "-Xmx32m", "-jar", "app.jar", "tuned",
		}, "Exception 37\nTerminating"},
		"missing module": {[]string{"-p", "mods", "-m", "other/p.Main"}, "Module other not found"},
		"assertions":     {[]string{"-ea", "-jar", "app.jar", "assert"}, "AssertionError: checked"},
		"exit":           {[]string{"-jar", "app.jar", "exit"}, ""},
		"halt":           {[]string{"-jar", "app.jar", "halt"}, ""},
		"uncaught":       {[]string{"-jar", "app.jar", "throw"}, "hook"},
		"missing class":  {[]string{"-cp", "classes", "Lunched"}, "Could not find or load main class Lunched"},
		"missing part":   {[]string{"-cp", "classes", "Launched", "part"}, "NoClassDefFoundError"},
		"missing main":   {[]string{"-cp", "classes", "Launched$NoMain"}, "Main method not found"},
		"initialiser":    {[]string{"-cp", "classes", "Launched$Fails"}, "ExceptionInInitializerError"},
		"too new":        {[]string{"-cp", "future", "Launched"}, "class file version 127.0"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			want := javatest.RunIn(t, dir, java, c.args...)
			if !strings.Contains(want.Stdout+want.Stderr, c.want) {
				t.Fatalf("the case itself is broken; java gives %+v", want)
			}
			if got := javatest.RunIn(t, dir, javatest.Binary(t), append([]string{"run"}, c.args...)...); got != want {
				t.Errorf("vmdbg gives %+v\njava gives  %+v", got, want)
			}
		})
	}
}

func TestRunRefusesByName(t *testing.T) {
	t.Parallel()
	dir := installation(t)
	for _, c := range []struct {
		args, want string
		code       int
	}{
		{"-cp truncated Launched", "ClassFormatError", 1},
		{"-cp unverifiable Launched", "VerifyError: Launched.main", 1},
		{"--patch-module java.base=patch -jar app.jar open", "--patch-module is not supported for java.base", 1},
		{"-jar absent.jar", "cannot read the jar absent.jar", 1},
		{"-Djava.awt.headless=false -jar app.jar awt", "does not support windows on a screen", 1},
		{"-jar app.jar jfr", "Flight Recorder is not supported", 1},
		{"-agentpath:libagent.so -jar app.jar open", "runs no JVMTI agents", 2},
		{"-XX:StartFlightRecording -jar app.jar open", "no Flight Recorder", 2},
	} {
		t.Run(c.args, func(t *testing.T) {
			t.Parallel()
			got := javatest.RunIn(t, dir, javatest.Binary(t), strings.Fields("run "+c.args)...)
			if got.ExitCode != c.code || got.Stdout != "" || !strings.Contains(got.Stderr, c.want) {
				t.Errorf("got %+v, want exit code %d and a message with %q", got, c.code, c.want)
			}
		})
	}
}

func TestSignalsRunShutdownHooks(t *testing.T) {
	t.Parallel()
	classes := javatest.CompileText(t, "Launched.java", launchedProgram)
	for signal, doing := range map[syscall.Signal]string{syscall.SIGTERM: "spin", syscall.SIGINT: "listen", syscall.SIGHUP: "spin"} {
		t.Run(signal.String(), func(t *testing.T) {
			t.Parallel()
			binary := javatest.Binary(t)
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			defer cancel()
			// Under nohup the signal would be inherited as ignored, and rightly stay so.
			cmd := exec.CommandContext(ctx, "env", "--default-signal", binary, "run", "-cp", classes, "Launched", doing)
			cmd.Env = javatest.Env(t)
			if _, err := cmd.StdinPipe(); err != nil {
				t.Fatal(err)
			}
			stdout, err := cmd.StdoutPipe()
			if err == nil {
				err = cmd.Start()
			}
			if err != nil {
				t.Fatal(err)
			}
			var lines []string
			for scanner := bufio.NewScanner(stdout); scanner.Scan(); {
				lines = append(lines, scanner.Text())
				if len(lines) == 1 {
					if err := cmd.Process.Signal(signal); err != nil {
						t.Error(err)
					}
				}
			}
			_ = cmd.Wait() // the exit code says more
			if got, code := strings.Join(lines, " "), cmd.ProcessState.ExitCode(); got != "ready hook" || code != 128+int(signal) {
				t.Errorf("it printed %q and ended with %v", got, cmd.ProcessState)
			}
		})
	}
}
