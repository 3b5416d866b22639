package natives

// Starting an agent takes several calls of Java code. Each step here names the one that follows, and
// the last gets the outcome: nil, a vm.Thrown, or an error that is about the jar.

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/classpath"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/host"
	"example.com/vmdbg/vm/interp"
	"example.com/vmdbg/vm/launch"
)

const instrumentationClass = "sun/instrument/InstrumentationImpl"

// These attributes name an agent's class, each for one way of starting it.
const (
	premainAttribute  = "Premain-Class"
	launcherAttribute = "Launcher-Agent-Class"
	attachAttribute   = "Agent-Class"
)

// agentJars has the jar of each agent.
type agentJars []string

// afterStep goes on with the outcome of a step.
type afterStep func(c *vm.Call, failure error) error

// agentManifest is what an agent's jar says, as a journal holds it.
type agentManifest struct {
	Problem                              string
	Class, BootPath                      string
	CanRedefine, CanRetransform, CanWrap bool
}

func readAgentManifest(jar, classAttribute string) (manifest agentManifest) {
	attributes, err := classpath.JarManifest(jar)
	if err != nil {
		return agentManifest{Problem: fmt.Sprintf("cannot read the agent %s: %v", jar, err)}
	}
	isTrue := func(name string) bool { return strings.EqualFold(attributes.Get(name), "true") }
	manifest.Class = attributes.Get(classAttribute)
	if manifest.Class == "" {
		return agentManifest{Problem: fmt.Sprintf("the manifest of the agent %s has no %s", jar, classAttribute)}
	}
	manifest.BootPath = strings.Join(classpath.ResolveEntries(jar, attributes.Get("Boot-Class-Path")), ":")
	manifest.CanRedefine = isTrue("Can-Redefine-Classes")
	manifest.CanRetransform = isTrue("Can-Retransform-Classes")
	manifest.CanWrap = isTrue("Can-Set-Native-Method-Prefix")
	return manifest
}

// startAgentsFrom starts those of the command line, from one on. One that fails ends the run.
func startAgentsFrom(i int) vm.Native {
	return func(c *vm.Call) error {
		if i == len(c.Program.Agents) {
			return nil
		}
		agent := c.Program.Agents[i]
		return startAgent(c, agent, premainAttribute, func(c *vm.Call, failure error) error {
			thrown, threw := errors.AsType[vm.Thrown](failure)
			switch {
			case failure == nil:
				return startAgentsFrom(i + 1)(c)
			case !threw:
				return failure
			}
			return printStackTrace(c, thrown.Exception, func(*vm.Call, error) error {
				return fmt.Errorf("the agent %s has failed to start", agent.Jar)
			})
		})
	}
}

func printStackTrace(c *vm.Call, exception heap.Ref, then afterStep) error {
	return invokeStep(c, c.BootMethod("java/lang/Throwable", "printStackTrace", "()V"), vm.Refs(exception), then)
}

func invokeStep(c *vm.Call, method *vm.Method, args []interp.Slot, then afterStep) error {
	return c.Invoke(method, args, func(c *vm.Call, _ interp.Slot, thrown heap.Ref) error {
		if thrown != heap.Null {
			return then(c, vm.Thrown{Exception: thrown})
		}
		return then(c, nil)
	})
}

// startAgent starts the class that an attribute of the jar's manifest names.
func startAgent(c *vm.Call, agent launch.Agent, attribute string, then afterStep) error {
	manifest := host.Learn(c.Host(), func() agentManifest { return readAgentManifest(agent.Jar, attribute) })
	if manifest.Problem != "" {
		return then(c, errors.New(manifest.Problem))
	}
	if manifest.BootPath != "" {
		if err := c.AppendBootPath(manifest.BootPath); err != nil {
			return then(c, fmt.Errorf("the Boot-Class-Path of the agent %s: %w", agent.Jar, err))
		}
	}
	return appendToClassPath(c, agent.Jar, func(c *vm.Call, failure error) error {
		if failure != nil {
			return then(c, failure)
		}
		initialize := func(c *vm.Call) error { return c.Initialize(c.BootClass(instrumentationClass)) }
		return prepareThen(c, initialize, func(c *vm.Call) error { return callAgent(c, agent, attribute, manifest, then) })
	})
}

func appendToClassPath(c *vm.Call, jar string, then afterStep) error {
	loader := c.Static("java/lang/ClassLoader", "scl").Get(heap.Null).Ref()
	method := c.ClassOf(loader).FindMethod("appendToClassPathForInstrumentation", "(Ljava/lang/String;)V")
	if method == nil {
		return then(c, c.Throw("java/lang/UnsupportedOperationException", "the system class loader has no method appendToClassPathForInstrumentation"))
	}
	return invokeStep(c, method, vm.Refs(loader, c.NewString(jar)), then)
}

// callAgent makes the agent's Instrumentation, and gives it to premain or agentmain.
func callAgent(c *vm.Call, agent launch.Agent, attribute string, manifest agentManifest, then afterStep) error {
	class := c.BootClass(instrumentationClass)
	instrumentation := c.Heap.NewHandle(c.Heap.New(class.Offset))
	c.AddAgent(&vm.Agent{Instrumentation: instrumentation, CanRetransform: manifest.CanRetransform})
	jars := vm.StateOf[agentJars](c)
	*jars = append(*jars, agent.Jar)

	args := []interp.Slot{vm.RefSlot(c.Heap.Get(instrumentation)), interp.Slot(len(c.Agents())), interp.BoolSlot(manifest.CanRedefine), interp.BoolSlot(manifest.CanWrap)}
	constructor := class.DeclaredMethod("<init>", "(JZZ)V")
	if constructor == nil {
		constructor = class.DeclaredMethod("<init>", "(JZZZ)V")
		warns := attribute == attachAttribute && !slices.Contains(c.Program.VMArguments, "-XX:+EnableDynamicAgentLoading")
		args = append(args, interp.BoolSlot(warns))
	}
	return invokeStep(c, constructor, args, func(c *vm.Call, failure error) error {
		if failure != nil {
			return then(c, failure)
		}
		starter := "loadClassAndCallAgentmain"
		if attribute == premainAttribute {
			starter = "loadClassAndCallPremain"
		}
		options := heap.Null
		if agent.HasOptions {
			options = c.NewString(agent.Options)
		}
		return invokeStep(c, class.DeclaredMethod(starter, ""), vm.Refs(c.Heap.Get(instrumentation), c.NewString(manifest.Class), options), then)
	})
}
