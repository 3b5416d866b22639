package deflate

import (
	"bytes"
	"compress/zlib"
	"io"
	"testing"

	"pgregory.net/rapid"
)

func TestAnySequenceOfCallsMakesAValidStream(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		settings := rapid.Custom(func(t *rapid.T) Settings {
			return Settings{rapid.IntRange(-1, 9).Draw(t, "level"), rapid.Bool().Draw(t, "huffman")}
		})
		z := New(settings.Draw(t, "settings"), false)
		var dictionary, text, stream []byte
		if rapid.Bool().Draw(t, "dictionary") {
			dictionary = []byte("abcabcabcabd")
			z.SetDictionary(dictionary)
		}
		out := make([]byte, rapid.IntRange(1, 600).Draw(t, "room"))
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
				z.Configure(settings.Draw(t, "settings"))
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
