// Package build makes Maven and Gradle run their tests on vmdbg, with no change to the project. It is
// not offered as API.
package build

import (
	_ "embed"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"example.com/vmdbg/cmd/vmdbg/internal/jdkhome"
	"example.com/vmdbg/ui/attach"
	"example.com/vmdbg/vm/classpath"
)

//go:embed init.gradle
var gradleScript []byte

// A Setup says how the test JVMs are to start.
type Setup struct {
	Dir      string   // an empty folder that lasts as long as the build
	JDK      string   // an absolute path, or empty for the one that the build would use
	RunFlags []string // none has a space in it
	Address  string   // of attach.Forks
}

// A Tool is a kind of build.
type Tool struct {
	names []string
	// Advice says what to check if no test has run on vmdbg.
	Advice string
	adapt  func(*exec.Cmd, Setup) error
}

var tools = []Tool{
	{
		[]string{"mvn", "mvnw", "mvnd"},
		"The goal must run tests, and the pom must let Surefire fork and set no <jvm>.",
		adaptMaven,
	},
	{
		[]string{"gradle", "gradlew"},
		"The build must run a task of the type Test, with tests that match any filter.",
		adaptGradle,
	},
}

// ToolOf returns the tool that a command line starts.
func ToolOf(command []string) (Tool, error) {
	const usage = "as in: vmdbg test -- mvn test -Dtest=BankTest"
	if len(command) == 0 {
		return Tool{}, errors.New("test takes the command of a build, " + usage)
	}
	for _, tool := range tools {
		if slices.Contains(tool.names, filepath.Base(command[0])) {
			return tool, nil
		}
	}
	return Tool{}, fmt.Errorf("%s is not mvn, gradle or one of their wrappers, %s; for another tool, see `vmdbg home`", command[0], usage)
}

// Command is the user's command, with what makes it use vmdbg.
func (t Tool) Command(command []string, setup Setup) (*exec.Cmd, error) {
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Env = os.Environ()
	return cmd, t.adapt(cmd, setup)
}

// Surefire and Failsafe both fork the java that the property jvm names, in the build's own environment.
func adaptMaven(cmd *exec.Cmd, setup Setup) error {
	jdk, err := classpath.FindJDK(setup.JDK, os.Getenv)
	if err != nil {
		return err
	}
	home := filepath.Join(setup.Dir, "jdk")
	cmd.Args = append(cmd.Args, "-Djvm="+filepath.Join(home, "bin", "java"))
	cmd.Env = append(cmd.Env, attach.ForksVariable+"="+setup.Address)
	return jdkhome.Make(home, jdk, setup.RunFlags)
}

// Gradle's daemon takes on the environment of each build. The script needs all projects configured afresh.
func adaptGradle(cmd *exec.Cmd, setup Setup) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	script := filepath.Join(setup.Dir, "vmdbg.gradle")
	cmd.Args = slices.Insert(cmd.Args, 1, "--init-script", script,
		"-Dorg.gradle.configureondemand=false", "-Dorg.gradle.configuration-cache=false", "-Dorg.gradle.unsafe.configuration-cache=false")
	cmd.Env = append(cmd.Env,
		"VMDBG_TEST_PROGRAM="+self,
		"VMDBG_TEST_HOMES="+setup.Dir,
		"VMDBG_TEST_JDK="+setup.JDK,
		"VMDBG_TEST_FLAGS="+strings.Join(setup.RunFlags, " "),
		"VMDBG_TEST_ADDRESS="+setup.Address,
	)
	return os.WriteFile(script, gradleScript, 0o600)
}
