package journal

// A recording is a signature and a sequence of frames. It is only ever appended to, so a writer that
// is killed leaves a recording of a shorter run. docs/recording-format.md has the format.

import (
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"time"
)

// FormatVersion is the version of the file's layout and of the entries' encoding.
const FormatVersion = 1

const (
	// signature is followed by the version and a line end.
	signature = "vmdbg recording "
	// frameHeaderSize covers the type, the payload's length, its checksum, and a checksum of those
	// that goes on from the previous frame's.
	frameHeaderSize = 1 + 4 + 4 + 4
	// flushInterval bounds how much of a busy program's run a kill can lose.
	flushInterval = 20 * time.Millisecond
)

type frameType byte

const (
	headerFrame    frameType = 'H'
	entriesFrame   frameType = 'J'
	turnFrame      frameType = 'T'
	outputFrame    frameType = 'O'
	classFrame     frameType = 'C'
	diagnosisFrame frameType = 'D'
	endFrame       frameType = 'E'
)

// A recorder writes a journal to a file as it grows.
type recorder struct {
	journal *Journal
	file    io.WriteCloser
	ended   func(reason string)

	pending []byte // frames
	text    []byte // output that is not in a frame yet, after its stream's number
	offset  int64  // how far the entries have been written
	turn    uint64
	chain   uint32
	flushed time.Time
}

// Record has a new journal written to a file, after a header that describes the run. If the recording
// ends before Finish, ended hears why.
func (j *Journal) Record(file io.WriteCloser, header []byte, ended func(reason string)) error {
	r := &recorder{journal: j, file: file, ended: ended, pending: fmt.Appendln([]byte(signature), FormatVersion)}
	r.frame(headerFrame, header)
	if err := r.write(); err != nil {
		return errors.Join(err, file.Close())
	}
	j.recorder = r
	return nil
}

// Recording reports whether new entries go to a file.
func (j *Journal) Recording() bool { return j != nil && j.recorder != nil }

// Flush brings the recording, if there is one, up to the present.
func (j *Journal) Flush() {
	if !j.Recording() {
		return
	}
	j.recorder.collect()
	if err := j.recorder.write(); err != nil {
		j.recorder.abandon(err)
	}
}

// Forget has entries freed once they are in the recording, or that has ended. It is for a run that
// never goes back.
func (j *Journal) Forget() { j.forgetful = true }

// Remember ends Forget.
func (j *Journal) Remember() { j.forgetful = false }

// ClassRead adds the hash of a class file to the recording, if there is one.
func (j *Journal) ClassRead(name string, file []byte) {
	if j.Recording() && !j.replaying && !j.detouring {
		hash := sha256.Sum256(file)
		j.recorder.frame(classFrame, append(hash[:], name...))
	}
}

// Diagnosed adds a hang's diagnosis to the recording, if there is one.
func (j *Journal) Diagnosed(diagnosis []byte) {
	if j.Recording() && !j.replaying {
		j.recorder.frame(diagnosisFrame, diagnosis)
		j.Flush()
	}
}

// EndRecording ends the recording, if there is one, because what follows could not be replayed. The
// reason is a clause, such as "a value was changed in the debugger".
func (j *Journal) EndRecording(reason string) {
	if j.Recording() {
		ended := j.recorder.ended
		if j.Finish(reason) {
			ended(reason)
		}
	}
}

// Finish ends the recording with the run. It reports whether there was one, and it is complete.
func (j *Journal) Finish(reason string) bool {
	if !j.Recording() {
		return false
	}
	r := j.recorder
	r.collect()
	r.frame(endFrame, []byte(reason))
	err := r.write()
	if err == nil {
		err = r.file.Close()
	}
	j.recorder = nil
	if err != nil {
		r.abandon(err)
	}
	return err == nil
}

func (r *recorder) abandon(err error) {
	r.journal.recorder = nil
	_ = r.file.Close() // the first failure is the one to tell
	r.ended(fmt.Sprintf("it cannot be written: %v", err))
}

// tidy comes at each live turn.
func (j *Journal) tidy() {
	if j.recorder != nil && time.Since(j.recorder.flushed) >= flushInterval {
		j.Flush()
	}
	if j.forgetful && j.recorder != nil {
		j.dropBefore(j.recorder.offset)
	} else if j.forgetful {
		j.dropBefore(j.at.offset)
	}
}

func (r *recorder) output(stream int, text []byte) {
	if len(r.text) > 0 && r.text[0] != byte(stream) {
		r.collect()
	}
	if len(r.text) == 0 {
		r.text = append(r.text, byte(stream))
	}
	r.text = append(r.text, text...)
}

// collect makes frames of all that is new. The turn comes last: a reader takes it to mean that it has
// every entry before that turn.
func (r *recorder) collect() {
	j := r.journal
	end := j.at
	if j.replaying {
		end = j.end
	}
	for r.offset < end.offset {
		entries := j.from(r.offset)
		r.frame(entriesFrame, entries)
		r.offset += int64(len(entries))
	}
	if len(r.text) > 0 {
		r.frame(outputFrame, r.text)
		r.text = r.text[:0]
	}
	if len(r.pending) > 0 || r.turn != end.turn {
		r.turn = end.turn
		r.frame(turnFrame, binary.AppendUvarint(nil, r.turn))
	}
}

func (r *recorder) frame(kind frameType, payload []byte) {
	start := len(r.pending)
	r.pending = binary.LittleEndian.AppendUint32(append(r.pending, byte(kind)), uint32(len(payload)))
	r.pending = binary.LittleEndian.AppendUint32(r.pending, crc32.ChecksumIEEE(payload))
	r.chain = crc32.Update(r.chain, crc32.IEEETable, r.pending[start:])
	r.pending = binary.LittleEndian.AppendUint32(r.pending, r.chain)
	r.pending = append(r.pending, payload...)
}

func (r *recorder) write() error {
	r.flushed = time.Now()
	if len(r.pending) == 0 {
		return nil
	}
	_, err := r.file.Write(r.pending)
	r.pending = r.pending[:0]
	return err
}
