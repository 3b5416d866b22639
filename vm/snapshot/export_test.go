package snapshot

// NewKeeperWithoutTracking is a Keeper as it is where userfaultfd is forbidden.
func NewKeeperWithoutTracking() *Keeper {
	k := NewKeeper()
	k.pages.writes.unavailable = true
	return k
}
