package inflate

import (
	"bytes"
	"compress/flate"
	"compress/zlib"
	"io"
	"math/rand/v2"
	"testing"

	"pgregory.net/rapid"
)

// sample mixes skewed literals, which get long codes, with matches at all distances.
func sample(seed uint64, size int) []byte {
	random := rand.New(rand.NewPCG(seed, 0))
	var text []byte
	for len(text) < size {
		text = append(text, byte(random.ExpFloat64()*20))
		if random.IntN(6) == 0 {
			from := random.IntN(len(text))
			for i := range int(random.ExpFloat64() * 12) {
				text = append(text, text[from+i])
			}
		}
	}
	return text
}

func compress(text, dictionary []byte, level int, raw bool) []byte {
	var stream bytes.Buffer
	var w io.WriteCloser
	if raw {
		w, _ = flate.NewWriterDict(&stream, level, dictionary)
	} else {
		w, _ = zlib.NewWriterLevelDict(&stream, level, dictionary)
	}
	_, _ = w.Write(text)
	_ = w.Close()
	return stream.Bytes()
}

func TestResumesAnywhereAndConsumesExactly(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		seed, raw := rapid.Uint64().Draw(t, "seed"), rapid.Bool().Draw(t, "raw")
		text := sample(seed, rapid.SampledFrom([]int{0, 10, 3000, 90000}).Draw(t, "size"))
		var dictionary []byte
		if len(text) > 100 && rapid.Bool().Draw(t, "dictionary") {
			dictionary = text[:100]
		}
		const trailing = "bytes after the stream"
		in := append(compress(text, dictionary, rapid.IntRange(-2, 9).Draw(t, "level"), raw), trailing...)
		sizes := rapid.SampledFrom([]int{2, 20, 700, 100000})
		inStep, outStep := sizes.Draw(t, "input step"), sizes.Draw(t, "output step")

		z := new(Inflater)
		z.Reset(raw)
		if raw {
			z.SetDictionary(dictionary)
		}
		random, out := rand.New(rand.NewPCG(seed, 1)), make([]byte, outStep)
		var got []byte
		for calls := 0; !z.Finished(); calls++ {
			read, written, err := z.Inflate(in[:min(len(in), random.IntN(inStep))], out[:random.IntN(outStep)])
			if err != nil || calls > 100*len(text)+1000 {
				t.Fatalf("call %d: %v", calls, err)
			}
			in, got = in[read:], append(got, out[:written]...)
			if z.NeedsDictionary() && (z.SetDictionary([]byte("wrong")) || !z.SetDictionary(dictionary)) {
				t.Fatal("dictionaries are not told apart")
			}
		}
		if !bytes.Equal(got, text) || string(in) != trailing {
			t.Fatalf("got %d of %d bytes, and left %q", len(got), len(text), in)
		}
	})
}

func TestDamageIsJudgedAsByTheStandardLibrary(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		stream := compress(sample(rapid.Uint64().Draw(t, "seed"), 600), nil, 6, true)
		stream[rapid.IntRange(0, len(stream)-1).Draw(t, "at")] ^= rapid.ByteMin(1).Draw(t, "flip")
		want, wantErr := io.ReadAll(flate.NewReader(bytes.NewReader(stream)))
		z, out := new(Inflater), make([]byte, 1<<20)
		z.Reset(true)
		_, written, err := z.Inflate(stream, out)
		if z.Finished() != (wantErr == nil) || z.Finished() && !bytes.Equal(out[:written], want) {
			t.Fatalf("finished %v with error %v, want error %v", z.Finished(), err, wantErr)
		}
	})
}

func TestWrongChecksumIsReported(t *testing.T) {
	stream := compress([]byte("text"), nil, 6, false)
	stream[len(stream)-1]++
	z := new(Inflater)
	z.Reset(false)
	if _, _, err := z.Inflate(stream, make([]byte, 10)); err == nil || err.Error() != "incorrect data check" {
		t.Fatalf("got %v", err)
	}
}

func BenchmarkInflate(b *testing.B) {
	text := sample(1, 20000)
	stream, out := compress(text, nil, 6, true), make([]byte, len(text))
	b.Run("ours", func(b *testing.B) {
		b.SetBytes(int64(len(text)))
		for z := new(Inflater); b.Loop(); {
			z.Reset(true)
			_, _, _ = z.Inflate(stream, out)
		}
	})
	b.Run("standard library", func(b *testing.B) {
		b.SetBytes(int64(len(text)))
		for r := flate.NewReader(nil); b.Loop(); {
			_ = r.(flate.Resetter).Reset(bytes.NewReader(stream), nil)
			_, _ = io.ReadFull(r, out)
		}
	})
}

// FuzzInflate feeds a stream in pieces, and compares the outcome with the standard library's.
func FuzzInflate(f *testing.F) {
	for _, level := range []int{flate.NoCompression, flate.HuffmanOnly, flate.DefaultCompression} {
		f.Add(compress(sample(1, 10), nil, level, true), uint8(0))
		f.Add(compress(sample(1, 600), nil, level, true), uint8(200))
	}
	f.Fuzz(func(t *testing.T, stream []byte, step uint8) {
		want, wantErr := io.ReadAll(flate.NewReader(bytes.NewReader(stream)))
		z, out := new(Inflater), make([]byte, 3*int(step)+1)
		z.Reset(true)
		var got []byte
		for !z.Finished() {
			read, written, err := z.Inflate(stream[:min(len(stream), int(step)+1)], out)
			stream, got = stream[read:], append(got, out[:written]...)
			if err != nil || read+written == 0 {
				break
			}
		}
		// Go's reader lets some incomplete codes pass that zlib refuses, so only success is compared.
		if z.Finished() && (wantErr != nil || !bytes.Equal(got, want)) {
			t.Fatalf("got %d bytes, want %d and error %v", len(got), len(want), wantErr)
		}
	})
}
