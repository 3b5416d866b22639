package natives

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/heap"
)

// A diagnosticCommand is one of jcmd's, which a program reaches through the DiagnosticCommand bean.
type diagnosticCommand struct {
	name, description string
	switches          []commandSwitch
	run               commandBody
}

// A commandBody is given the switches that are on.
type commandBody func(c *vm.Call, on map[string]bool, answer answerer) error

// returning makes the body of a command that runs no Java code.
func returning(text func(c *vm.Call, on map[string]bool) string) commandBody {
	return func(c *vm.Call, on map[string]bool, answer answerer) error { return answer(c, text(c, on), nil) }
}

type commandSwitch struct{ name, description string }

func diagnosticCommands() []diagnosticCommand {
	return []diagnosticCommand{
		{"GC.class_histogram", "Count the objects of each class.", []commandSwitch{{"-all", "count unreachable objects too"}}, returning(classHistogram)},
		{"GC.run", "Call System.gc().", nil, returning(func(c *vm.Call, _ map[string]bool) string {
			_ = collectOnRequest(c) // it cannot fail
			return ""
		})},
		{"Thread.print", "Print the stacks of all threads.", []commandSwitch{
			{"-l", "list the locks of java.util.concurrent"}, {"-e", "say how much each thread has allocated"},
		}, returning(printThreads)},
		{"VM.command_line", "Print how the VM was started.", nil, returning(describeCommandLine)},
		{"VM.flags", "Print the options of the VM.", []commandSwitch{{"-all", "include those that the command line does not set"}}, returning(listOptions)},
		{"VM.system_properties", "Print the system properties.", nil, listProperties},
		{"VM.uptime", "Print how long the VM has run.", nil, returning(func(c *vm.Call, _ map[string]bool) string {
			return fmt.Sprintf("%.3f s\n", c.Now().Sub(c.Tally().Started).Seconds())
		})},
		{"VM.version", "Print the version of the JDK.", nil, returning(func(c *vm.Call, _ map[string]bool) string {
			return fmt.Sprintf("vmdbg version %s\nJDK %[1]s\n", c.Program.JDK.Version)
		})},
	}
}

func registerDiagnosticCommands(table vm.Natives) {
	table.Define("com/sun/management/internal/DiagnosticCommandImpl", vm.Natives{
		"setNotificationEnabled": vm.NoWork, // the list of commands never changes
		"getDiagnosticCommands": func(c *vm.Call) error {
			return c.ReturnRef(vm.ArrayOf(c, "java/lang/String", diagnosticCommands(), func(d diagnosticCommand) heap.Ref { return c.NewString(d.name) }))
		},
		"getDiagnosticCommandInfo": describeCommands,
		"executeDiagnosticCommand": executeCommand,
	})
}

// describeCommands is only ever asked about all of them, in their order.
func describeCommands(c *vm.Call) error {
	const (
		commandInfo  = "com/sun/management/internal/DiagnosticCommandInfo"
		argumentInfo = "com/sun/management/internal/DiagnosticCommandArgumentInfo"
		list         = "java/util/Arrays$ArrayList"
	)
	for _, class := range []string{commandInfo, argumentInfo, list} {
		if err := c.Initialize(c.BootClass(class)); err != nil {
			return err
		}
	}
	describeSwitch := func(s commandSwitch) heap.Ref {
		info := c.NewObject(argumentInfo)
		c.SetRefField(info, "name", c.NewString(s.name))
		c.SetRefField(info, "description", c.NewString(s.description))
		c.SetRefField(info, "type", c.NewString("BOOLEAN"))
		c.SetBoolField(info, "option", true)
		return info
	}
	return c.ReturnRef(vm.ArrayOf(c, commandInfo, diagnosticCommands(), func(d diagnosticCommand) heap.Ref {
		info, arguments := c.NewObject(commandInfo), c.NewObject(list)
		c.SetRefField(arguments, "a", vm.ArrayOf(c, argumentInfo, d.switches, describeSwitch))
		c.SetRefField(info, "name", c.NewString(d.name))
		c.SetRefField(info, "description", c.NewString(d.description))
		c.SetRefField(info, "arguments", arguments)
		c.SetBoolField(info, "enabled", true)
		return info
	}))
}

func executeCommand(c *vm.Call) error {
	return runDiagnosticCommand(c, c.GoString(c.Ref(0)), func(c *vm.Call, text string, failure error) error {
		if thrown, threw := errors.AsType[vm.Thrown](failure); threw {
			return thrown
		}
		if failure != nil {
			return throwIllegalArgument(c, failure.Error())
		}
		return c.ReturnRef(c.NewString(text))
	})
}

func runDiagnosticCommand(c *vm.Call, line string, answer answerer) error {
	line, wantsHelp := strings.CutPrefix(line, "help ")
	name, arguments, _ := strings.Cut(line, " ")
	commands := diagnosticCommands()
	if line == "help" {
		text := "The following commands are available:\n"
		for _, d := range commands {
			text += d.name + "\n"
		}
		return answer(c, text, nil)
	}
	i := slices.IndexFunc(commands, func(d diagnosticCommand) bool { return d.name == name })
	if i < 0 {
		return answer(c, "", errors.New("Unknown diagnostic command")) // HotSpot's words
	}
	command := commands[i]
	if wantsHelp {
		return answer(c, command.help(), nil)
	}
	on := map[string]bool{}
	for word := range strings.FieldsSeq(arguments) {
		key, value, _ := strings.Cut(word, "=")
		if !slices.ContainsFunc(command.switches, func(s commandSwitch) bool { return s.name == key }) {
			return answer(c, "", errors.New("Unknown argument '"+key+"' in diagnostic command."))
		}
		on[key] = !strings.EqualFold(value, "false")
	}
	return command.run(c, on, answer)
}

func (d diagnosticCommand) help() string {
	text := d.name + "\n" + d.description + "\n"
	for _, s := range d.switches {
		text += "\t" + s.name + " : " + s.description + "\n"
	}
	return text
}

func describeCommandLine(c *vm.Call, _ map[string]bool) string {
	command, _ := c.Program.Property("sun.java.command")
	return fmt.Sprintf("VM Arguments:\njvm_args: %s\njava_command: %s\njava_class_path (initial): %s\nLauncher Type: SUN_STANDARD\n",
		strings.Join(c.Program.VMArguments, " "), command, c.Program.ClassPath)
}

func listProperties(c *vm.Call, _ map[string]bool, answer answerer) error {
	return serializeProperties(c, "serializePropertiesToByteArray", answer)
}

func listOptions(c *vm.Call, on map[string]bool) string {
	var words []string
	for _, option := range vmOptions(c) {
		if on["-all"] || option.isGiven(c) {
			words = append(words, option.String())
		}
	}
	return strings.Join(words, " ") + "\n"
}

func classHistogram(c *vm.Call, on map[string]bool) string {
	if !on["-all"] {
		c.Collect(heap.Major)
	}
	type amount struct{ objects, bytes uint64 }
	var total amount
	amounts := map[*vm.Class]amount{}
	for object := range c.Heap.Objects() {
		class, size := c.ClassOf(object), c.Heap.SizeOf(object)
		amounts[class] = amount{amounts[class].objects + 1, amounts[class].bytes + size}
		total = amount{total.objects + 1, total.bytes + size}
	}
	classes := slices.SortedFunc(maps.Keys(amounts), func(a, b *vm.Class) int {
		return cmp.Or(cmp.Compare(amounts[b].bytes, amounts[a].bytes), cmp.Compare(a.Name, b.Name), cmp.Compare(amounts[b].objects, amounts[a].objects))
	})
	text := []byte(" num     #instances         #bytes  class name (module)\n" + strings.Repeat("-", 55) + "\n")
	for i, class := range classes {
		text = fmt.Appendf(text, "%4d: %13d %14d  %s", i+1, amounts[class].objects, amounts[class].bytes, class.JavaName())
		if class.Module().Name != "" {
			text = fmt.Appendf(text, " (%s)", moduleLabel(class))
		}
		text = append(text, '\n')
	}
	return string(fmt.Appendf(text, "Total %13d %14d\n", total.objects, total.bytes))
}

// moduleLabel names a class's module with its version, if it has one.
func moduleLabel(class *vm.Class) string {
	return strings.TrimSuffix(class.Module().Name+"@"+class.Module().Version, "@")
}
