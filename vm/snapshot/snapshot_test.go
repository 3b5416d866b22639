package snapshot_test

import (
	"bytes"
	"fmt"
	"testing"

	"pgregory.net/rapid"

	"example.com/vmdbg/vm/memory"
	"example.com/vmdbg/vm/snapshot"
)

type node struct {
	id, value int
	next      *node
	list      []*node
	table     map[int]*node
	grown     map[int]*node `snapshot:"grows"`
	boxed     any
	pair      [2]*node
	outside   int `snapshot:"-"`
}

func newNode(id int) *node { return &node{id: id, table: map[int]*node{}, grown: map[int]*node{}} }

// describe spells all that can be reached from a node, and lists the nodes.
func describe(root *node) (text string, nodes []*node) {
	seen := map[*node]bool{}
	var visit func(*node)
	visit = func(n *node) {
		if n == nil {
			text += "- "
			return
		}
		text += fmt.Sprint(n.id, " ")
		if seen[n] {
			return
		}
		seen[n] = true
		nodes = append(nodes, n)
		text += fmt.Sprint("(", n.value, " ")
		boxed, _ := n.boxed.(*node)
		for _, other := range append([]*node{n.next, boxed, n.pair[1]}, n.list...) {
			visit(other)
		}
		for key := range 4 {
			visit(n.table[key])
			visit(n.grown[key])
		}
		text += ")"
	}
	visit(root)
	return text, nodes
}

func TestAnySnapshotComesBack(t *testing.T) {
	space, err := memory.Reserve()
	if err != nil {
		t.Fatal(err)
	}
	defer space.Close()
	const most = 70_000
	rapid.Check(t, func(t *rapid.T) {
		type saved struct {
			*snapshot.Snapshot
			graph  string
			memory []byte
		}
		keeper, root, made := snapshot.NewKeeper(), newNode(0), 0
		defer keeper.Close()
		span := memory.Span{Start: space.Addr(memory.RecordsStart)}
		clear(span.Start.Bytes(most))
		var all []saved
		pick := func() *node {
			_, nodes := describe(root)
			return nodes[rapid.IntRange(0, len(nodes)-1).Draw(t, "node")]
		}
		t.Repeat(map[string]func(*rapid.T){
			"change": func(t *rapid.T) {
				made++
				n, other, key := pick(), newNode(made), rapid.IntRange(0, 3).Draw(t, "key")
				if rapid.Bool().Draw(t, "old") {
					other = pick()
				}
				[]func(){
					func() { n.value++ },
					func() { n.next = other },
					func() { n.list = append(n.list[:min(key, len(n.list))], other) },
					func() { n.table[key] = other },
					func() { delete(n.table, key) },
					func() { n.grown[len(n.grown)] = other },
					func() { n.boxed = other },
					func() { n.pair[1] = other },
				}[rapid.IntRange(0, 7).Draw(t, "change")]()
			},
			"write": func(t *rapid.T) {
				at := rapid.IntRange(0, most-1).Draw(t, "at")
				span.Size = max(span.Size, at+1)
				span.Start.Bytes(most)[at] = rapid.Byte().Draw(t, "byte")
			},
			"save": func(*rapid.T) {
				graph, _ := describe(root)
				all = append(all, saved{keeper.Save(root, []memory.Span{span}, nil), graph, bytes.Clone(span.Start.Bytes(span.Size))})
			},
			"restore": func(t *rapid.T) {
				if len(all) == 0 {
					t.Skip()
				}
				want := all[rapid.IntRange(0, len(all)-1).Draw(t, "snapshot")]
				root.outside = made + 1
				keeper.Restore(want.Snapshot, []memory.Span{span})
				span.Size = len(want.memory)
				if got, _ := describe(root); got != want.graph || root.outside != made+1 {
					t.Fatalf("got %s, want %s; outside is %d", got, want.graph, root.outside)
				}
				if !bytes.Equal(span.Start.Bytes(most), append(want.memory[:span.Size:span.Size], make([]byte, most-span.Size)...)) {
					t.Fatal("the memory differs")
				}
			},
		})
		all = append(all, saved{Snapshot: keeper.Save(root, nil, nil)}) // whose pages, the latest, are none
		for _, s := range all {
			keeper.Release(s.Snapshot)
		}
		if keeper.Size() != 0 {
			t.Fatalf("%d bytes are left", keeper.Size())
		}
	})
}

func TestSnapshotsShareWhatIsTheSame(t *testing.T) {
	keeper, data := snapshot.NewKeeper(), &struct{ big, small []byte }{make([]byte, 1<<20), make([]byte, 8)}
	for i := range 100 {
		data.small[0] = byte(i)
		keeper.Save(data, nil, nil)
	}
	if size := keeper.Size(); size < 1<<20 || size > 2<<20 {
		t.Errorf("100 snapshots of one MiB take %d bytes", size)
	}
}

func TestPagesThatAreWrittenAgainAreSharedWithALaterSnapshot(t *testing.T) {
	space, err := memory.Reserve()
	if err != nil {
		t.Fatal(err)
	}
	defer space.Close()
	keeper := snapshot.NewKeeper()
	defer keeper.Close()
	spans := []memory.Span{{Start: space.Addr(memory.HeapStart), Size: 1 << 20}}
	write := func() { copy(spans[0].Start.Bytes(1<<20), bytes.Repeat([]byte("same"), 1<<18)) }
	early := keeper.Save(new(int), spans, nil)
	write()
	late := keeper.Save(new(int), spans, nil)
	before := keeper.Size()
	keeper.Restore(early, spans)
	write()
	keeper.Save(new(int), spans, late)
	if added := keeper.Size() - before; added > 4<<10 {
		t.Errorf("the same contents take %d more bytes", added)
	}
}
