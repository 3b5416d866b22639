package recording

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/classpath"
	"example.com/vmdbg/vm/journal"
	"example.com/vmdbg/vm/launch"
)

// A Recording is a saved run.
type Recording struct {
	*journal.Recording
	// Program is the recorded command line, and Folder its working folder.
	Program      *launch.Program
	Folder       string
	RulesVersion int
	// The run needs that architecture, and the JDK whose lib/modules has that SHA-256.
	Processor, JDKHash string
	referenced         []string

	// Local is the program with its JDK and its classes where they are on this computer. Match sets it.
	Local *launch.Program
	// Rules are those of the header's version. Match sets them.
	Rules vm.Rules
}

// Open reads a recording.
func Open(path string) (*Recording, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	contents, err := journal.Read(file)
	if err != nil {
		return nil, fmt.Errorf("%s %w", path, err)
	}
	var h header
	if err := json.Unmarshal(contents.Header, &h); err != nil || h.Program.JDK.Release == 0 {
		return nil, fmt.Errorf("%s is damaged: it does not say what was run", path)
	}
	return &Recording{
		Recording: contents, Program: h.Program.program(), Folder: h.Folder,
		RulesVersion: h.Rules, Processor: h.Processor, JDKHash: h.JDKHash, referenced: h.Referenced,
	}, nil
}

// Command is the recorded run as arguments for vmdbg run.
func (r *Recording) Command() (words []string) {
	p := r.Program
	if p.Seed != nil {
		words = append(words, "--seed", strconv.FormatUint(*p.Seed, 10))
	}
	return append(words, p.JavaArguments()...)
}

// Match finds the JDK for a replay, in jdkDir unless that is empty, and looks at the classes. Its
// error names what differs from the recorded run.
func (r *Recording) Match(jdkDir string) error {
	rules, known := vm.RulesOf(r.RulesVersion)
	switch {
	case !known:
		return fmt.Errorf("it follows version %d of the replay rules, and this vmdbg knows versions 1 to %d", r.RulesVersion, vm.RulesVersion)
	case r.Processor != runtime.GOARCH:
		return fmt.Errorf("it was made on %q, and this is %s", r.Processor, runtime.GOARCH)
	}
	jdk, err := r.findJDK(jdkDir)
	if err != nil {
		return err
	}
	r.Rules = rules
	r.Local = r.localProgram(jdk)
	return r.compareClasses()
}

// findJDK tries the place where the JDK was, and then the usual ones.
func (r *Recording) findJDK(dir string) (*classpath.JDK, error) {
	recorded := r.Program.JDK
	dirs := []string{dir}
	if dir == "" {
		dirs = []string{recorded.Home, ""}
	}
	var problem string
	for _, dir := range dirs {
		jdk, err := classpath.FindJDK(dir, os.Getenv)
		var hash string
		if err == nil {
			hash, err = hashOf(jdk)
		}
		switch {
		case err != nil:
			problem = err.Error()
		case hash == r.JDKHash && jdk.Release == recorded.Release:
			return jdk, nil
		default:
			problem = fmt.Sprintf("JDK %s at %s has %.12s; name the right one with --jdk", jdk.Version, jdk.Home, hash)
		}
	}
	return nil, fmt.Errorf("the JDK differs: it needs JDK %s whose lib/modules has the hash %.12s, but %s", recorded.Version, r.JDKHash, problem)
}

// localProgram looks for each relative path in the recorded working folder, and else in the present one.
func (r *Recording) localProgram(jdk *classpath.JDK) *launch.Program {
	locate := func(paths string) string {
		elements := filepath.SplitList(paths)
		for i, element := range elements {
			there := filepath.Join(r.Folder, element)
			_, err := os.Stat(there)
			if !filepath.IsAbs(element) && !errors.Is(err, fs.ErrNotExist) {
				elements[i] = there
			}
		}
		return strings.Join(elements, ":")
	}
	local := *r.Program
	local.JDK = jdk
	local.ClassPath = strings.Join(append([]string{locate(local.ClassPath)}, r.referenced...), ":")
	local.BootPath = locate(local.BootPath)
	local.Properties = slices.Clone(local.Properties)
	for i, property := range local.Properties {
		if property.Key == "jdk.module.path" {
			local.Properties[i].Value = locate(property.Value)
		}
	}
	return &local
}

// compareClasses lets a class pass that is gone, since the journal has its bytes. One that has changed
// would replay as well, but beside source that is no longer its own.
func (r *Recording) compareClasses() error {
	const mostNamed = 5
	path := r.Local.OpenPath()
	defer path.Close()
	var changed []string
	for _, class := range r.Classes {
		file, origin, err := path.Class(class.Name)
		if err == nil && sha256.Sum256(file) != class.Hash {
			changed = append(changed, strings.ReplaceAll(class.Name, "/", ".")+" in "+origin)
		}
	}
	switch {
	case len(changed) == 0:
		return nil
	case len(changed) == 1:
		return fmt.Errorf("class %s has changed since; put the recorded version back, or move this one away", changed[0])
	case len(changed) > mostNamed:
		changed = append(changed[:mostNamed], fmt.Sprintf("%d more", len(changed)-mostNamed))
	}
	return fmt.Errorf("classes have changed since: %s; put the recorded versions back, or move these away", strings.Join(changed, ", "))
}
