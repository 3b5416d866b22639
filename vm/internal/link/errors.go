package link

// The exceptions that linking throws.
const (
	LinkageError       = "java/lang/LinkageError"
	NoClassDef         = "java/lang/NoClassDefFoundError"
	ClassFormat        = "java/lang/ClassFormatError"
	VerifyError        = "java/lang/VerifyError"
	IncompatibleChange = "java/lang/IncompatibleClassChangeError"
	IllegalAccess      = "java/lang/IllegalAccessError"
)
