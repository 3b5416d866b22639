package journal

// A recording is a signature and a sequence of frames. It is only ever appended to, so a writer that
// is killed leaves a recording of a shorter run. docs/recordings.md has the format.

import (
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
	signature = "vmdbg recording\n"
	// frameHeaderSize covers the type, the payload's length, its checksum, and the checksum of those.
	frameHeaderSize = 1 + 4 + 4 + 4
	// flushInterval bounds how much of a busy program's run a kill can lose.
	flushInterval = 20 * time.Millisecond
)

type frameType byte

const (
	versionFrame   frameType = 'V'
	headerFrame    frameType = 'H'
	entriesFrame   frameType = 'J'
	turnFrame      frameType = 'T'
	outputFrame    frameType = 'O'
	diagnosisFrame frameType = 'D'
	endFrame       frameType = 'E'
)

// A Recorder writes a journal to a file as it grows.
type Recorder struct {
	journal *Journal
	file    io.WriteCloser
	ended   func(reason string)

	pending []byte // frames
	text    []byte // output that is not in a frame yet, after its stream's number
	offset  int64  // how far the entries have been written
	turn    uint64
	flushed time.Time
}

// Record has a new journal written to a file, after a header that describes the run. If the recording
// ends before Finish, ended hears why.
func (j *Journal) Record(file io.WriteCloser, header []byte, ended func(reason string)) error {
	r := &Recorder{journal: j, file: file, ended: ended, pending: []byte(signature)}
	r.frame(versionFrame, binary.AppendUvarint(nil, FormatVersion))
	r.frame(headerFrame, header)
	if err := r.flush(); err != nil {
		return errors.Join(err, file.Close())
	}
	j.recorder = r
	return nil
}

// Recording reports whether new entries go to a file.
func (j *Journal) Recording() bool { return j != nil && j.recorder != nil }

// Flush brings the recording, if there is one, up to the present.
func (j *Journal) Flush() {
	if j.Recording() {
		if err := j.recorder.flush(); err != nil {
			j.recorder.abandon(err)
		}
	}
}

// Diagnosed adds a hang's diagnosis to the recording, if there is one.
func (j *Journal) Diagnosed(diagnosis []byte) {
	if j.Recording() && !j.replaying {
		j.recorder.collect()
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
	err := r.flush()
	if err == nil {
		err = r.file.Close()
	}
	if j.recorder = nil; err != nil {
		r.abandon(err)
	}
	return err == nil
}

func (r *Recorder) abandon(err error) {
	r.journal.recorder = nil
	_ = r.file.Close() // the first failure is the one to tell
	r.ended(fmt.Sprintf("it cannot be written: %v", err))
}

func (r *Recorder) flushIfDue() {
	if time.Since(r.flushed) >= flushInterval {
		r.journal.Flush()
	}
}

func (r *Recorder) output(stream int, text []byte) {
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
func (r *Recorder) collect() {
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

func (r *Recorder) frame(kind frameType, payload []byte) {
	start := len(r.pending)
	r.pending = binary.LittleEndian.AppendUint32(append(r.pending, byte(kind)), uint32(len(payload)))
	r.pending = binary.LittleEndian.AppendUint32(r.pending, crc32.ChecksumIEEE(payload))
	r.pending = binary.LittleEndian.AppendUint32(r.pending, crc32.ChecksumIEEE(r.pending[start:]))
	r.pending = append(r.pending, payload...)
}

func (r *Recorder) flush() error {
	if len(r.pending) == 0 || len(r.text) > 0 || r.offset < r.journal.at.offset {
		r.collect()
	}
	if r.flushed = time.Now(); len(r.pending) == 0 {
		return nil
	}
	_, err := r.file.Write(r.pending)
	r.pending = r.pending[:0]
	return err
}
