package main

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"example.com/vmdbg/cmd/vmdbg/internal/jdkhome"
	"example.com/vmdbg/vm/classpath"
	"example.com/vmdbg/vm/launch"
)

func homeMain(args []string) int {
	flags, _ := newRunFlags("home")
	jdkDir := flags.String("jdk", "", jdkUsage)
	dir, runFlags := "", args
	if len(args) > 0 && !strings.HasPrefix(args[0], "-") {
		dir, runFlags = args[0], args[1:]
	}
	// The flags are checked now, since whoever starts the folder's java may never show a complaint.
	if err := launch.CheckOptions(runFlags, flags); err != nil {
		return parseFailure(err, flags)
	}
	if dir == "" {
		return complain(exitUsage, errors.New("home takes a folder, and then any flags of run"))
	}
	jdk, err := classpath.FindJDK(*jdkDir, os.Getenv)
	if err != nil {
		return complain(exitUsage, err)
	}
	if err := jdkhome.Make(dir, jdk, runFlags); err != nil {
		return complain(exitFailure, err)
	}
	fmt.Printf("%s is now JDK %s, with vmdbg as its bin/java.\n", dir, jdk.Version)
	return 0
}
