package host

// Pipe returns the two ends of a new pipe.
func (h *Host) Pipe() (read, write FD, err error) {
	p, err := ask(h, call{callPipe, "Pipe", acts, noFD, ""}, func(d *direct) (pair[FD, FD], error) { return both(d.Pipe()) })
	return p.First, p.Second, err
}

// Poll returns the conditions that hold now, among those wanted and the errors.
func (h *Host) Poll(interest Interest) Events {
	return learn(h, call{callPoll, "Poll", looks, interest.FD, ""}, func(d *direct) Events { return d.Poll(interest) })
}

// Socket returns a new socket in blocking mode, with the arguments of socket(2).
func (h *Host) Socket(family, kind, protocol int) (FD, error) {
	return ask(h, call{callSocket, "Socket", acts, noFD, ""}, func(d *direct) (FD, error) { return d.Socket(family, kind, protocol) })
}

// SocketPair returns two Unix stream sockets that are connected to each other.
func (h *Host) SocketPair() (FD, FD, error) {
	p, err := ask(h, call{callSocketPair, "SocketPair", acts, noFD, ""}, func(d *direct) (pair[FD, FD], error) { return both(d.SocketPair()) })
	return p.First, p.Second, err
}

// Bind gives a socket its local address.
func (h *Host) Bind(fd FD, local Address) error {
	return h.order(call{callBind, "Bind", acts, fd, ""}, func(d *direct) error { return d.Bind(fd, local) })
}

// Listen lets a socket accept connections.
func (h *Host) Listen(fd FD, backlog int) error {
	return h.order(call{callListen, "Listen", acts, fd, ""}, func(d *direct) error { return d.Listen(fd, backlog) })
}

// Connect starts or, called again once the socket is Writable, finishes a connection.
func (h *Host) Connect(fd FD, remote Address) error {
	return h.order(call{callConnect, "Connect", acts, fd, ""}, func(d *direct) error { return d.Connect(fd, remote) })
}

// Disconnect lets a connected datagram socket talk to anybody again.
func (h *Host) Disconnect(fd FD) error {
	return h.order(call{callDisconnect, "Disconnect", acts, fd, ""}, func(d *direct) error { return d.Disconnect(fd) })
}

// Accept returns the next connection, in blocking mode, and its remote address.
func (h *Host) Accept(fd FD) (FD, Address, error) {
	p, err := ask(h, call{callAccept, "Accept", acts, fd, ""}, func(d *direct) (pair[FD, Address], error) { return both(d.Accept(fd)) })
	return p.First, p.Second, err
}

// Shutdown ends one or both directions of a connection, as shutdown(2) does.
func (h *Host) Shutdown(fd FD, how int) error {
	return h.order(call{callShutdown, "Shutdown", acts, fd, ""}, func(d *direct) error { return d.Shutdown(fd, how) })
}

// LocalAddress returns the address that a socket is bound to.
func (h *Host) LocalAddress(fd FD) (Address, error) {
	return ask(h, call{callLocalAddress, "LocalAddress", looks, fd, ""}, func(d *direct) (Address, error) { return d.LocalAddress(fd) })
}

// RemoteAddress returns the address that a socket is connected to.
func (h *Host) RemoteAddress(fd FD) (Address, error) {
	return ask(h, call{callRemoteAddress, "RemoteAddress", looks, fd, ""}, func(d *direct) (Address, error) { return d.RemoteAddress(fd) })
}

// SetOption sets an option from a value in the kernel's layout.
func (h *Host) SetOption(fd FD, option SocketOption, value []byte) error {
	return h.order(call{callSetOption, "SetOption", acts, fd, ""}, func(d *direct) error { return d.SetOption(fd, option, value) })
}

// IntOption returns an option whose value is an integer.
func (h *Host) IntOption(fd FD, option SocketOption) (int, error) {
	return ask(h, call{callIntOption, "IntOption", looks, fd, ""}, func(d *direct) (int, error) { return d.IntOption(fd, option) })
}

// SetIntOption sets an option whose value is an integer.
func (h *Host) SetIntOption(fd FD, option SocketOption, value int) error {
	return h.order(call{callSetIntOption, "SetIntOption", acts, fd, ""}, func(d *direct) error { return d.SetIntOption(fd, option, value) })
}

// Interfaces returns the network interfaces in the order of their indexes.
func (h *Host) Interfaces() ([]Interface, error) {
	return ask(h, call{callInterfaces, "Interfaces", looks, noFD, ""}, (*direct).Interfaces)
}

// EpollCreate returns a new epoll instance. It is Readable while it has events.
func (h *Host) EpollCreate() (FD, error) {
	return ask(h, call{callEpollCreate, "EpollCreate", acts, noFD, ""}, (*direct).EpollCreate)
}

// EpollControl adds, changes or removes an interest, as epoll_ctl(2) does.
func (h *Host) EpollControl(epoll FD, operation int, interest EpollEvent) error {
	return h.order(call{callEpollControl, "EpollControl", acts, epoll, ""}, func(d *direct) error { return d.EpollControl(epoll, operation, interest) })
}

// EpollEvents returns up to limit events that are pending now.
func (h *Host) EpollEvents(epoll FD, limit int) ([]EpollEvent, error) {
	return ask(h, call{callEpollEvents, "EpollEvents", looks, epoll, ""}, func(d *direct) ([]EpollEvent, error) { return d.EpollEvents(epoll, limit) })
}

// EventCounter returns a new eventfd(2).
func (h *Host) EventCounter() (FD, error) {
	return ask(h, call{callEventCounter, "EventCounter", acts, noFD, ""}, (*direct).EventCounter)
}

// InotifyCreate returns a new inotify(7) instance.
func (h *Host) InotifyCreate() (FD, error) {
	return ask(h, call{callInotifyCreate, "InotifyCreate", acts, noFD, ""}, (*direct).InotifyCreate)
}

// InotifyAdd watches path for the events in mask and returns the watch's number.
func (h *Host) InotifyAdd(fd FD, path string, mask uint32) (int, error) {
	return ask(h, call{callInotifyAdd, "InotifyAdd", acts, fd, path}, func(d *direct) (int, error) { return d.InotifyAdd(fd, path, mask) })
}

// InotifyRemove ends a watch made by InotifyAdd.
func (h *Host) InotifyRemove(fd FD, watch int) error {
	return h.order(call{callInotifyRemove, "InotifyRemove", acts, fd, ""}, func(d *direct) error { return d.InotifyRemove(fd, watch) })
}
