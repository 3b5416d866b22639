package link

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
