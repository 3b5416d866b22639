package snapshot

import (
	"errors"
	"fmt"
	"sync"

	"golang.org/x/sys/unix"

	"example.com/vmdbg/vm/memory"
)

const (
	slabBytes    = 4 << 20
	mostPrepared = 48 << 20
)

// slabs is the memory for copies of pages. The first touch of memory costs several times the copy, so
// another goroutine touches what is about to be needed.
type slabs struct {
	all      [][]byte
	used     int    // of all
	fresh    []byte // the rest of the last one in use
	touching sync.WaitGroup
}

func (s *slabs) add() error {
	slab, err := unix.Mmap(-1, 0, slabBytes, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON|unix.MAP_NORESERVE)
	if err == nil {
		_ = unix.Madvise(slab, unix.MADV_HUGEPAGE) // only advice
		s.all = append(s.all, slab)
	}
	return err
}

func (s *slabs) take(size int) []byte {
	if len(s.fresh) == 0 {
		if s.used == len(s.all) {
			if err := s.add(); err != nil {
				panic(memory.LimitError(fmt.Sprintf("there is no memory for a checkpoint: %v", err)))
			}
		}
		s.fresh = s.all[s.used]
		s.used++
	}
	taken := s.fresh[:size:size]
	s.fresh = s.fresh[size:]
	return taken
}

// prepare readies so many bytes for take, as far as it can.
func (s *slabs) prepare(size int) {
	first := len(s.all)
	for len(s.fresh)+(len(s.all)-s.used)*slabBytes < min(size, mostPrepared) {
		if s.add() != nil {
			break
		}
	}
	added := s.all[first:]
	s.touching.Go(func() {
		for _, slab := range added {
			_ = unix.Madvise(slab, unix.MADV_POPULATE_WRITE) // Before Linux 5.14 the copy pays.
		}
	})
}

func (s *slabs) close() (err error) {
	s.touching.Wait()
	for _, slab := range s.all {
		err = errors.Join(err, unix.Munmap(slab))
	}
	return err
}
