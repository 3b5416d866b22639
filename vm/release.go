package vm

// release is what the machine must know of one JDK release's private classes.
type release struct {
	// threadHolder says that a Thread keeps its status, priority and daemon flag in a FieldHolder.
	threadHolder bool
	// linkTakesIndex says that linkCallSite and linkDynamicConstant take a constant pool index.
	linkTakesIndex bool
}

func releaseOf(feature int) release {
	return map[int]release{
		17: {linkTakesIndex: true},
		21: {threadHolder: true},
		25: {threadHolder: true},
	}[feature]
}
