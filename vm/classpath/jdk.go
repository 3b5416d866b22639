// Package classpath finds class files: in a JDK's runtime image, and in the
// folders and jars of a user's class path. It is not offered as API.
package classpath

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// A JDK is an installed Java runtime whose class library vmdbg can boot.
type JDK struct {
	Home    string // absolute, with links followed
	Release int    // the feature release, such as 17
	Version string // the whole version, such as "17.0.11"
}

var supportedReleases = []int{17, 21, 25}

const howToChoose = "install JDK 17, 21 or 25 and name it with --jdk or JAVA_HOME"

// MaxClassVersion is the newest major class file version that the JDK accepts.
func (j *JDK) MaxClassVersion() int { return j.Release + 44 }

// Tool is the path at which the JDK keeps a program such as javac.
func (j *JDK) Tool(name string) string { return filepath.Join(j.Home, "bin", name) }

// ImagePath is the path of the JDK's runtime image.
func (j *JDK) ImagePath() string { return filepath.Join(j.Home, "lib", "modules") }

// FindJDK returns the JDK in dir; if dir is empty, the one in JAVA_HOME; else
// the one that holds the java on PATH. A JDK that was named and is unusable is
// an error: running on another one instead would hide the mistake.
func FindJDK(dir string, getenv func(string) string) (*JDK, error) {
	origin := "--jdk"
	if dir == "" {
		dir = getenv("JAVA_HOME")
		origin = "JAVA_HOME"
	}
	if dir == "" {
		java, ok := javaOnPath(getenv("PATH"))
		if !ok {
			return nil, errors.New("no JDK found: JAVA_HOME is not set and there is no java on PATH; " + howToChoose)
		}
		dir = filepath.Dir(filepath.Dir(java))
		origin = "the java on PATH"
	}
	jdk, err := readJDK(dir)
	if err != nil {
		return nil, fmt.Errorf("%s (from %s) %w; %s", dir, origin, err, howToChoose)
	}
	return jdk, nil
}

// javaOnPath is exec.LookPath for a PATH that need not be this process's own.
func javaOnPath(path string) (string, bool) {
	for _, dir := range filepath.SplitList(path) {
		java, err := filepath.EvalSymlinks(filepath.Join(dir, "java"))
		if err != nil {
			continue
		}
		info, err := os.Stat(java)
		if err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0 {
			return java, true
		}
	}
	return "", false
}

// readJDK words its errors to follow the name of the folder.
func readJDK(dir string) (*JDK, error) {
	home, err := filepath.Abs(dir)
	if err == nil {
		home, err = filepath.EvalSymlinks(home)
	}
	if err != nil {
		return nil, fmt.Errorf("is not a JDK: %w", err)
	}
	release, err := os.ReadFile(filepath.Join(home, "release"))
	if err != nil {
		return nil, fmt.Errorf("is not a JDK: %w", err)
	}
	jdk := &JDK{Home: home}
	for line := range strings.Lines(string(release)) {
		if version, ok := strings.CutPrefix(strings.TrimSpace(line), "JAVA_VERSION="); ok {
			jdk.Version = strings.Trim(version, `"`)
		}
	}
	jdk.Release = featureRelease(jdk.Version)
	if jdk.Release == 0 {
		return nil, errors.New("is not a JDK: its release file gives no JAVA_VERSION")
	}
	if !slices.Contains(supportedReleases, jdk.Release) {
		return nil, fmt.Errorf("is JDK %d, which is not supported", jdk.Release)
	}
	if _, err := os.Stat(jdk.ImagePath()); err != nil {
		return nil, fmt.Errorf("has no class library: %w", err)
	}
	return jdk, nil
}

// featureRelease gives 17 for "17.0.11" or "17-ea", 8 for "1.8.0_392", and 0 for nonsense.
func featureRelease(version string) int {
	version = strings.TrimPrefix(version, "1.")
	rest := strings.TrimLeft(version, "0123456789")
	release, _ := strconv.Atoi(version[:len(version)-len(rest)])
	return release
}
