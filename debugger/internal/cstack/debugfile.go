package cstack

import (
	"bytes"
	"debug/elf"
	"encoding/hex"
	"hash/crc32"
	"path/filepath"

	"example.com/vmdbg/vm/jni"
)

// debugRoot is where distributions install separate debug files.
const debugRoot = "/usr/lib/debug"

// findDebugFile looks where gdb does: by build id, and then by debug link.
func (image *Image) findDebugFile() *elf.File {
	if image.file.Section(".debug_info") != nil {
		return image.file
	}
	if id := buildID(image.file); len(id) > 2 {
		file, err := elf.NewFile(bytes.NewReader(jni.MapFile(filepath.Join(debugRoot, ".build-id", id[:2], id[2:]+".debug"))))
		if err == nil && buildID(file) == id {
			return file
		}
	}
	link := sectionData(image.file, ".gnu_debuglink")
	name, _, _ := bytes.Cut(link, []byte{0})
	if len(name) == 0 || len(link) < len(name)+crc32.Size {
		return image.file
	}
	dir, checksum := filepath.Dir(image.Path), image.file.ByteOrder.Uint32(link[len(link)-crc32.Size:])
	for _, dir := range []string{dir, filepath.Join(dir, ".debug"), filepath.Join(debugRoot, dir)} {
		contents := jni.MapFile(filepath.Join(dir, string(name)))
		file, err := elf.NewFile(bytes.NewReader(contents))
		if err == nil && crc32.ChecksumIEEE(contents) == checksum {
			return file
		}
	}
	return image.file
}

func buildID(file *elf.File) string {
	const header = 16 // the sizes, the type and "GNU"
	note := sectionData(file, ".note.gnu.build-id")
	return hex.EncodeToString(note[min(header, len(note)):])
}
