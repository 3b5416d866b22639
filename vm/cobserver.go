package vm

import "time"

// A CObserver looks into the C that a machine's threads run, for those who explain or measure the program.
type CObserver interface {
	// Activity says what a thread that waits for its C is doing there.
	Activity(*Thread) CActivity
	// MayAwaitMutex is a cheap test that holds for each thread whose Activity has a Mutex.
	MayAwaitMutex(*Thread) bool
	// Callers lists the C frames of a native frame that has called back into Java, newest first.
	Callers(*Thread, Frame) []CPlace
	// Sample looks at the threads that are running C, once in each period, until stop is called.
	// Take is called between turns for those that are still there. Latest claims what has been seen
	// of a thread since then, and is for one whose C has just returned.
	Sample(period time.Duration, take func(CSample)) (latest func(*Thread) []CPlace, stop func())
}

// A CPlace is a point in a C function. Its File is empty if that is unknown.
type CPlace struct {
	Function, Library, File string
	Line                    int
}

// CActivity is the zero value if nothing can be seen.
type CActivity struct {
	// At describes the newest frame that is not the system's.
	At string
	// Busy says that the thread is computing, and not blocked in the kernel.
	Busy bool
	// Mutex names the pthread mutex that it waits for without a timeout, if any, and Holder the thread
	// that has it. Owner is the Java thread that must act first, if there is one.
	Mutex, Holder string
	Owner         *Thread
}

// A CSample is time that a thread has spent in C. Thread is nil if C has started it and not attached it.
type CSample struct {
	Thread  *Thread
	Name    string
	Frames  []CPlace
	Elapsed time.Duration
}
