package link

import "example.com/vmdbg/vm/memory"

// Interest is what listeners want to hear of a method.
type Interest uint8

const (
	// Calls asks for Called, which may ask for Returned.
	Calls Interest = 1 << iota
	// Steps asks for Attempting and Executed, in the frames that a listener chooses.
	Steps
	// Locks asks for Locked and Unlocked.
	Locks
	// Log asks for Logged, which is far cheaper than Called and tells less.
	Log
)

// Stubs are the pieces of machine code through which a call can go on its way to a method.
type Stubs struct {
	// CallGo leaves machine code, and Log writes an entry of the call log and goes on.
	CallGo, Log memory.Addr
}

// entry is how calls get into a method. An observed method keeps its record's Budget at zero and its
// Entry away from its machine code, so that no call of it goes unseen.
type entry struct {
	// Offered says that a native method has been offered to the compiler.
	Offered   bool
	compiled  bool
	interests Interest
	budget    int32 // stands in for the record's while the method is observed
}

// IsCompiled reports whether calls of the method run machine code.
func (m *Method) IsCompiled() bool { return m.compiled }

// SetCompiled says that a compiler has put the method's machine code in its record's Entry.
func (m *Method) SetCompiled() {
	m.compiled = true
	m.record.Budget = 0
	m.setEntry(m.record.Entry)
}

// SetInterpreted sends calls to the interpreter again.
func (m *Method) SetInterpreted() {
	m.compiled = false
	m.setEntry(m.Class.registry.Stubs.CallGo)
}

// setEntry says where calls from machine code go, once listeners have heard of them.
func (m *Method) setEntry(entry memory.Addr) {
	m.record.Body = entry
	switch m.interests {
	case 0:
		m.record.Entry = entry
	case Log:
		m.record.Entry = m.Class.registry.Stubs.Log
	default:
		m.record.Entry = m.Class.registry.Stubs.CallGo
	}
}

// SetBudget says how many calls and loop rounds are left before the method is hot.
func (m *Method) SetBudget(budget int32) {
	if m.IsObserved() {
		m.budget = budget
	} else {
		m.record.Budget = budget
	}
}

// SpendBudget counts a call or a loop round that the interpreter did not. It reports whether the
// method is hot and has no machine code yet.
func (m *Method) SpendBudget() bool {
	budget := &m.record.Budget
	if m.IsObserved() {
		*budget = 0
		budget = &m.budget
	}
	switch {
	case m.compiled:
		*budget = 0
	case *budget > 0:
		*budget--
	default:
		return true
	}
	return false
}

// Interests is what listeners want to hear of the method.
func (m *Method) Interests() Interest { return m.interests }

// SetInterests changes the way of the method's calls to suit what listeners want to hear.
func (m *Method) SetInterests(interests Interest) {
	if !m.IsObserved() {
		m.budget = m.record.Budget
		m.record.Budget = 0
		m.record.Body = m.record.Entry
	}
	m.interests = interests
	m.setEntry(m.record.Body)
	if interests == 0 && m.HasRun() && m.Code != nil && !m.compiled {
		m.record.Budget = m.budget
	}
}

// IsObserved reports whether the method is being traced. Its calls must then all go through its
// Entry, unless it IsOnlyLogged.
func (m *Method) IsObserved() bool { return m.interests != 0 }

// IsOnlyLogged reports whether an entry in the call log is all that listeners want of a call.
func (m *Method) IsOnlyLogged() bool { return m.interests == Log }

// Hasten spends some more of the budget, but leaves it to a later call or loop round to run out.
func (m *Method) Hasten(cost int32) {
	if m.record.Budget > 0 && m.Code != nil {
		m.record.Budget = max(m.record.Budget-cost, 0)
	}
}
