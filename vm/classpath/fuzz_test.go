package classpath

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"maps"
	"strings"
	"testing"
)

// tinyImage builds an image whose one resource is /m/p/C.class.
func tinyImage(content string, compress bool) []byte {
	const names = "\x00m\x00p\x00C\x00class\x00zip\x00"
	words := func(b []byte, values ...uint32) []byte {
		for _, v := range values {
			b = binary.LittleEndian.AppendUint32(b, v)
		}
		return b
	}
	stored := []byte(content)
	compressedSize := 0
	if compress {
		var packed bytes.Buffer
		w := zlib.NewWriter(&packed)
		_, _ = w.Write(stored)
		w.Close()
		header := words(nil, compressedMagic, uint32(packed.Len()), 0, uint32(len(content)), 0, 13, 0)
		stored = append(append(header, 1), packed.Bytes()...)
		compressedSize = len(stored)
	}
	loc := []byte{
		attrModule << 3, 1, attrParent << 3, 3, attrBase << 3, 5, attrExtension << 3, 7,
		attrCompressedSize << 3, byte(compressedSize), attrSize << 3, byte(len(content)), attrEnd,
	}
	index := words(nil, imageMagic, imageMajor<<16, 0, 1, 1, uint32(len(loc)), uint32(len(names)), ^uint32(0), 0)
	return append(append(append(index, loc...), names...), stored...)
}

func TestStoredAndCompressedResources(t *testing.T) {
	for _, compress := range []bool{false, true} {
		image, err := parseImage(tinyImage("the bytes", compress))
		if err != nil {
			t.Fatal(err)
		}
		if data, err := image.Resource("m", "p/C.class"); string(data) != "the bytes" {
			t.Errorf("compress=%v: got %q, %v", compress, data, err)
		}
	}
}

// FuzzImage checks that no damage makes the reader panic.
func FuzzImage(f *testing.F) {
	for _, compress := range []bool{false, true} {
		whole := tinyImage("the bytes", compress)
		for i := range whole {
			flipped := bytes.Clone(whole)
			flipped[i] ^= 0xff
			f.Add(flipped)
			f.Add(whole[:i])
		}
	}
	f.Fuzz(func(_ *testing.T, file []byte) {
		image, err := parseImage(file)
		if err != nil {
			return
		}
		_, _ = image.Resource("m", "p/C.class")
		for module, name := range image.Classes() {
			image.Class(name)
			_, _ = image.Resource(module, name+".class")
		}
	})
}

// FuzzManifest checks that the kind of line ending makes no difference.
func FuzzManifest(f *testing.F) {
	f.Add("Manifest-Version: 1.0\nMain-Class: a.\n B\n\nName: c\n")
	f.Fuzz(func(t *testing.T, text string) {
		text = strings.ReplaceAll(text, "\r", "")
		if unix, dos := parseManifest(text), parseManifest(strings.ReplaceAll(text, "\n", "\r\n")); !maps.Equal(unix, dos) {
			t.Fatalf("%q with LF, but %q with CRLF", unix, dos)
		}
	})
}
