package outfile

import (
	"errors"
	"io"
	"os"
)

// spoolMemory is how much a spool keeps in memory. Only a detailed trace of the JDK's boot is longer.
const spoolMemory = 4 << 20

// A spool holds what is written before the launch.
type spool struct {
	earlier *os.File // a nameless temporary file, or nil
	latest  []byte
}

func (s *spool) Write(data []byte) (n int, err error) {
	if len(s.latest) > spoolMemory {
		if err := s.spill(); err != nil {
			return 0, err
		}
	}
	s.latest = append(s.latest, data...)
	return len(data), nil
}

func (s *spool) spill() error {
	if s.earlier == nil {
		file, err := os.CreateTemp("", "vmdbg-")
		if err != nil {
			return err
		}
		s.earlier = file
		if err := os.Remove(file.Name()); err != nil {
			return err
		}
	}
	_, err := s.earlier.Write(s.latest)
	s.latest = s.latest[:0]
	return err
}

// moveTo writes all that the spool holds, and ends it.
func (s *spool) moveTo(out io.Writer) error {
	if s.earlier != nil {
		_, seekErr := s.earlier.Seek(0, io.SeekStart)
		_, copyErr := io.Copy(out, s.earlier)
		if err := errors.Join(seekErr, copyErr, s.earlier.Close()); err != nil {
			return err
		}
	}
	_, err := out.Write(s.latest)
	return err
}
