package outside

import (
	"fmt"
	"strings"

	"golang.org/x/sys/unix"

	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/host"
)

func registerProcesses(table vm.Natives) {
	table.Define("java/lang/ProcessEnvironment", vm.Natives{"environ": environment})
	table.Define("java/lang/ProcessImpl", vm.Natives{"init": vm.NoWork, "forkAndExec": startProcess})
	table.Define("java/lang/ProcessHandleImpl", vm.Natives{
		"initNative":          vm.NoWork,
		"getCurrentPid0":      func(c *vm.Call) error { return c.ReturnLong(int64(c.Host().PID())) },
		"waitForProcessExit0": awaitExit,
		"isAlive0":            startTime,
		"parent0":             parentProcess,
		"getProcessPids0":     listProcesses,
		"destroy0":            destroyProcess,
	})
	table.Define("java/lang/ProcessHandleImpl$Info", vm.Natives{"info0": describeProcess})
}

// environment returns names and values in turn.
func environment(c *vm.Call) error {
	var parts []string
	for _, entry := range c.Host().Environ() {
		if name, value, ok := strings.Cut(entry, "="); ok {
			parts = append(parts, name, value)
		}
	}
	return c.ReturnRef(vm.ArrayOf(c, "[B", parts, func(part string) heap.Ref { return c.NewBytes([]byte(part)) }))
}

// cStrings splits the first count strings off a byte array in which a zero ends each.
func cStrings(c *vm.Call, block heap.Ref, count int32) []string {
	if block == heap.Null {
		return nil
	}
	return strings.Split(string(c.Bytes(block)), "\x00")[:count]
}

// launchFailures holds the wording of the latest update of each release; programs match on it.
var launchFailures = map[int]string{17: "error=%d, %s"}

const launchFailure = "Exec failed, error: %d (%s) "

func startProcess(c *vm.Call) error {
	const program, arguments, variables, directory, streams, mergeErrors = 2, 3, 5, 7, 8, 9
	command := host.Command{
		Args:        append(cStrings(c, c.Ref(program), 1), cStrings(c, c.Ref(arguments), c.Int(arguments+1))...),
		Env:         cStrings(c, c.Ref(variables), c.Int(variables+1)),
		Dir:         strings.Join(cStrings(c, c.Ref(directory), 1), ""),
		MergeErrors: c.Bool(mergeErrors),
	}
	fds := c.Ints(c.Ref(streams))
	for i, fd := range fds {
		command.Streams[i] = host.FD(fd)
	}
	pid, pipes, err := c.Host().Start(command)
	if err != nil {
		wording, ok := launchFailures[c.Program.JDK.Release]
		if !ok {
			wording = launchFailure
		}
		return c.Throw(ioException, fmt.Sprintf(wording, errnoOf(err), strerror(err)))
	}
	for i, pipe := range pipes {
		fds[i] = int32(pipe)
	}
	return c.ReturnInt(int32(pid))
}

func pidArg(c *vm.Call) host.PID { return host.PID(c.Long(0)) }

func awaitExit(c *vm.Call) error {
	const notAChild, killedBySignal = -2, 0x80
	name, isChild := c.Ledger().DescribeChild(pidArg(c))
	if !isChild {
		return c.ReturnInt(notAChild)
	}
	ticket, err := c.Host().WaitChild(pidArg(c))
	if err != nil {
		return throwIO(c, err)
	}
	return c.AwaitAnswer(vm.IOWait{Description: "see the end of " + name}, ticket, func(c *vm.Call, answer host.Answer) error {
		if exit := answer.Exit; exit.Signal != 0 {
			return c.ReturnInt(killedBySignal + int32(exit.Signal))
		}
		return c.ReturnInt(int32(answer.Exit.Code))
	})
}

// startTime returns what tells a process from a later one with its id, or -1 if there is none.
func startTime(c *vm.Call) error {
	status, err := c.Host().ProcessStatus(pidArg(c))
	if err != nil {
		return c.ReturnLong(-1)
	}
	return c.ReturnLong(status.Started.UnixMilli())
}

// statusOfSame reads (pid, startTime), and reports whether that very process still exists.
func statusOfSame(c *vm.Call) (host.ProcessStatus, bool) {
	status, err := c.Host().ProcessStatus(pidArg(c))
	return status, err == nil && (c.Long(1) == 0 || c.Long(1) == status.Started.UnixMilli())
}

func parentProcess(c *vm.Call) error {
	if status, ok := statusOfSame(c); ok {
		return c.ReturnLong(int64(status.Parent))
	}
	return c.ReturnLong(-1)
}

func destroyProcess(c *vm.Call) error {
	signal := unix.SIGTERM
	if c.Bool(2) {
		signal = unix.SIGKILL
	}
	_, ok := statusOfSame(c)
	return c.ReturnBool(ok && c.Host().Kill(pidArg(c), signal) == nil)
}

// listProcesses fills three arrays, as far as they go, with the children of a
// process or for pid 0 with every process, and returns how many there are.
func listProcesses(c *vm.Call) error {
	pids, err := c.Host().Processes()
	count := 0
	for _, pid := range pids {
		status, gone := c.Host().ProcessStatus(pid)
		if gone != nil || pidArg(c) != 0 && status.Parent != pidArg(c) {
			continue
		}
		for i, value := range [...]int64{int64(pid), int64(status.Parent), status.Started.UnixMilli()} {
			array := c.Ref(1 + i)
			if array != heap.Null && count < len(c.Longs(array)) {
				c.Longs(array)[count] = value
			}
		}
		count++
	}
	return returnInt(c, throwIO, count, err)
}

// describeProcess fills in what can be learnt and leaves the other fields as they are.
func describeProcess(c *vm.Call) error {
	info := c.This()
	if status, err := c.Host().ProcessStatus(pidArg(c)); err == nil {
		c.SetLongField(info, "startTime", status.Started.UnixMilli())
		c.SetLongField(info, "totalTime", status.CPU.Nanoseconds())
	}
	command, err := c.Host().ProcessCommand(pidArg(c))
	user, ok := c.Host().UserByID(command.User)
	if ok && err == nil {
		c.SetRefField(info, "user", newPlatformString(c, user.Name))
	}
	if len(command.Args) == 0 {
		return nil
	}
	if command.Executable != "" {
		command.Args[0] = command.Executable
	}
	c.SetRefField(info, "command", newPlatformString(c, command.Args[0]))
	c.SetRefField(info, "commandLine", newPlatformString(c, strings.Join(command.Args, " ")))
	if len(command.Args) > 1 {
		c.SetRefField(info, "arguments", newPlatformStrings(c, command.Args[1:]))
	}
	return nil
}
