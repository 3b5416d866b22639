// Package recording saves a run to a file, and decides whether a saved run can be replayed here. The
// layout of the file is package journal's. It is not offered as API.
package recording

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"os"
	"runtime"

	"example.com/vmdbg/debugger/hang"
	"example.com/vmdbg/debugger/outfile"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/classpath"
	"example.com/vmdbg/vm/journal"
	"example.com/vmdbg/vm/launch"
)

// Start has a new journal written to a file. If the recording ends before the run does, warn hears a
// sentence about it. The caller tells the file which machine's launch to await.
func Start(path string, j *journal.Journal, program *launch.Program, warn func(string)) (*outfile.File, error) {
	hash, err := hashOf(program.JDK)
	if err != nil {
		return nil, err
	}
	folder, _ := os.Getwd() // without one the program does not boot, and says so
	description, err := json.Marshal(header{
		Rules: vm.RulesVersion, Processor: runtime.GOARCH, JDKHash: hash, Folder: folder, Program: commandLineOf(program),
		Referenced: referencedBy(program),
	})
	if err != nil {
		return nil, err
	}
	file, err := outfile.Open(path, outfile.Private, program)
	if err == nil && !file.Claim() { // A program under vmdbg home passes its flags on to the java that it starts.
		_ = file.Close() // Nothing has been written.
		taken := path
		path = fmt.Sprint(taken, ".", os.Getpid())
		warn(fmt.Sprintf("Another run is recording in %s, so this one is saved in %s.", taken, path))
		file, err = outfile.Open(path, outfile.Private, program)
	}
	if err == nil {
		err = j.Record(file, description, func(reason string) {
			warn(fmt.Sprintf("The recording in %s ends here, because %s.", path, reason))
		})
	}
	if err != nil {
		return nil, fmt.Errorf("cannot record: %w", err)
	}
	return file, nil
}

func referencedBy(program *launch.Program) []string {
	if program.Mode != launch.Jar {
		return nil
	}
	path := classpath.OpenPath(program.ClassPath, program.JDK.Release)
	defer path.Close()
	entries := path.Entries()
	return entries[min(1, len(entries)):]
}

func hashOf(jdk *classpath.JDK) (string, error) {
	image, err := classpath.OpenImage(jdk)
	if err != nil {
		return "", err
	}
	hash := sha256.Sum256(image.Bytes())
	return hex.EncodeToString(hash[:]), image.Close()
}

// Diagnosed stores a hang's diagnosis, in the form of the hang event, if the run is being recorded.
func Diagnosed(j *journal.Journal, findings []hang.Finding, threads []hang.Party) {
	if !j.Recording() {
		return
	}
	diagnosis := struct {
		Findings []hang.Finding `json:"findings"`
		Threads  []hang.Party   `json:"threads,omitempty"`
	}{findings, threads}
	if text, err := json.Marshal(diagnosis); err == nil {
		j.Diagnosed(text)
	}
}
