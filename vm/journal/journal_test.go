package journal

import (
	"bytes"
	"errors"
	"fmt"
	"net/netip"
	"reflect"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"pgregory.net/rapid"
)

var question = Question{Kind: FirstCall, Name: "Ask"}

// pass logs an answer, or replays one.
func pass(j *Journal, answer []byte) []byte {
	answer = slices.Clone(j.Call(question).Bytes(answer))
	j.Close()
	return answer
}

// stopOf returns the Stop that work raises, or nil.
func stopOf(work func()) (stop *Stop) {
	defer func() {
		if cause := recover(); cause != nil {
			stop = cause.(*Stop)
		}
	}()
	work()
	return nil
}

type everyKind struct {
	Small   int16
	Large   uint64
	Flag    bool
	Text    string
	Bytes   []byte
	Lists   [][2]int
	Address netip.Addr
	Time    time.Time
}

// Recordings depend on these very bytes.
func TestTheEncodingIsFixed(t *testing.T) {
	value := everyKind{-3, 300, true, "é", []byte{7}, [][2]int{{1, -1}}, netip.MustParseAddr("127.0.0.1"), time.Unix(1, 2).UTC()}
	j := New()
	j.Call(question).Value(&value)
	j.Close()
	const want = "080000" + "05" + "ac02" + "01" + "02c3a9" + "0107" + "010201" + "047f000001" + "0f010000000e7791f70100000002ffff"
	if got := fmt.Sprintf("%x", j.from(0)); got != want {
		t.Errorf("encoded as %s", got)
	}
	var back everyKind
	j.Seek(Cursor{})
	j.Call(question).Value(&back)
	if !reflect.DeepEqual(back, value) {
		t.Errorf("decoded as %v", back)
	}
}

// The model is a list of steps, each a turn or an answer.
func TestAJournalGivesBackWhatItWasGiven(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		j := New()
		var answers [][]byte // nil for a turn
		cursors := []Cursor{j.Cursor()}
		first := 0
		at := 0
		t.Repeat(map[string]func(*rapid.T){
			"step": func(t *rapid.T) {
				if at == len(answers) {
					size := rapid.SampledFrom([]int{0, 0, 1, 100, chunkSize / 8, chunkSize + 1}).Draw(t, "size")
					answers = append(answers, slices.Concat(bytes.Repeat([]byte{byte(at)}, size)))
				}
				given := answers[at]
				if j.Replaying() {
					given = nil
				}
				if answers[at] == nil {
					j.NextTurn()
				} else if !bytes.Equal(pass(j, given), answers[at]) {
					t.Fatalf("answer %d differs", at)
				}
				at++
				if at == len(cursors) {
					cursors = append(cursors, j.Cursor())
				}
			},
			"seek": func(t *rapid.T) {
				at = rapid.IntRange(first, len(answers)).Draw(t, "to")
				j.Seek(cursors[at])
			},
			"drop the future": func(*rapid.T) {
				j.DropFuture()
				answers = answers[:at]
				cursors = cursors[:at+1]
			},
			"drop the past": func(t *rapid.T) {
				first = rapid.IntRange(first, at).Draw(t, "before")
				j.DropBefore(cursors[first])
			},
			"": func(t *rapid.T) {
				if j.Replaying() != (at < len(answers)) || j.Cursor() != cursors[at] {
					t.Fatalf("at step %d of %d, replaying is %v", at, len(answers), j.Replaying())
				}
			},
		})
	})
}

func TestThePastIsFreed(t *testing.T) {
	j := New()
	for range 100 {
		pass(j, make([]byte, chunkSize))
	}
	whole := j.Size()
	j.DropBefore(j.Cursor())
	if whole < 100*chunkSize || whole > 102*chunkSize || j.Size() > 2*chunkSize {
		t.Errorf("it took %d bytes, and then %d", whole, j.Size())
	}
}

func TestEachWayToDivergeIsNoticed(t *testing.T) {
	for want, replay := range map[string]func(j *Journal, ticks *int64){
		"calls Other, which it did not": func(j *Journal, _ *int64) { j.Call(Question{Kind: FirstCall + 1, Name: "Other"}) },
		"about something else":          func(j *Journal, _ *int64) { j.Call(Question{Kind: FirstCall, About: 1}) },
		"at another moment":             func(j *Journal, ticks *int64) { *ticks++; j.Call(question) },
		"writes other bytes":            func(j *Journal, _ *int64) { j.Call(question).Same([]byte("other")) },
		"does not fit":                  func(j *Journal, _ *int64) { j.Call(question).Fill(make([]byte, 5)) },
		"has left out something":        func(j *Journal, _ *int64) { j.NextTurn() },
		"has ended too soon":            func(j *Journal, _ *int64) { j.Exited() },
	} {
		j := New()
		ticks := new(int64)
		j.Connect(nil, func() int64 { return *ticks })
		j.Call(question).Same([]byte("written"))
		j.Close()
		j.Seek(Cursor{})
		if stop := stopOf(func() { replay(j, ticks) }); stop == nil || !stop.Diverged || !strings.Contains(stop.Error(), want) {
			t.Errorf("%v, want %q", stop, want)
		}
	}
}

// disk takes bytes until it is full.
type disk struct {
	bytes.Buffer
	room int
}

func (d *disk) Write(b []byte) (int, error) {
	if n, _ := d.Buffer.Write(b[:min(len(b), d.room-d.Len())]); n < len(b) {
		return n, syscall.ENOSPC
	}
	return len(b), nil
}

func (*disk) Close() error { return nil }

const recordedTurns = 5

// record makes a recording in which each turn has one answer, its number.
func record(room int) (file []byte, ended string) {
	j := New()
	d := &disk{room: room}
	if err := j.Record(d, []byte("header"), func(reason string) { ended = reason }); err != nil {
		return d.Bytes(), err.Error()
	}
	j.ClassRead("Main", []byte("class file"))
	for turn := range byte(recordedTurns) {
		j.NextTurn()
		pass(j, []byte{turn})
		j.Output(1+int(turn%2), []byte{'a' + turn})
		j.Flush()
	}
	j.Diagnosed([]byte("stuck"))
	j.Finish("it hung")
	return d.Bytes(), ended
}

func TestARecordingThatIsCutAnywhereReplaysUpToThere(t *testing.T) {
	whole, _ := record(1 << 20)
	reached := 0
	for size := range len(whole) + 1 {
		file, ended := record(size)
		if (ended == "") != (size == len(whole)) {
			t.Fatalf("with room for %d bytes, the user is told %q", size, ended)
		}
		r, err := Read(bytes.NewReader(file))
		if err != nil {
			if reached > 0 || size > 0 && !errors.Is(err, errCutAtStart) {
				t.Fatalf("cut at %d: %v", size, err)
			}
			continue
		}
		var answers []byte
		j := r.Replay()
		stop := stopOf(func() {
			for {
				j.NextTurn()
				answers = append(answers, pass(j, nil)...)
			}
		})
		if !bytes.HasPrefix([]byte{0, 1, 2, 3, 4}, answers) || len(answers) < reached || stop.Diverged || r.Cut != (size < len(whole)) {
			t.Fatalf("cut at %d: it gives %v and says %v", size, answers, stop)
		}
		reached = len(answers)
		if !r.Cut && (reached != recordedTurns || stop.Reason != "it hung" || string(r.Diagnosis) != "stuck" ||
			len(r.Output) != recordedTurns || r.Output[1].Stream != 2 || r.Classes[0].Name != "Main") {
			t.Errorf("the whole is %+v", r)
		}
	}
}

func TestEveryChangedBitIsRefused(t *testing.T) {
	whole, _ := record(1 << 20)
	for bit := range 8 * len(whole) {
		file := slices.Clone(whole)
		file[bit/8] ^= 1 << (bit % 8)
		if _, err := Read(bytes.NewReader(file)); err == nil {
			t.Errorf("bit %d goes unnoticed", bit)
		}
	}
}

func TestARefusalNamesItsCause(t *testing.T) {
	whole, _ := record(1 << 20)
	second := bytes.Index(whole, []byte("header")) + len("header")
	for want, file := range map[string]string{
		"is empty":                         "",
		"is not a recording":               "class Main {}\n",
		"has format version 2, and this":   strings.Replace(string(whole), "recording 1", "recording 2", 1),
		"is damaged in its first line":     strings.Replace(string(whole), "\n", "\r\n", 1),
		fmt.Sprint("at byte ", second):     string(whole[:second]) + string(whole[second+frameHeaderSize+32+len("Main"):]),
		fmt.Sprint("at byte ", len(whole)): string(whole) + "x",
	} {
		if _, err := Read(strings.NewReader(file)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v, want %q", err, want)
		}
	}
}

// FuzzRead reads its input as a file, and also as frames with the right checksums, to get past those.
func FuzzRead(f *testing.F) {
	whole, _ := record(1 << 20)
	f.Add(whole)
	f.Add([]byte("H\x01hJ\x09\x08\x00\x00\x00\x01\x00\x00\x01\x00T\x01\x03O\x02\x01aE\x00"))
	f.Fuzz(func(t *testing.T, input []byte) {
		framed := &recorder{pending: fmt.Appendln([]byte(signature), FormatVersion)}
		for rest := input; len(rest) >= 2; {
			end := min(2+int(rest[1]), len(rest))
			framed.frame(frameType(rest[0]), rest[2:end])
			rest = rest[end:]
		}
		for _, file := range [][]byte{input, framed.pending} {
			r, err := Read(bytes.NewReader(file))
			if err != nil {
				continue
			}
			if r.size() > int64(len(file)) || r.size() != r.end.offset {
				t.Fatalf("%d bytes of entries end at %d, in a file of %d", r.size(), r.end.offset, len(file))
			}
			j := r.Replay()
			_ = stopOf(func() {
				for range len(file) {
					kind, c := j.NextEvent()
					if kind == NoEvent {
						c = j.Call(question)
					}
					c.Value(new(everyKind))
					j.Close()
					j.NextTurn()
				}
			})
		}
	})
}
