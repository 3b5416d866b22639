package pinneddeflate

import (
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"testing"

	"example.com/vmdbg/vm/natives/internal/deflate"
)

// If this fails after an update of klauspost/compress, recordings of version 1 that compress no
// longer replay. Go back to v1.21.0, or keep a copy of its package flate.
func TestTheLibraryGivesTheBytesThatWereRecorded(t *testing.T) {
	random := rand.NewPCG(1, 2)
	var text []byte
	for len(text) < 150_000 {
		text = fmt.Appendf(text, "%x %d bottles, ", random.Uint64()%(1<<(len(text)%40)), len(text)%97)
	}
	digest, out := sha256.New(), make([]byte, 2*len(text))
	for level := -1; level <= 9; level++ {
		for _, strategy := range []deflate.Strategy{deflate.DefaultStrategy, deflate.HuffmanOnly} {
			for _, length := range []int{0, 40, 300, 5000, len(text)} {
				z := New(deflate.Settings{Level: level, Strategy: strategy}, false)
				if length == 5000 {
					z.SetDictionary(text[9000:9900])
				}
				for _, flush := range []deflate.Flush{deflate.SyncFlush, deflate.FullFlush, deflate.Finish} {
					_, written := z.Deflate(text[:length], out, flush)
					digest.Write(out[:written])
				}
			}
		}
	}
	const want = "c6b4cfc805ae0541d960769c89515af5f3e6ee47f01b1e03cc493d20668b0484"
	got := fmt.Sprintf("%x", digest.Sum(nil))
	if got != want {
		t.Errorf("the compressed bytes have the digest %s, want %s", got, want)
	}
}
