package journal

import (
	"fmt"
	"strings"
)

// Effects counts what a stretch of a run has done to the outside world.
type Effects struct {
	Output      int64 // bytes written to standard output and standard error
	FileBytes   int64 // bytes written to files
	FileChanges int64 // files that were opened to write, made, moved, removed or given other attributes
	Sent        int64 // bytes written to sockets and pipes
	Consumed    int64 // bytes read from sockets, pipes and standard input, which will not come again
	Processes   int64 // processes that were started or signalled
}

func (e Effects) since(earlier Effects) Effects {
	return Effects{
		e.Output - earlier.Output, e.FileBytes - earlier.FileBytes, e.FileChanges - earlier.FileChanges,
		e.Sent - earlier.Sent, e.Consumed - earlier.Consumed, e.Processes - earlier.Processes,
	}
}

// String lists the effects, such as "printed 12 bytes and made 1 change to files". It is empty if there are none.
func (e Effects) String() string {
	var parts []string
	for _, part := range []struct {
		count             int64
		format, one, many string
	}{
		{e.Output, "printed %d %s", "byte", "bytes"},
		{e.FileBytes, "wrote %d %s to files", "byte", "bytes"},
		{e.FileChanges, "made %d %s to the file system", "change", "changes"},
		{e.Sent, "sent %d %s through sockets or pipes", "byte", "bytes"},
		{e.Consumed, "used up %d %s of input", "byte", "bytes"},
		{e.Processes, "started or signalled %d %s", "process", "processes"},
	} {
		if part.count == 1 {
			parts = append(parts, fmt.Sprintf(part.format, 1, part.one))
		} else if part.count > 1 {
			parts = append(parts, fmt.Sprintf(part.format, part.count, part.many))
		}
	}
	if last := len(parts) - 1; last > 0 {
		return strings.Join(parts[:last], ", ") + " and " + parts[last]
	}
	return strings.Join(parts, "")
}
