package jni

import "slices"

// reservedEnvSlots is the number of empty slots that start the JNIEnv table.
const reservedEnvSlots = 4

// function is an entry of the JNIEnv table.
type function struct {
	name  string
	serve step
	// failure is the result when serve throws.
	failure word

	variadic    bool
	floatArg    bool // its last
	floatResult bool
}

// cType is a type as the names of JNI functions spell it.
type cType struct {
	name       string
	descriptor byte
}

// allTypes is in the order of the table.
var allTypes = []cType{
	{"Object", 'L'}, {"Boolean", 'Z'}, {"Byte", 'B'}, {"Char", 'C'}, {"Short", 'S'},
	{"Int", 'I'}, {"Long", 'J'}, {"Float", 'F'}, {"Double", 'D'}, {"Void", 'V'},
}

func one(name string, serve step) []function { return []function{{name: name, serve: serve}} }

// status is a function that returns JNI_ERR when it throws.
func status(name string, serve step) []function {
	return []function{{name: name, serve: serve, failure: statusError}}
}

func forPrimitives(prefix, suffix string, serve func(descriptor byte) step) (functions []function) {
	for _, t := range allTypes[1:9] {
		functions = append(functions, one(prefix+t.name+suffix, serve(t.descriptor))...)
	}
	return functions
}

// inEachForm lists a function that takes a method's arguments in each of the three ways.
func inEachForm(name string, result byte, serve func(argForm) step) []function {
	return []function{
		{name: name, serve: serve(ellipsis), floatResult: isFloat(result), variadic: true},
		{name: name + "V", serve: serve(vaList), floatResult: isFloat(result)},
		{name: name + "A", serve: serve(valueArray), floatResult: isFloat(result)},
	}
}

func callFunctions(prefix string, how dispatch) (functions []function) {
	for _, t := range allTypes {
		functions = append(functions, inEachForm(prefix+t.name+"Method", t.descriptor, func(form argForm) step {
			return callMethod(how, t.descriptor, form)
		})...)
	}
	return functions
}

func fieldFunctions(infix string, static bool) []function {
	var getters, setters []function
	for _, t := range allTypes[:9] {
		name, float := infix+t.name+"Field", isFloat(t.descriptor)
		getters = append(getters, function{name: "Get" + name, serve: getField(static, t.descriptor), floatResult: float})
		setters = append(setters, function{name: "Set" + name, serve: setField(static, t.descriptor), floatArg: float})
	}
	return append(getters, setters...)
}

// envFunctions lists the JNIEnv table in its order.
func envFunctions() []function {
	return slices.Concat(
		one("GetVersion", getVersion),
		one("DefineClass", defineClass),
		one("FindClass", findClass),
		one("FromReflectedMethod", fromReflectedMethod),
		one("FromReflectedField", fromReflectedField),
		one("ToReflectedMethod", toReflectedMethod),
		one("GetSuperclass", getSuperclass),
		one("IsAssignableFrom", isAssignableFrom),
		one("ToReflectedField", toReflectedField),
		one("Throw", throwObject),
		status("ThrowNew", throwNew),
		one("ExceptionOccurred", exceptionOccurred),
		one("ExceptionDescribe", exceptionDescribe),
		one("ExceptionClear", exceptionClear),
		one("FatalError", fatalError),
		one("PushLocalFrame", pushLocalFrame),
		one("PopLocalFrame", popLocalFrame),
		one("NewGlobalRef", newRef(globalRef)),
		one("DeleteGlobalRef", deleteRef(globalRef)),
		one("DeleteLocalRef", deleteRef(localRef)),
		one("IsSameObject", isSameObject),
		one("NewLocalRef", newRef(localRef)),
		one("EnsureLocalCapacity", ensureLocalCapacity),
		one("AllocObject", allocObject),
		inEachForm("NewObject", 'L', newObject),
		one("GetObjectClass", getObjectClass),
		one("IsInstanceOf", isInstanceOf),
		one("GetMethodID", getMethodID(false)),
		callFunctions("Call", virtualCall),
		callFunctions("CallNonvirtual", nonvirtualCall),
		one("GetFieldID", getFieldID(false)),
		fieldFunctions("", false),
		one("GetStaticMethodID", getMethodID(true)),
		callFunctions("CallStatic", staticCall),
		one("GetStaticFieldID", getFieldID(true)),
		fieldFunctions("Static", true),
		one("NewString", newString),
		one("GetStringLength", getStringLength),
		one("GetStringChars", getStringChars),
		one("ReleaseStringChars", releaseString),
		one("NewStringUTF", newStringUTF),
		one("GetStringUTFLength", getStringUTFLength),
		one("GetStringUTFChars", getStringUTFChars),
		one("ReleaseStringUTFChars", releaseString),
		one("GetArrayLength", getArrayLength),
		one("NewObjectArray", newObjectArray),
		one("GetObjectArrayElement", getObjectArrayElement),
		one("SetObjectArrayElement", setObjectArrayElement),
		forPrimitives("New", "Array", newArray),
		forPrimitives("Get", "ArrayElements", getArrayElements),
		forPrimitives("Release", "ArrayElements", releaseArrayElements),
		forPrimitives("Get", "ArrayRegion", getArrayRegion),
		forPrimitives("Set", "ArrayRegion", setArrayRegion),
		status("RegisterNatives", registerNatives),
		status("UnregisterNatives", unregisterNatives),
		status("MonitorEnter", monitorEnter),
		status("MonitorExit", monitorExit),
		one("GetJavaVM", getJavaVM),
		one("GetStringRegion", getStringRegion),
		one("GetStringUTFRegion", getStringUTFRegion),
		one("GetPrimitiveArrayCritical", getArrayCritical),
		one("ReleasePrimitiveArrayCritical", releaseArrayCritical),
		one("GetStringCritical", getStringChars),
		one("ReleaseStringCritical", releaseString),
		one("NewWeakGlobalRef", newRef(weakRef)),
		one("DeleteWeakGlobalRef", deleteRef(weakRef)),
		one("ExceptionCheck", exceptionCheck),
		one("NewDirectByteBuffer", newDirectByteBuffer),
		one("GetDirectBufferAddress", getDirectBufferAddress),
		one("GetDirectBufferCapacity", getDirectBufferCapacity),
		one("GetObjectRefType", getObjectRefType),
		one("GetModule", getModule),
		one("IsVirtualThread", isVirtualThread),
		one("GetStringUTFLengthAsLong", getStringUTFLength),
	)
}
