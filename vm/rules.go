package vm

// A journal fits only a machine that runs the program exactly as the recording machine did. So
// whatever changes a tick, the boot, the collector's timing or a native method's calls on the host
// is a field of Rules, and the old behaviour stays for the versions that lack it. Other code reads
// the fields and never compares versions. See docs/recording-format.md.

// RulesVersion is the version of the rules that every new run follows.
const RulesVersion = 2

// Rules holds all that differs between the versions that this machine can replay. The zero value of
// each field is the behaviour of version 1.
type Rules struct {
	Version int

	// HostUserIDs says that the process's user and group ids are asked of the host, and so journalled.
	HostUserIDs bool
	// StartsManagementAgent says that a property of com.sun.management starts the JDK's JMX server.
	StartsManagementAgent bool
	// CollectsBulkSooner says that large arrays of primitives give the heap less room to grow.
	CollectsBulkSooner bool
	// LinksLikeHotSpot says that catch types, method handles and calls through a subtype get all of
	// HotSpot's checks and no more, as do the tables of local variables.
	LinksLikeHotSpot bool
	// ListsOnlyLocatedPackages says that the bootstrap loader's packages leave out those of its proxies.
	ListsOnlyLocatedPackages bool
	// BootsLikeHotSpot says that the boot initialises all the classes that HotSpot's does.
	BootsLikeHotSpot bool
	// WholeManagement says that the beans measure threads and compilers, have options, diagnostic commands
	// and notifications, and read a container's limits.
	WholeManagement bool
	// JavaAgents says that java.lang.instrument and the attach API work.
	JavaAgents bool
	// UnloadsClasses says that a major collection frees the loaders and hidden classes that nothing reaches.
	UnloadsClasses bool
	// JDKLibraries says that the JDK's libraries that need only JNI, such as Java2D's, are loaded and not refused.
	JDKLibraries bool
	// ForeignFunctions says that Linker and SymbolLookup work, and are not refused.
	ForeignFunctions bool
	// KeepsSignalsIgnored says that the signals that shut down are left alone if they are ignored, or under -Xrs.
	KeepsSignalsIgnored bool
	// LocaleFileNames says that java.io spells names in the locale's encoding rather than in UTF-8, and
	// finds a canonical path for a name that is too long to exist.
	LocaleFileNames bool
	// WaitsLikeTheKernel says that opening a named pipe waits for a writer, that a blocked write leaves an
	// error for the next one, that a full backlog fails a connection that may not block, and that a
	// stream's blocked call outlives a close.
	WaitsLikeTheKernel bool
	// OwnDeflater says that Deflater gives zlib's bytes, from vmdbg's own code rather than a library.
	OwnDeflater bool
	// PinsCarriers says that pinned virtual threads keep the others from running, up to JDK 23.
	PinsCarriers bool
	// JournalledChoices says that the recording of a seeded run holds each answer of its strategy.
	JournalledChoices bool
	// LongLoneTurns says that a thread which has the processor to itself gets longer turns.
	LongLoneTurns bool
	// AdaptiveNursery says that the nursery grows while much of what outlives it dies soon after.
	AdaptiveNursery bool
	// NativeCryptography says that the inner loops of digests, CRC32C, GHASH and modular powers are native methods.
	NativeCryptography bool
	// NativeUnalignedAccess says that Unsafe's unaligned accessors, under every ByteBuffer, are native methods.
	NativeUnalignedAccess bool
}

// RulesOf returns the rules of a version, and reports whether this machine knows that version.
func RulesOf(version int) (Rules, bool) {
	rules := Rules{Version: version}
	if version >= 2 {
		rules.HostUserIDs = true
		rules.StartsManagementAgent = true
		rules.CollectsBulkSooner = true
		rules.LinksLikeHotSpot = true
		rules.ListsOnlyLocatedPackages = true
		rules.BootsLikeHotSpot = true
		rules.WholeManagement = true
		rules.JavaAgents = true
		rules.UnloadsClasses = true
		rules.JDKLibraries = true
		rules.ForeignFunctions = true
		rules.KeepsSignalsIgnored = true
		rules.LocaleFileNames = true
		rules.WaitsLikeTheKernel = true
		rules.OwnDeflater = true
		rules.PinsCarriers = true
		rules.JournalledChoices = true
		rules.LongLoneTurns = true
		rules.AdaptiveNursery = true
		rules.NativeCryptography = true
		rules.NativeUnalignedAccess = true
	}
	return rules, version >= 1 && version <= RulesVersion
}

// CurrentRules returns the rules of a new run.
func CurrentRules() Rules {
	rules, _ := RulesOf(RulesVersion)
	return rules
}

// Rules returns the rules that this run follows.
func (m *Machine) Rules() *Rules { return &m.rules }
