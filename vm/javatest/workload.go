package javatest

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A Workload is a real program with a small job, from testdata/workloads or testdata/large.
type Workload struct {
	Name         string
	Args         []string // for java, in a folder that Prepare has filled
	Expected     string   // standard output
	source       string
	prerequisite string // of .ci/setup
}

// Workloads lists the workloads.
func Workloads(t T) []Workload {
	t.Helper()
	return workloadsIn(t, "workloads")
}

// LargePrograms lists the workloads that take a lot of memory.
func LargePrograms(t T) []Workload {
	t.Helper()
	return workloadsIn(t, "large")
}

func workloadsIn(t T, folder string) []Workload {
	t.Helper()
	var workloads []Workload
	for _, path := range Glob(t, folder+"/*/args") {
		dir := filepath.Dir(path)
		args := strings.ReplaceAll(ReadFile(t, path), "$CACHE", cacheRoot(t))
		expected, err := os.ReadFile(filepath.Join(dir, "expected"))
		check(t, err)
		workloads = append(workloads, Workload{
			Name: filepath.Base(dir), Args: strings.Split(strings.TrimSpace(args), "\n"),
			Expected: string(expected), source: dir, prerequisite: folder,
		})
	}
	return workloads
}

// Prepare puts the workload's inputs and classes into an empty folder, for one run.
func (w Workload) Prepare(t T, dir string) {
	t.Helper()
	longOnly(t, "the workload "+w.Name)
	var jars []string
	for _, element := range filepath.SplitList(w.Args[slices.Index(w.Args, "-cp")+1]) {
		if !filepath.IsAbs(element) {
			continue
		}
		if _, err := os.Stat(strings.TrimSuffix(element, "*")); err != nil {
			t.Fatalf("%v: run .ci/setup %s", err, w.prerequisite)
		}
		jars = append(jars, element)
	}
	check(t, os.CopyFS(dir, os.DirFS(w.source)))
	drivers, err := fs.Glob(os.DirFS(w.source), "*.java")
	check(t, err)
	if len(drivers) == 0 {
		return
	}
	for i, name := range drivers {
		drivers[i] = filepath.Join(w.source, name)
	}
	classes := CompileWith(t, JDK(t, DefaultRelease), []string{"-cp", strings.Join(jars, ":")}, drivers...)
	check(t, os.CopyFS(dir, os.DirFS(classes)))
}
