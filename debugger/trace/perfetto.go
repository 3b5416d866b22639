package trace

import (
	"maps"
	"slices"
	"strconv"
	"time"
)

// A timeline spells records in the Trace Event format: a call and its return are a slice on their
// thread's track, and all else is an instant. Time is the wall's, in microseconds.
type timeline struct {
	start  time.Time
	tracks map[int]*track // by thread ID; 0 is the machine's own
}

type track struct {
	name string
	open int // slices
}

func (l *timeline) appendStart(to []byte) []byte {
	l.start, l.tracks = time.Now(), map[int]*track{}
	return append(to, `{"displayTimeUnit":"ns","traceEvents":[`+"\n"+`{"ph":"M","pid":1,"name":"process_name","args":{"name":"vmdbg"}}`...)
}

// appendHead leaves the event's object open.
func (l *timeline) appendHead(to []byte, phase byte, id int) []byte {
	to = append(append(append(to, ",\n"+`{"ph":"`...), phase), `","pid":1,"tid":`...)
	to = append(strconv.AppendInt(to, int64(id), 10), `,"ts":`...)
	nanos := time.Since(l.start).Nanoseconds()
	to = strconv.AppendInt(to, nanos/1000, 10)
	return append(to, '.', byte('0'+nanos/100%10), byte('0'+nanos/10%10), byte('0'+nanos%10))
}

func (l *timeline) appendRecord(to []byte, r *Record) []byte {
	id, name := 0, `"machine"`
	if r.thread != nil {
		id, name = r.thread.ID, r.thread.name.quoted
	}
	lane := l.tracks[id]
	if lane == nil {
		lane = &track{}
		l.tracks[id] = lane
	}
	if lane.name != name {
		lane.name = name
		to = append(append(append(l.appendHead(to, 'M', id), `,"name":"thread_name","args":{"name":`...), name...), "}}"...)
	}
	switch r.event {
	case "call":
		lane.open++
		to = append(append(l.appendHead(to, 'B', id), `,"name":`...), r.method.short.quoted...)
	case "return":
		lane.open--
		to = append(append(l.appendHead(to, 'E', id), `,"name":`...), r.method.short.quoted...)
	default:
		to = appendQuoted(append(l.appendHead(to, 'i', id), `,"s":"t","name":`...), r.event)
	}
	return append(r.appendJSON(append(to, `,"args":`...)), '}')
}

// appendEnd ends the calls that have not returned, and the file.
func (l *timeline) appendEnd(to []byte) []byte {
	for _, id := range slices.Sorted(maps.Keys(l.tracks)) {
		for range l.tracks[id].open {
			to = append(l.appendHead(to, 'E', id), `,"args":{"unfinished":true}}`...)
		}
	}
	return append(to, "\n]}\n"...)
}
