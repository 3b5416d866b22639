package expr_test

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"example.com/vmdbg/debugger"
	"example.com/vmdbg/vm/javatest"
)

func TestNamesMeanWhatTheyMeanInTheSource(t *testing.T) {
	t.Parallel()
	sources := t.TempDir()
	var files []string
	for name, text := range map[string]string{
		"app/Main.java": `/* import lib.Date; */ package app;
			import java.util.*;
			import java.util.concurrent.TimeUnit; import java.sql.*;
			import lib.Stack;
			import static lib.Holder.*;
			public class Main extends lib.Base { public static void main(String[] args) { } }`,
		"app/Optional.java": `package app; class Optional { }`,
		"lib/Stack.java":    `package lib; public class Stack { }`,
		"lib/Path.java":     `package lib; public class Path { }`,
		"lib/Base.java":     `package lib; public class Base { protected static class Shared { } private static class Map { } }`,
		"lib/Holder.java":   `package lib; public class Holder { public static final int SIZE = 3; public enum Mode { } }`,
		"lib/Other.java":    `package lib; public class Other { public enum TimeUnit { } static class Set { } private class Duration { } class Deep { } }`,
		"lib/Twin.java":     `package lib; public class Twin { }`,
		"more/Twin.java":    `package more; public class Twin { }`,
	} {
		path := filepath.Join(sources, name)
		if os.MkdirAll(filepath.Dir(path), 0o755) != nil || os.WriteFile(path, []byte(text), 0o644) != nil {
			t.Fatal("cannot write", path)
		}
		files = append(files, path)
	}
	slices.Sort(files)
	always := map[string]string{
		"Set": "java.util.Set", "TimeUnit": "java.util.concurrent.TimeUnit", "Duration": "java.time.Duration", "Map.Entry": "java.util.Map$Entry",
		"Optional": "app.Optional", "Shared": "lib.Base$Shared", "Path": "java.nio.file.Path", "Deep": "lib.Other$Deep",
		"lib.Other.TimeUnit": "lib.Other$TimeUnit", "Twin": "Twin is ambiguous: it may be lib.Twin, more.Twin",
	}
	withSource := map[string]string{
		"Stack": "lib.Stack", "Mode": "lib.Holder$Mode", "SIZE": "int", "Date": "Date is ambiguous: it may be java.sql.Date, java.util.Date",
	}
	maps.Copy(withSource, always)
	args := []string{"--jdk", javatest.JDK(t, javatest.DefaultRelease).Home, "-cp", javatest.Compile(t, files...), "app.Main"}
	for folder, names := range map[string]map[string]string{sources: withSource, t.TempDir(): always} {
		s := must(debugger.NewSession(must(debugger.ParseProgram(args, nil)), debugger.Options{SourcePath: []string{folder}}))
		defer s.Close()
		must(s.Start(t.Context()))
		for name, want := range names {
			typing, err := s.TypeOf(t.Context(), s.Selected(), name)
			if err != nil {
				typing.Type, _, _ = strings.Cut(err.Error(), "\n")
			}
			if typing.Type != want {
				t.Errorf("%s is %s, want %s", name, typing.Type, want)
			}
		}
	}
}
