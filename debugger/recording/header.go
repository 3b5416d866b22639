package recording

// The header is part of the file's format, so it has types of its own: a change to launch.Program
// cannot change what is written, or what an old file means. A name here never changes, and a new
// field's zero value must be what the recordings without it meant.

import (
	"example.com/vmdbg/vm/classpath"
	"example.com/vmdbg/vm/launch"
)

// header is all that a run depends on beside its journal.
type header struct {
	Rules     int         `json:"rules"`
	Processor string      `json:"processor"`
	JDKHash   string      `json:"jdkHash"`
	Folder    string      `json:"folder"`
	Program   commandLine `json:"program"`
	// Referenced is what the manifest of a -jar adds to the class path. Surefire deletes its jar after the run.
	Referenced []string `json:"referenced,omitempty"`
}

// commandLine is a launch.Program as it is stored.
type commandLine struct {
	JDK  jdk      `json:"JDK"`
	Mode mode     `json:"Mode"`
	Main string   `json:"Main"`
	Args []string `json:"Args,omitempty"`

	ClassPath  string            `json:"ClassPath,omitempty"`
	BootPath   string            `json:"BootPath,omitempty"`
	Patches    map[string]string `json:"Patches,omitempty"`
	Agents     []agent           `json:"Agents,omitempty"`
	Properties []property        `json:"Properties,omitempty"`

	Assertions       []assertion `json:"Assertions,omitempty"`
	UserAssertions   bool        `json:"UserAssertions,omitempty"`
	SystemAssertions bool        `json:"SystemAssertions,omitempty"`
	Preview          bool        `json:"Preview,omitempty"`

	Seed      *uint64   `json:"Seed,omitempty"`
	SeedFrom  string    `json:"SeedFrom,omitempty"`
	MaxHeap   int64     `json:"MaxHeap,omitempty"`
	StackSize int64     `json:"StackSize,omitempty"`
	Execution execution `json:"Execution,omitempty"`

	Processors        int  `json:"Processors,omitempty"`
	ExitOnOutOfMemory bool `json:"ExitOnOutOfMemory,omitempty"`
	PlainNullMessages bool `json:"PlainNullMessages,omitempty"`

	VMArguments []string `json:"VMArguments,omitempty"`
	SourceDirs  []string `json:"SourceDirs,omitempty"`
}

type jdk struct {
	Home    string `json:"Home"`
	Release int    `json:"Release"`
	Version string `json:"Version"`
}

type agent struct {
	Jar        string `json:"Jar"`
	Options    string `json:"Options,omitempty"`
	HasOptions bool   `json:"HasOptions,omitempty"`
}

type property struct {
	Key   string `json:"Key"`
	Value string `json:"Value"`
}

type assertion struct {
	Name    string `json:"Name"`
	Package bool   `json:"Package"`
	Enabled bool   `json:"Enabled"`
}

// A mode is 1 for a class, 2 for a jar and 3 for a module.
type mode int

// An execution is 0 by default, 1 for -Xint and 2 for -Xcomp.
type execution int

func commandLineOf(p *launch.Program) commandLine {
	return commandLine{
		JDK:  jdk{Home: p.JDK.Home, Release: p.JDK.Release, Version: p.JDK.Version},
		Mode: mode(p.Mode),
		Main: p.Main,
		Args: p.Args,

		ClassPath:  p.ClassPath,
		BootPath:   p.BootPath,
		Patches:    p.Patches,
		Properties: convert(p.Properties, func(p launch.Property) property { return property(p) }),
		Agents:     convert(p.Agents, func(a launch.Agent) agent { return agent(a) }),

		Assertions:       convert(p.Assertions, func(a launch.Assertion) assertion { return assertion(a) }),
		UserAssertions:   p.UserAssertions,
		SystemAssertions: p.SystemAssertions,
		Preview:          p.Preview,

		Seed:      p.Seed,
		SeedFrom:  p.SeedFrom,
		MaxHeap:   p.MaxHeap,
		StackSize: p.StackSize,
		Execution: execution(p.Execution),

		Processors:        p.Processors,
		ExitOnOutOfMemory: p.ExitOnOutOfMemory,
		PlainNullMessages: p.PlainNullMessages,

		VMArguments: p.VMArguments,
		SourceDirs:  p.SourceDirs,
	}
}

func (c *commandLine) program() *launch.Program {
	return &launch.Program{
		JDK:  &classpath.JDK{Home: c.JDK.Home, Release: c.JDK.Release, Version: c.JDK.Version},
		Mode: launch.Mode(c.Mode),
		Main: c.Main,
		Args: c.Args,

		ClassPath:  c.ClassPath,
		BootPath:   c.BootPath,
		Patches:    c.Patches,
		Properties: convert(c.Properties, func(p property) launch.Property { return launch.Property(p) }),
		Agents:     convert(c.Agents, func(a agent) launch.Agent { return launch.Agent(a) }),

		Assertions:       convert(c.Assertions, func(a assertion) launch.Assertion { return launch.Assertion(a) }),
		UserAssertions:   c.UserAssertions,
		SystemAssertions: c.SystemAssertions,
		Preview:          c.Preview,

		Seed:      c.Seed,
		SeedFrom:  c.SeedFrom,
		MaxHeap:   c.MaxHeap,
		StackSize: c.StackSize,
		Execution: launch.Execution(c.Execution),

		Processors:        c.Processors,
		ExitOnOutOfMemory: c.ExitOnOutOfMemory,
		PlainNullMessages: c.PlainNullMessages,

		VMArguments: c.VMArguments,
		SourceDirs:  c.SourceDirs,
	}
}

func convert[From, To any](list []From, each func(From) To) []To {
	var converted []To
	for _, element := range list {
		converted = append(converted, each(element))
	}
	return converted
}
