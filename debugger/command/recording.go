package command

import (
	"encoding/json"
	"fmt"

	"al.essio.dev/pkg/shellescape"

	"example.com/vmdbg/debugger"
	"example.com/vmdbg/debugger/recording"
)

// Recorded describes a recording.
type Recorded struct {
	Arguments []string `json:"arguments"`
	Folder    string   `json:"folder"`
	JDK       string   `json:"jdk"`
	Ending    string   `json:"ending"`
	Cut       bool     `json:"cut"`
}

// Text has the command as a shell would take it.
func (r Recorded) Text() string {
	return fmt.Sprintf("A recording of: vmdbg run %s\nIt was made in %s on JDK %s, and ends because %s.",
		debugger.Escape(shellescape.QuoteCommand(r.Arguments)), debugger.Escape(r.Folder), debugger.Escape(r.JDK), debugger.Escape(r.Ending))
}

// ShowRecording prints what a recording says without being replayed: its command, output and diagnosis.
func ShowRecording(p *Printer, r *recording.Recording) {
	p.Print(Outcome{Command: "replay", Result: Recorded{r.Command(), r.Folder, r.Program.JDK.Version, r.Ending, r.Cut}})
	for _, output := range r.Output {
		_, _ = p.program[output.Stream-1].Write(output.Text) // Err has it
	}
	var diagnosis Hang
	if json.Unmarshal(r.Diagnosis, &diagnosis) == nil {
		p.Print(Outcome{Result: diagnosis})
	}
}
