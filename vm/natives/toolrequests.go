package natives

// The requests of HotSpot's attach protocol. Each is served by a thread of its own. An answer is a
// status on a line by itself, which is 0 unless the request has failed, and then any text.

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/interp"
	"example.com/vmdbg/vm/launch"
)

func registerToolRequests(table vm.Natives) { table[vm.RuntimeClass+".serveTool"] = serveTool }

func serveTool(c *vm.Call) error {
	request := c.ToolRequest()
	answer := func(c *vm.Call, text string, failure error) error {
		if thrown, threw := errors.AsType[vm.Thrown](failure); threw {
			failure = errors.New(c.Describe(thrown.Exception))
		}
		if failure != nil {
			c.Host().AnswerTool(request, fmt.Sprintf("-1\n%v\n", failure))
		} else {
			c.Host().AnswerTool(request, "0\n"+text)
		}
		return nil
	}
	command := func(line string) error { return runDiagnosticCommand(c, strings.TrimSpace(line), answer) }
	switch first := request.Args[0]; request.Command {
	case "threaddump":
		return command("Thread.print " + strings.Join(request.Args[:], " "))
	case "inspectheap":
		return command("GC.class_histogram " + strings.TrimPrefix(first, "-live"))
	case "jcmd":
		return command(first)
	case "properties":
		return serializeProperties(c, "serializePropertiesToByteArray", answer)
	case "agentProperties":
		return serializeProperties(c, "serializeAgentPropertiesToByteArray", answer)
	case "load":
		if first == "instrument" {
			return loadAgent(c, launch.ParseAgent(request.Args[2]), answer)
		}
		return answer(c, "", errors.New("vmdbg does not support JVMTI agents"))
	}
	return answer(c, "", fmt.Errorf("Operation %s not recognized!", request.Command))
}

// answerer ends the serving of a request.
type answerer func(c *vm.Call, text string, failure error) error

func serializeProperties(c *vm.Call, name string, answer answerer) error {
	method := c.BootMethod("jdk/internal/vm/VMSupport", name, "()[B")
	if err := c.Initialize(method.Class); err != nil {
		return err
	}
	return c.Invoke(method, nil, func(c *vm.Call, bytes interp.Slot, thrown heap.Ref) error {
		if thrown != heap.Null {
			return answer(c, "", vm.Thrown{Exception: thrown})
		}
		return answer(c, string(c.Bytes(bytes.Ref())), nil)
	})
}

func loadAgent(c *vm.Call, agent launch.Agent, answer answerer) error {
	// The JDK's tools turn these numbers into exceptions.
	const started, badJar, failed = 0, 100, 102
	code := func(c *vm.Call, code int) error { return answer(c, fmt.Sprintf("return code: %d\n", code), nil) }
	if slices.Contains(c.Program.VMArguments, "-XX:-EnableDynamicAgentLoading") {
		return answer(c, "", errors.New("Dynamic agent loading is not enabled. Use -XX:+EnableDynamicAgentLoading to launch target VM."))
	}
	loadModule := c.BootMethod("jdk/internal/module/Modules", "loadModule", "")
	if err := c.Initialize(loadModule.Class); err != nil {
		return err
	}
	return invokeStep(c, loadModule, vm.Refs(c.NewString("java.instrument")), func(c *vm.Call, failure error) error {
		if failure != nil {
			return answer(c, "", failure)
		}
		return startAgent(c, agent, attachAttribute, func(c *vm.Call, failure error) error {
			thrown, threw := errors.AsType[vm.Thrown](failure)
			switch {
			case failure == nil:
				return code(c, started)
			case !threw:
				return code(c, badJar)
			}
			return printStackTrace(c, thrown.Exception, func(c *vm.Call, _ error) error { return code(c, failed) })
		})
	})
}
