package outside

import (
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"example.com/vmdbg/vm"
)

// mountTable is a file in the format of fstab(5) that is being read.
type mountTable struct {
	lines []string
	next  int
}

var mountEscapes = strings.NewReplacer(`\040`, " ", `\011`, "\t", `\012`, "\n", `\134`, `\`, `\\`, `\`)

func registerMounts(table vm.Natives) {
	table.Define("sun/nio/fs/LinuxNativeDispatcher", vm.Natives{
		"setmntent0": openMountTable,
		"getmntent0": nextMount,
		"endmntent": func(c *vm.Call) error {
			delete(worldOf(c).mountTables, streamArg(c))
			return throwUnix(c, c.Host().CloseFD(streamArg(c)))
		},
	})
	table.Define(unixDispatcher, vm.Natives{
		"rewind": func(c *vm.Call) error {
			worldOf(c).mountTables[streamArg(c)].next = 0
			return nil
		},
		"getlinelen": func(c *vm.Call) error {
			if line, ok := worldOf(c).mountTables[streamArg(c)].nextLine(); ok {
				return c.ReturnInt(int32(len(line)))
			}
			return c.ReturnInt(statusEOF)
		},
	})
}

func (t *mountTable) nextLine() (string, bool) {
	if t.next == len(t.lines) {
		return "", false
	}
	t.next++
	return t.lines[t.next-1], true
}

func openMountTable(c *vm.Call) error {
	content, err := c.Host().ReadFile(cString(c, 0))
	if err != nil {
		return throwUnix(c, err)
	}
	fd, err := c.Host().Open(pathArg(c, 0), unix.O_RDONLY, 0) // gives the table its handle
	if err == nil {
		worldOf(c).mountTables[fd] = &mountTable{lines: slices.Collect(strings.Lines(string(content)))}
	}
	return returnStream(c, fd, err)
}

func nextMount(c *vm.Call) error {
	names := [...]string{"name", "dir", "fstype", "opts"}
	for {
		line, ok := worldOf(c).mountTables[streamArg(c)].nextLine()
		if !ok {
			return c.ReturnInt(statusEOF)
		}
		fields := strings.Fields(line)
		if len(fields) >= len(names) && fields[0][0] != '#' {
			for i, name := range names {
				c.SetRefField(c.Ref(1), name, c.NewBytes([]byte(mountEscapes.Replace(fields[i]))))
			}
			return c.ReturnInt(0)
		}
	}
}
