package snapshot_test

import (
	"math/rand/v2"
	"testing"

	"example.com/vmdbg/vm/memory"
	"example.com/vmdbg/vm/snapshot"
)

// The span is large enough to be tracked by the kernel, and mostly untouched.
func TestALargeSpanComesBackAfterWritesAndReleases(t *testing.T) {
	t.Run("tracked", func(t *testing.T) { writeAndRestoreALargeSpan(t, snapshot.NewKeeper()) })
	t.Run("compared", func(t *testing.T) { writeAndRestoreALargeSpan(t, snapshot.NewKeeperWithoutTracking()) })
}

func writeAndRestoreALargeSpan(t *testing.T, keeper *snapshot.Keeper) {
	space, err := memory.Reserve()
	if err != nil {
		t.Fatal(err)
	}
	defer space.Close()
	defer keeper.Close()
	const places, stride = 48, 3<<20 + 4096
	start := space.Addr(memory.HeapStart) + 4096
	word := func(i int) *uint64 { return memory.At[uint64](start + memory.Addr(i*stride)) }
	type saved struct {
		*snapshot.Snapshot
		words [places]uint64
	}
	var words [places]uint64
	var all []saved
	spans := []memory.Span{{Start: start, Size: places * stride}}
	random := rand.New(rand.NewPCG(1, 2))
	for step := range 300 {
		i := random.IntN(places - 1)
		switch random.IntN(8) {
		case 0:
			all = append(all, saved{keeper.Save(new(int), spans, nil), words})
		case 1:
			if all != nil {
				chosen := all[random.IntN(len(all))]
				keeper.Restore(chosen.Snapshot, spans)
				words = chosen.words
			}
		case 2: // The pages go back to the system, which is no write.
			memory.Zero(start+memory.Addr(i*stride), 2*stride)
			words[i], words[i+1] = 0, 0
		default:
			words[i] = random.Uint64()
			*word(i) = words[i]
		}
		if step%10 != 0 { // Reading brings pages in, so most steps leave them as they are.
			continue
		}
		for i, want := range words {
			if *word(i) != want {
				t.Fatalf("after step %d, word %d is %#x, want %#x", step, i, *word(i), want)
			}
		}
	}
}
