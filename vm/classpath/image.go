package classpath

// A runtime image (lib/modules) is an index followed by the resources' bytes:
//
//	header     seven 32-bit words
//	redirects  one word for each hash bucket
//	offsets    one word for each resource: where its location is
//	locations  lists of attributes: the parts of a name, an offset, sizes
//	strings    NUL-terminated
//
// Names look like /java.base/java/lang/Object.class. The table is a perfect
// hash: a bucket holds either a resource's index or the seed of a second hash
// that tells its colliding names apart. Any name leads to some location, so
// the name found there must be compared. The pseudo-resource /packages/java.lang
// lists the modules that contain the package, so finding a class takes two
// look-ups and opening an image touches only a few of its pages.

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"os"

	"golang.org/x/sys/unix"
)

const (
	imageMagic      = 0xCAFEDADA
	imageMajor      = 1
	imageHeaderSize = 28
	hashPrime       = 0x01000193

	compressedMagic      = 0xCAFEFAFA
	compressedHeaderSize = 29
)

// The attributes of a location.
const (
	attrEnd = iota
	attrModule
	attrParent
	attrBase
	attrExtension
	attrOffset
	attrCompressedSize
	attrSize
	attrCount
)

type location [attrCount]uint64

// An Image is a JDK's class library, mapped read-only. It is safe for
// concurrent use. The slices that it returns must not be written to, and are
// valid until Close.
type Image struct {
	file                                             []byte
	redirects, offsets, locations, strings, contents []byte
}

// OpenImage maps the JDK's lib/modules.
func OpenImage(jdk *JDK) (*Image, error) {
	file, err := mapFile(jdk.ImagePath())
	if err != nil {
		return nil, fmt.Errorf("cannot read the JDK's class library %s: %w", jdk.ImagePath(), err)
	}
	image, err := parseImage(file)
	if err == nil {
		_, err = image.Resource("java.base", "java/lang/Object.class")
	}
	if err != nil {
		_ = unix.Munmap(file)
		return nil, fmt.Errorf("cannot use the JDK's class library %s: %w", jdk.ImagePath(), err)
	}
	return image, nil
}

func mapFile(path string) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return nil, err
	}
	if info.Size() == 0 {
		return nil, errors.New("the file is empty")
	}
	return unix.Mmap(int(f.Fd()), 0, int(info.Size()), unix.PROT_READ, unix.MAP_SHARED)
}

// word is the i'th 32-bit word of b. Images have their platform's byte order.
func word(b []byte, i uint32) uint32 { return binary.LittleEndian.Uint32(b[4*int(i):]) }

func parseImage(file []byte) (*Image, error) {
	if len(file) < imageHeaderSize || word(file, 0) != imageMagic {
		return nil, errors.New("it is not a runtime image")
	}
	major := word(file, 1) >> 16
	if major != imageMajor {
		return nil, fmt.Errorf("its format version %d is not supported", major)
	}
	table := 4 * int(word(file, 4))
	locations := int(word(file, 5))
	strings := int(word(file, 6))
	rest := file[imageHeaderSize:]
	if 2*table+locations+strings > len(rest) {
		return nil, errors.New("its index is truncated")
	}
	take := func(n int) (part []byte) {
		part = rest[:n]
		rest = rest[n:]
		return part
	}
	image := &Image{file: file, redirects: take(table), offsets: take(table), locations: take(locations), strings: take(strings)}
	image.contents = rest
	// jlink writes /packages last. A lost tail would otherwise surface much
	// later, as a class that is missing.
	loc, ok := image.find([]byte("/packages"))
	if ok && !image.holds(&loc) {
		return nil, errors.New("it is truncated")
	}
	return image, nil
}

// Close unmaps the image.
func (im *Image) Close() error {
	file := im.file
	*im = (Image{})
	if file == nil {
		return nil
	}
	return unix.Munmap(file)
}

// Bytes is the whole file, which the JDK's own image reader asks the VM for.
func (im *Image) Bytes() []byte { return im.file }

// Class returns the class file for a name such as java/lang/Object, and its
// module. Unless the image is compressed, data is part of the mapping.
func (im *Image) Class(internalName string) (data []byte, module string, ok bool) {
	pkg := ""
	for i := range len(internalName) {
		if internalName[i] == '/' {
			pkg = internalName[:i]
		}
	}
	module = im.ModuleOf(pkg)
	if module == "" {
		return nil, "", false
	}
	var buf [256]byte
	loc, ok := im.find(concat(buf[:0], "/", module, "/", internalName, ".class"))
	if !ok {
		return nil, "", false
	}
	data, err := im.read(&loc)
	if err != nil {
		return nil, "", false
	}
	return data, module, true
}

// Resource returns any file of a module, such as module-info.class. The error
// for one that the image lacks is fs.ErrNotExist.
func (im *Image) Resource(module, name string) ([]byte, error) {
	loc, ok := im.find(concat(nil, "/", module, "/", name))
	if !ok {
		return nil, fmt.Errorf("%s in %s: %w", name, module, fs.ErrNotExist)
	}
	data, err := im.read(&loc)
	if err != nil {
		return nil, fmt.Errorf("%s in %s: %w", name, module, err)
	}
	return data, nil
}

// ModuleOf names the module that holds a package, written with slashes or
// dots. It returns "" if there is none.
func (im *Image) ModuleOf(pkg string) string {
	const prefix = "/packages/"
	var buf [256]byte
	name := concat(buf[:0], prefix, pkg)
	for i := len(prefix); i < len(name); i++ {
		if name[i] == '/' {
			name[i] = '.'
		}
	}
	loc, ok := im.find(name)
	if !ok {
		return ""
	}
	// Each entry is a flag, set if the module has only sub-packages here, and a name.
	entries, _ := im.read(&loc)
	for ; len(entries) >= 8; entries = entries[8:] {
		if word(entries, 0) == 0 {
			return string(im.text(uint64(word(entries, 1))))
		}
	}
	return ""
}

// Classes yields the module and internal name of every class, in no useful order.
func (im *Image) Classes() iter.Seq2[string, string] {
	return func(yield func(module, name string) bool) {
		for i := range uint32(len(im.offsets) / 4) {
			loc, ok := im.location(i)
			if !ok || string(im.text(loc[attrExtension])) != "class" {
				continue
			}
			module := string(im.text(loc[attrModule]))
			pkg := im.text(loc[attrParent])
			if len(pkg) == 0 || module == "modules" || module == "packages" {
				continue // a module-info, or a folder of the jrt file system
			}
			if !yield(module, string(pkg)+"/"+string(im.text(loc[attrBase]))) {
				return
			}
		}
	}
}

func concat(buf []byte, parts ...string) []byte {
	for _, part := range parts {
		buf = append(buf, part...)
	}
	return buf
}

func hashName(name []byte, seed uint32) uint32 {
	for _, b := range name {
		seed = seed*hashPrime ^ uint32(b)
	}
	return seed & 0x7FFFFFFF
}

func (im *Image) find(name []byte) (location, bool) {
	count := uint32(len(im.redirects) / 4)
	if count == 0 {
		return location{}, false
	}
	redirect := word(im.redirects, hashName(name, hashPrime)%count)
	index := ^redirect
	if int32(redirect) > 0 {
		index = hashName(name, redirect) % count
	}
	if index >= count {
		return location{}, false
	}
	loc, ok := im.location(index)
	var buf [256]byte
	return loc, ok && bytes.Equal(im.appendName(buf[:0], &loc), name)
}

// location decodes attributes, each a byte of kind and length, then a big-endian value.
func (im *Image) location(index uint32) (loc location, ok bool) {
	for at := int(word(im.offsets, index)); at < len(im.locations); {
		kind := im.locations[at] >> 3
		size := int(im.locations[at]&7) + 1
		if kind == attrEnd {
			return loc, true
		}
		at++
		if kind >= attrCount || at+size > len(im.locations) {
			break
		}
		for _, b := range im.locations[at : at+size] {
			loc[kind] = loc[kind]<<8 | uint64(b)
		}
		at += size
	}
	return loc, false
}

func (im *Image) text(offset uint64) []byte {
	if offset >= uint64(len(im.strings)) {
		return nil
	}
	text, _, _ := bytes.Cut(im.strings[offset:], []byte{0})
	return text
}

func (im *Image) appendName(buf []byte, loc *location) []byte {
	module := im.text(loc[attrModule])
	if len(module) > 0 {
		buf = append(append(append(buf, '/'), module...), '/')
	}
	parent := im.text(loc[attrParent])
	if len(parent) > 0 {
		buf = append(append(buf, parent...), '/')
	}
	buf = append(buf, im.text(loc[attrBase])...)
	extension := im.text(loc[attrExtension])
	if len(extension) > 0 {
		buf = append(append(buf, '.'), extension...)
	}
	return buf
}

func (loc *location) storedSize() uint64 {
	if loc[attrCompressedSize] != 0 {
		return loc[attrCompressedSize]
	}
	return loc[attrSize]
}

func (im *Image) holds(loc *location) bool {
	size := uint64(len(im.contents))
	return loc[attrOffset] <= size && loc.storedSize() <= size-loc[attrOffset]
}

func (im *Image) read(loc *location) ([]byte, error) {
	if !im.holds(loc) {
		return nil, errors.New("the image is truncated")
	}
	start := loc[attrOffset]
	end := loc[attrOffset] + loc.storedSize()
	data := im.contents[start:end:end]
	if loc[attrCompressedSize] == 0 {
		return data, nil
	}
	return im.inflate(data, loc[attrSize])
}

// inflate reads a compressed resource, whose header is a magic word, two 64-bit
// sizes, the compressor's name, its configuration and a flag.
func (im *Image) inflate(data []byte, size uint64) ([]byte, error) {
	if len(data) < compressedHeaderSize || word(data, 0) != compressedMagic {
		return nil, errors.New("the compression header is damaged")
	}
	method := im.text(uint64(word(data, 5)))
	if string(method) != "zip" {
		return nil, fmt.Errorf("the compression %q is not supported; link the runtime with zip compression or none", method)
	}
	if size > maxFileSize {
		return nil, fmt.Errorf("it inflates to more than the limit of %d MiB", maxFileSize>>20)
	}
	r, err := zlib.NewReader(bytes.NewReader(data[compressedHeaderSize:]))
	if err != nil {
		return nil, err
	}
	plain, err := io.ReadAll(io.LimitReader(r, int64(size)+1))
	if err == nil && uint64(len(plain)) != size {
		err = errors.New("the compressed data has the wrong size")
	}
	return plain, err
}
