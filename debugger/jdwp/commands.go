package jdwp

// An effect is what a command does to the program.
type effect int

const (
	// observes is for the commands that read, or that ask for events.
	observes effect = iota
	// allocates is for those that make objects or call methods. In a replay they are undone.
	allocates
	// changes is for those whose whole purpose is to change the program. A replay refuses them.
	changes
)

// A command reads its arguments from in and writes its reply to out.
type command struct {
	run    func(c *client, in *reader, out *writer)
	effect effect
}

// commandFor looks a command up by its set and number. Its run is nil if there is none.
func commandFor(code uint16) command {
	var set map[byte]command
	switch code >> 8 {
	case 1:
		set = virtualMachineCommands()
	case 2:
		set = referenceTypeCommands()
	case 3: // ClassType
		set = map[byte]command{
			1: {run: superclass},
			2: {setStaticValues, changes},
			3: {invokeStatic, allocates},
			4: {newInstance, allocates},
		}
	case 4: // ArrayType
		set = map[byte]command{1: {newArray, allocates}}
	case 5: // InterfaceType
		set = map[byte]command{1: {invokeStatic, allocates}}
	case 6:
		set = methodCommands()
	case 9:
		set = objectCommands()
	case 10: // StringReference
		set = map[byte]command{1: {run: stringValue}}
	case 11:
		set = threadCommands()
	case 12: // ThreadGroupReference
		set = map[byte]command{1: {run: groupName}, 2: {run: groupParent}, 3: {run: groupChildren}}
	case 13: // ArrayReference
		set = map[byte]command{1: {run: arrayLength}, 2: {run: arrayValues}, 3: {setArrayValues, changes}}
	case 14: // ClassLoaderReference
		set = map[byte]command{1: {run: visibleClasses}}
	case 15: // EventRequest
		set = map[byte]command{1: {run: setRequest}, 2: {run: clearRequest}, 3: {run: clearBreakpoints}}
	case 16: // StackFrame
		set = map[byte]command{1: {run: localValues}, 2: {setLocalValues, changes}, 3: {run: thisObject}, 4: {popFrames, changes}}
	case 17: // ClassObjectReference
		set = map[byte]command{1: {run: reflectedType}}
	case 18: // ModuleReference
		set = map[byte]command{1: {run: moduleName}, 2: {run: moduleLoader}}
	}
	return set[byte(code)]
}

// execute carries out a command and replies, unless the command has put that off.
func (c *client) execute(p packet) {
	in := &reader{decoder: decoder{p.data}, target: c.target, id: p.id}
	out := c.newWriter()
	code := attempt(func() {
		command := commandFor(p.code)
		require(command.run != nil, errNotImplemented)
		require(command.effect != changes || !c.isReplay(), errNotImplemented)
		require(command.effect == observes || !c.target.Exited(), errVMDead)
		if command.effect != observes {
			c.changing()
		}
		command.run(c, in, out)
	})
	switch {
	case code != 0:
		c.conn.send(packet{id: p.id, flags: replyFlag, code: uint16(code)})
	case !out.postponed:
		c.reply(p.id, out)
	}
	c.outbox.flush()
}

func (c *client) reply(id uint32, out *writer) {
	c.conn.send(packet{id: id, flags: replyFlag, data: out.data})
}

// attempt calls work, and returns the error of a require in it that fails, or zero.
func attempt(work func()) (code errorCode) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case errorCode:
			code = cause
		default:
			panic(cause)
		}
	}()
	work()
	return 0
}
