package host

import "os"

// Identity is the real and effective user and group of the process.
type Identity struct {
	User, EffectiveUser   int
	Group, EffectiveGroup int
}

// Identity returns the ids of the program's user and group.
func (h *Host) Identity() Identity {
	return learn(h, call{callIdentity, "Identity", looks, noFD, ""}, func(*direct) Identity { return h.UnloggedIdentity() })
}

// UnloggedIdentity is Identity for the replay of a recording whose journal does not hold it.
func (*Host) UnloggedIdentity() Identity {
	return Identity{os.Getuid(), os.Geteuid(), os.Getgid(), os.Getegid()}
}
