package outside

import (
	"errors"
	"strings"

	"golang.org/x/sys/unix"

	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/host"
)

const (
	ioException     = "java/io/IOException"
	socketException = "java/net/SocketException"
)

// The results by which sun.nio.ch.IOStatus tells why nothing was transferred.
const (
	statusEOF             = -1
	statusUnavailable     = -2
	statusInterrupted     = -3
	statusUnsupportedCase = -6
)

// strerror words an error as the C library does.
func strerror(err error) string {
	text := err.Error()
	return strings.ToUpper(text[:1]) + text[1:]
}

func errnoOf(err error) unix.Errno {
	errno, ok := errors.AsType[unix.Errno](err)
	if ok || err == nil {
		return errno
	}
	if wouldBlock(err) {
		return unix.EAGAIN
	}
	return unix.EIO
}

func wouldBlock(err error) bool { return errors.Is(err, host.ErrWouldBlock) }

// A thrower reports a failed host call to Java; for a nil error it does nothing.
type thrower func(c *vm.Call, err error) error

func throwIO(c *vm.Call, err error) error {
	if err == nil {
		return nil
	}
	return c.Throw(ioException, strerror(err))
}

var socketExceptions = map[unix.Errno]string{
	unix.EPROTO:        "java/net/ProtocolException",
	unix.ECONNREFUSED:  "java/net/ConnectException",
	unix.ETIMEDOUT:     "java/net/ConnectException",
	unix.ENOTCONN:      "java/net/ConnectException",
	unix.EHOSTUNREACH:  "java/net/NoRouteToHostException",
	unix.EADDRINUSE:    "java/net/BindException",
	unix.EADDRNOTAVAIL: "java/net/BindException",
	unix.EACCES:        "java/net/BindException",
}

func throwSocket(c *vm.Call, err error) error {
	if err == nil {
		return nil
	}
	class, ok := socketExceptions[errnoOf(err)]
	if !ok {
		class = socketException
	}
	return c.Throw(class, strerror(err))
}

// throwUnix throws the exception that sun.nio.fs translates for itself.
func throwUnix(c *vm.Call, err error) error {
	if err == nil {
		return nil
	}
	exception := c.NewThrowable("sun/nio/fs/UnixException", "")
	c.SetIntField(exception, "errno", int32(errnoOf(err)))
	return vm.Thrown{Exception: exception}
}

type integer interface{ ~int | ~int32 | ~int64 }

// returnInt returns a host call's result, or throws its error.
func returnInt[T integer](c *vm.Call, throw thrower, value T, err error) error {
	if err != nil {
		return throw(c, err)
	}
	return c.ReturnInt(int32(value))
}

// returnNumber serves the natives that return an int in one class or release and a long in another.
func returnNumber(c *vm.Call, value int64) error {
	if strings.HasSuffix(c.Callee.Descriptor, "J") {
		return c.ReturnLong(value)
	}
	return c.ReturnInt(int32(value))
}

// returnLong is returnInt for a method that returns a long.
func returnLong[T integer](c *vm.Call, throw thrower, value T, err error) error {
	if err != nil {
		return throw(c, err)
	}
	return c.ReturnLong(int64(value))
}
