package vm

// Retry lets the other threads run, and then calls the native method again.
func (c *Call) Retry() error {
	c.thread.machine.Yield()
	return errNotYet
}
