// Package hang explains why a program is stuck. It is not offered as API.
//
// Almost nothing is recorded while the program runs. When there is reason to look, the package reads
// the stacks of the blocked threads and the JDK's own structures, and builds a wait-for graph: a
// thread leads to what it waits for, and that leads to the threads which must act first. Cycles and
// dead ends in the graph are the findings. Where other threads can still act, each wait is judged by
// whether one of them could end it (liveness.go). It runs no Java and changes nothing that Java can see.
package hang

// A Kind is a way to hang.
type Kind string

// The kinds of hang, in the order in which they are reported.
const (
	Deadlock       Kind = "deadlock"
	PoolStarvation Kind = "pool-starvation"
	AbandonedLock  Kind = "abandoned-lock"
	Spin           Kind = "spin"
	IOWait         Kind = "io-wait"
	NoWaker        Kind = "no-waker"
	IdleThreads    Kind = "idle-threads"
)

// A Finding is one hang.
type Finding struct {
	Kind    Kind     `json:"kind"`
	Threads []string `json:"threads"` // the guilty, then those that are locked out by them
	Certain bool     `json:"certain"` // else it is a suspicion
	Summary string   `json:"summary"`
	Parties []Party  `json:"parties"`         // the same threads in detail, the guiltiest first
	Cycle   []Link   `json:"cycle,omitempty"` // each link leads to the next, and the last to the first
	Notes   []string `json:"notes,omitempty"`
	Causes  []Cause  `json:"causes,omitempty"`
	// Alike is how many more findings of the same kind, at the same places, this one stands for.
	// Threads has their threads too.
	Alike int `json:"alike,omitempty"`
	// Bystanders only wait for the threads above to finish.
	Bystanders []string `json:"bystanders,omitempty"`
}

// A CauseKind is a way to bring a hang about.
type CauseKind string

// The kinds of cause.
const (
	Queued CauseKind = "queued" // the task that would end the wait has not started
	Took   CauseKind = "took"   // a permit or pooled item was taken and not given back
	Failed CauseKind = "failed" // the task that would have ended the wait has died
)

// A Cause is what has brought a hang about.
type Cause struct {
	Kind      CauseKind `json:"kind"`
	Summary   string    `json:"summary"`
	Thread    string    `json:"thread,omitempty"`
	At        *Place    `json:"at,omitempty"`
	Exception string    `json:"exception,omitempty"`
}

// A Party is a thread, which may stand for others that are in the same state at the same place.
type Party struct {
	ThreadID int      `json:"threadId"` // 0 if it has ended
	Thread   string   `json:"thread"`
	Alike    int      `json:"alike,omitempty"` // how many others it stands for
	Doing    string   `json:"doing"`           // such as "waits to lock Ledger.lock (ReentrantLock#3)"
	At       *Place   `json:"at,omitempty"`
	Holds    []Hold   `json:"holds,omitempty"`
	Notes    []string `json:"notes,omitempty"`
}

// A Place is a line of the program's own code, or of the JDK's in a thread that has no other.
type Place struct {
	Method string `json:"method"` // such as Ledger.post
	File   string `json:"file,omitempty"`
	Line   int    `json:"line"`  // -1 if unknown
	Depth  int    `json:"depth"` // of its frame in the thread's stack
	Source string `json:"source,omitempty"`
}

// A Hold is a lock that a thread has.
type Hold struct {
	Lock  string `json:"lock"`
	Taken *Place `json:"taken,omitempty"` // nil if the method that took it has returned
}

// A Link is one step of a cycle.
type Link struct {
	Thread   string `json:"thread"`
	WaitsFor string `json:"waitsFor"`
	Relation string `json:"relation"` // of that to the next thread, such as "held by"
}

// A Lock is a monitor or lock that is held or awaited.
type Lock struct {
	Name    string  `json:"name"`
	Owners  []Party `json:"owners"` // each At is where it took the lock, if that is known
	Waiters []Party `json:"waiters"`
}

// A Group is threads in one state with equal stacks, described by the first of them.
type Group struct {
	Party
	ThreadIDs []int `json:"threadIds"`
}
