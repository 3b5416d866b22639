package compute

// The JDK pads a message and keeps its state, and these add one block to that. Go's digests use the
// processor's instructions, but take a state only in their marshalled form: four bytes that name the
// algorithm, the words of the state, what is left of a block, and the length.

import (
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding"
	"encoding/binary"
	"hash"
	"sync"

	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/heap"
)

const stateOffset = 4

type resumableHash interface {
	hash.Hash
	encoding.BinaryAppender
	encoding.BinaryUnmarshaler
}

// A digester has only ever taken whole blocks, so the rest of its form suits any state.
type digester struct {
	resumableHash
	form []byte
}

func registerDigests(table vm.Natives) {
	for class, newHash := range map[string]func() hash.Hash{"MD5": md5.New, "SHA": sha1.New, "SHA2": sha256.New, "SHA5": sha512.New} {
		idle := &sync.Pool{New: func() any { return &digester{resumableHash: newHash().(resumableHash)} }}
		table["sun/security/provider/"+class+".implCompress0"] = func(c *vm.Call) error {
			z := idle.Get().(*digester)
			defer idle.Put(z)
			return z.compress(c)
		}
	}
}

func (z *digester) compress(c *vm.Call) (err error) {
	if z.form == nil {
		z.form, err = z.AppendBinary(nil)
	}
	if err != nil {
		return err
	}
	array := c.RefField(c.This(), "state")
	shift := c.ClassOf(array).Record().ElementShift
	state := (c.Heap.Addr(array) + heap.ElementsOffset).Bytes(c.Heap.Length(array) << shift)
	swapWords(z.form[stateOffset:][:len(state)], state, 1<<shift)
	if err := z.UnmarshalBinary(z.form); err != nil {
		return err
	}
	z.Write(c.Bytes(c.Ref(0))[c.Int(1):][:z.BlockSize()])
	z.form, err = z.AppendBinary(z.form[:0])
	swapWords(state, z.form[stateOffset:], 1<<shift)
	return err
}

// swapWords fills to with the words of from, in the other order of bytes.
func swapWords(to, from []byte, wordBytes int) {
	for i := 0; i < len(to); i += wordBytes {
		if wordBytes == 8 {
			binary.BigEndian.PutUint64(to[i:], binary.LittleEndian.Uint64(from[i:]))
		} else {
			binary.BigEndian.PutUint32(to[i:], binary.LittleEndian.Uint32(from[i:]))
		}
	}
}
