package trap

import (
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"

	"golang.org/x/sys/unix"

	"example.com/vmdbg/vm/memory"
)

// Read fills a buffer from any address, and fails where the address is bad.
func Read(buffer []byte, address memory.Addr) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if recover() != nil {
			err = fmt.Errorf("cannot read memory at %#x", uintptr(address))
		}
	}()
	copy(buffer, address.Bytes(len(buffer)))
	return nil
}

// ReadWord is Read for eight bytes.
func ReadWord(address memory.Addr) (uint64, error) {
	var word [8]byte
	err := Read(word[:], address)
	return binary.LittleEndian.Uint64(word[:]), err
}

// WriteCode changes code as a debugger does, so that no page need be both writable and executable.
func WriteCode(address memory.Addr, code []byte) error {
	file, err := os.OpenFile("/proc/self/mem", os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	_, err = file.WriteAt(code, int64(address))
	return errors.Join(err, file.Close())
}

// appendJump encodes jmp [rip], with the target after it.
func appendJump(code []byte, target memory.Addr) []byte {
	return binary.LittleEndian.AppendUint64(append(code, 0xff, 0x25, 0, 0, 0, 0), uint64(target))
}

// Redirect makes every call of a function go to another. No thread may be running it.
func Redirect(function, replacement memory.Addr) error {
	if runtime.GOARCH != "amd64" {
		return ErrUnsupported
	}
	return WriteCode(function, appendJump(nil, replacement))
}

// stub makes code that jumps to a target with a value in R11.
func (p *Process) stub(target memory.Addr, value uintptr) (memory.Addr, error) {
	const arenaSize = 64 << 10
	code := binary.LittleEndian.AppendUint64([]byte{0x49, 0xbb}, uint64(value)) // mov r11, value
	code = appendJump(code, target)
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if len(p.stubs) < len(code) {
		arena, err := unix.Mmap(-1, 0, arenaSize, unix.PROT_READ|unix.PROT_EXEC, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS)
		if err != nil {
			return 0, err
		}
		p.stubs = arena
	}
	address := memory.AddrOf(p.stubs)
	p.stubs = p.stubs[len(code):]
	return address, WriteCode(address, code)
}

// NotingCaller wraps a function whose first argument points to a word and then to room for a Caller,
// which each call fills in.
func (p *Process) NotingCaller(function memory.Addr) (memory.Addr, error) {
	return p.stub(p.symbols.noteCaller, uintptr(function))
}
