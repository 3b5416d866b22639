package vm

// A run can be repeated from its journal only under the same rules, and only as far as the program
// does nothing that a journal cannot hold.

// BecauseOfC is the reason that JNI gives to Unrepeatable.
const BecauseOfC = "a JNI library has run, and its own state cannot be restored"

// Unrepeatable says that what the program does now could not be run again from a checkpoint. The
// reason completes "History begins late, because …".
func (m *Machine) Unrepeatable(reason string) {
	m.endRecording(reason)
	m.announceUnrepeatable(reason)
}

// endRecording is the journal's part of Unrepeatable. The replay of a recording stops at the same place.
func (m *Machine) endRecording(reason string) {
	if m.isLogging() {
		m.journal.StopAtEnd()
		m.journal.EndRecording(reason)
	}
}

// checkMappings comes before and after each run, since mapped files change without a call.
func (m *Machine) checkMappings() {
	if reason := m.host.Instability(); reason != "" && m.journal.Replaying() {
		m.journal.Diverge("%s", reason)
	} else if reason != "" {
		m.Unrepeatable(reason)
	}
}
