package hang

// Maven and Gradle keep threads of their own in a test's JVM: they read commands, send results and check
// that the build is still there. None of them does anything for a test, so while one is running they
// count for as little as the JDK's own service threads.

import (
	"slices"

	"example.com/vmdbg/debugger/internal/code"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/heap"
)

// isOfBuildTool holds for a thread that began in a build tool's code, and runs no test. It may be in a
// library that the tool uses.
func isOfBuildTool(n *node) bool {
	if n.own >= 0 || slices.ContainsFunc(n.frames, func(f vm.Frame) bool { return code.IsTestFramework(f.Method.Class) }) {
		return false
	}
	for _, f := range slices.Backward(n.frames) {
		if !f.Method.Class.IsJDK() {
			return code.IsBuildTool(f.Method.Class)
		}
	}
	return false
}

// inTest reports whether a thread is in the user's code, called by a test framework or a build tool.
func (g *graph) inTest(n *node) bool {
	return n.own >= 0 && slices.ContainsFunc(n.frames[n.own:], func(f vm.Frame) bool {
		return code.IsTestFramework(f.Method.Class) || code.IsBuildTool(f.Method.Class)
	})
}

// testIsWaiting reports whether a build tool's test is blocked, and not on the tool itself.
func (g *graph) testIsWaiting() bool {
	if !g.underBuildTool {
		return false
	}
	if g.tests == nil {
		g.tests = append([]*node{}, filter(g.all(), g.inTest)...)
	}
	callsTool := func(n *node) bool {
		return slices.ContainsFunc(n.frames[:n.own], func(f vm.Frame) bool { return code.IsBuildTool(f.Method.Class) })
	}
	return len(g.tests) > 0 && !slices.ContainsFunc(g.tests, callsTool)
}

// onlyServesBuild holds for a build tool's thread, and for a worker that has only the tool's tasks, during a test.
func (g *graph) onlyServesBuild(n *node) bool {
	if !g.testIsWaiting() {
		return false
	}
	if n.role != scheduled || n.runsProgram() && !isOfBuildTool(n) || poolOf(n) == heap.Null {
		return isOfBuildTool(n)
	}
	for task := range g.tasksIn(g.ref(poolOf(n), "workQueue")) {
		if !code.IsBuildTool(g.ClassOf(g.bodyOf(task))) {
			return false
		}
	}
	return true
}
