package deflate

import (
	"bytes"
	"compress/zlib"
	"io"
	"testing"

	"pgregory.net/rapid"
)

// That the bytes are zlib's is tested by testdata/programs/DeflaterBytes.java.
func TestAnySequenceOfCallsMakesAValidStream(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		settings := rapid.Custom(func(t *rapid.T) Settings {
			return Settings{rapid.IntRange(-1, 9).Draw(t, "level"), Strategy(rapid.IntRange(0, 2).Draw(t, "strategy"))}
		})
		z := New(settings.Draw(t, "settings"), false)
		var dictionary, text, stream []byte
		if rapid.Bool().Draw(t, "dictionary") {
			dictionary = []byte("abcabcabcabd")
			z.SetDictionary(dictionary)
		}
		// As in zlib, a flush that always fills the output never ends: it needs more than six bytes.
		out := make([]byte, rapid.IntRange(7, 600).Draw(t, "room"))
		feed := func(in []byte, flush Flush) {
			text = append(text, in...)
			for written := len(out); len(in) > 0 || written == len(out); {
				var read int
				read, written = z.Deflate(in, out, flush)
				in, stream = in[read:], append(stream, out[:written]...)
			}
		}
		for range rapid.IntRange(0, 4).Draw(t, "pieces") {
			word := rapid.SliceOfN(rapid.ByteRange('a', 'd'), 0, 40).Draw(t, "word")
			feed(bytes.Repeat(word, rapid.IntRange(1, 3000).Draw(t, "times")), rapid.SampledFrom([]Flush{NoFlush, SyncFlush, FullFlush}).Draw(t, "flush"))
			if rapid.Bool().Draw(t, "configure") {
				next := settings.Draw(t, "settings")
				for done := false; !done; {
					var written int
					_, written, done = z.Configure(next, nil, out)
					stream = append(stream, out[:written]...)
				}
			}
		}
		feed(nil, Finish)
		reader, err := zlib.NewReaderDict(bytes.NewReader(stream), dictionary)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := io.ReadAll(reader); err != nil || !bytes.Equal(got, text) || !z.Finished() {
			t.Fatalf("got %d of %d bytes, error %v, finished %v", len(got), len(text), err, z.Finished())
		}
	})
}
