// Package adler continues an Adler-32 checksum from its value, which
// hash/adler32 has no call for. It is not offered as API.
package adler

import "hash/adler32"

// Initial is the checksum of nothing.
const Initial uint32 = 1

// Update returns the checksum of the bytes behind sum followed by b.
func Update(sum uint32, b []byte) uint32 {
	if len(b) == 0 {
		return sum
	}
	// Both halves are linear in the starting sum of bytes, which is 1 for Checksum.
	const modulus = 65521
	fresh := adler32.Checksum(b)
	carried := uint64(sum&0xffff) + modulus - 1
	bytes := (carried + uint64(fresh&0xffff)) % modulus
	weighted := (uint64(sum>>16) + carried*uint64(len(b)) + uint64(fresh>>16)) % modulus
	return uint32(weighted<<16 | bytes)
}
