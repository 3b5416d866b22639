package main

import (
	"errors"
	"fmt"
	"os"

	"example.com/vmdbg/vm/classpath"
	"example.com/vmdbg/vm/natives"
)

func nativesMain(args []string) int {
	flags := newFlags("natives")
	home := flags.String("jdk", "", "")
	if err := flags.Parse(args); err != nil {
		return complain(exitUsage, fmt.Errorf("%w; usage: vmdbg natives [--jdk DIR]", err))
	}
	if flags.NArg() > 0 {
		return complain(exitUsage, fmt.Errorf("unexpected argument %q; usage: vmdbg natives [--jdk DIR]", flags.Arg(0)))
	}
	jdk, err := classpath.FindJDK(*home, os.Getenv)
	if err != nil {
		return complain(exitUsage, err)
	}
	image, err := classpath.OpenImage(jdk)
	if err != nil {
		return complain(exitFailure, err)
	}
	missing, err := natives.Missing(image, "java.base")
	if err := errors.Join(err, image.Close()); err != nil {
		return complain(exitFailure, err)
	}
	for _, method := range missing {
		fmt.Println(method)
	}
	return 0
}
