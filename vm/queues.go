package vm

import (
	"container/heap"
	"slices"
)

// ThreadQueue is first in, first out.
type ThreadQueue struct {
	threads []*Thread
	head    int
}

// Push adds a thread at the back.
func (q *ThreadQueue) Push(t *Thread) {
	if q.head > len(q.threads)/2 {
		q.threads = q.threads[:copy(q.threads, q.threads[q.head:])]
		q.head = 0
	}
	q.threads = append(q.threads, t)
}

// Len is the number of threads.
func (q *ThreadQueue) Len() int { return len(q.threads) - q.head }

// First lists at most n threads from the front.
func (q *ThreadQueue) First(n int) []*Thread { return q.threads[q.head:][:min(n, q.Len())] }

// Take removes the thread at a position near the front.
func (q *ThreadQueue) Take(position int) *Thread {
	waiting := q.threads[q.head:]
	t := waiting[position]
	copy(waiting[1:], waiting[:position])
	q.head++
	return t
}

// RemoveRecent removes a thread that is likely to be near the back, and reports whether it was there.
func (q *ThreadQueue) RemoveRecent(t *Thread) bool {
	for i := len(q.threads) - 1; i >= q.head; i-- {
		if q.threads[i] == t {
			q.threads = append(q.threads[:i], q.threads[i+1:]...)
			return true
		}
	}
	return false
}

func (q *ThreadQueue) remove(t *Thread) {
	if i := slices.Index(q.threads[q.head:], t); i >= 0 {
		q.threads = slices.Delete(q.threads, q.head+i, q.head+i+1)
	}
}

func (q *ThreadQueue) pop() *Thread {
	if q.head == len(q.threads) {
		return nil
	}
	q.head++
	return q.threads[q.head-1]
}

// waitSet holds the threads in Object.wait, oldest first. Any of them can leave in constant time.
type waitSet struct{ first, last *Thread }

type waitLinks struct{ older, newer *Thread }

func (s *waitSet) add(t *Thread) {
	t.waitLinks = waitLinks{older: s.last}
	if s.last == nil {
		s.first = t
	} else {
		s.last.waitLinks.newer = t
	}
	s.last = t
}

func (s *waitSet) remove(t *Thread) {
	older, newer := t.waitLinks.older, t.waitLinks.newer
	if older == nil {
		s.first = newer
	} else {
		older.waitLinks.newer = newer
	}
	if newer == nil {
		s.last = older
	} else {
		newer.waitLinks.older = older
	}
	t.waitLinks = waitLinks{}
}

// timer is a thread's place in the timerQueue, counted from 1.
type timer int

// timerQueue orders the threads in timed waits by deadline.
type timerQueue []*Thread

func (q *timerQueue) add(t *Thread) { heap.Push(q, t) }

func (q *timerQueue) remove(t *Thread) {
	if t.timer != 0 {
		heap.Remove(q, int(t.timer)-1)
	}
}

func (q timerQueue) Len() int { return len(q) }

func (q timerQueue) Less(i, j int) bool {
	if a, b := q[i].Wait.Deadline, q[j].Wait.Deadline; a != b {
		return a < b
	}
	return q[i].ID < q[j].ID
}

func (q timerQueue) Swap(i, j int) {
	q[i], q[j] = q[j], q[i]
	q[i].timer, q[j].timer = timer(i+1), timer(j+1)
}

func (q *timerQueue) Push(thread any) {
	t := thread.(*Thread)
	*q = append(*q, t)
	t.timer = timer(len(*q))
}

func (q *timerQueue) Pop() any {
	last := len(*q) - 1
	t := (*q)[last]
	*q, t.timer = (*q)[:last], 0
	return t
}
