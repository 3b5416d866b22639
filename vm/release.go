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

type injectedField struct{ name, descriptor string }

// injectedFields are the fields that the machine adds to a JDK class unless it has them already.
// Reflection does not show them.
func injectedFields(class string) []injectedField {
	switch class {
	case "java/lang/Class":
		return []injectedField{
			{"vmClass", "I"},
			{"protectionDomain", "Ljava/security/ProtectionDomain;"},
			{"signers", "[Ljava/lang/Object;"},
		}
	case "java/lang/ClassLoader":
		return []injectedField{{"vmLoader", "I"}}
	case "java/lang/Thread":
		return []injectedField{{"vmScopedValues", "[Ljava/lang/Object;"}}
	case "java/lang/Module":
		return []injectedField{{"vmModule", "I"}}
	case "java/lang/invoke/MemberName", "java/lang/invoke/ResolvedMethodName":
		return []injectedField{{"vmTarget", "I"}}
	}
	return nil
}
