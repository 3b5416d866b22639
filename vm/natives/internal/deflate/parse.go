package deflate

// Parsing turns the input into literals and matches.

type parseKind uint8

const (
	noParse     parseKind = iota
	greedyParse           // takes each match at once
	lazyParse             // holds a match back, in case the next byte starts a longer one
)

// An effort is how hard one level searches.
type effort struct {
	parse parseKind
	good  int // with a match this long in hand, search a quarter as far
	short int // lazy: only a shorter match is held back; greedy: a longer one's bytes are not linked
	nice  int // a match this long ends the search
	chain int // the most places to try
}

var efforts = [...]effort{
	{parse: noParse},
	{greedyParse, 4, 4, 8, 4},
	{greedyParse, 4, 5, 16, 8},
	{greedyParse, 4, 6, 32, 32},
	{lazyParse, 4, 4, 16, 16},
	{lazyParse, 8, 16, 32, 32},
	{lazyParse, 8, 16, 128, 128},
	{lazyParse, 8, 32, 128, 256},
	{lazyParse, 32, 128, 258, 1024},
	{lazyParse, 32, 258, 258, 4096},
}

// matches is what a parse carries from one byte to the next.
//
// A match that has been used has length 0 rather than noMatch. That narrows the first searches after
// a change between the kinds of parse, as it does in zlib.
type matches struct {
	latest, previous match
	holding          bool // the byte before the current one is not in the block yet
}

const noMatch = minMatch - 1

func noMatches() matches {
	return matches{latest: match{length: noMatch}, previous: match{length: noMatch}}
}

// parse is compress for the levels above 0.
func (z *Deflater) parse(flush Flush) bool {
	w, effort := &z.window, &efforts[z.settings.Level]
	step, needed := (*Deflater).stepLazily, minLookahead
	switch {
	case z.settings.Strategy == HuffmanOnly:
		step, needed = (*Deflater).stepLiterally, 1
	case effort.parse == greedyParse:
		step = (*Deflater).stepGreedily
	}
	for {
		if w.lookahead() < needed {
			z.consume(w.fill(z.in))
			if w.lookahead() < needed && flush == NoFlush {
				return false
			}
			if w.lookahead() == 0 {
				return z.endParse(flush)
			}
		}
		step(z, effort)
		if len(z.out) == 0 {
			return false
		}
	}
}

// endParse ends the block once the input has run out.
func (z *Deflater) endParse(flush Flush) bool {
	w := &z.window
	if z.matches.holding {
		z.block.addLiteral(w.text[w.at-1])
		z.matches.holding = false
	}
	w.unlinked = min(w.at, minMatch-1)
	if z.settings.Strategy == HuffmanOnly {
		w.unlinked = 0
	}
	if flush != Finish && len(z.block.tokens) == 0 {
		return true
	}
	z.writeBlock(flush == Finish)
	return len(z.out) > 0
}

func (z *Deflater) writeBlock(last bool) {
	w := &z.window
	var text []byte
	if w.blockStart >= 0 {
		text = w.text[w.blockStart:w.at]
	}
	z.block.write(&z.bits, text, last)
	w.blockStart = w.at
	if last {
		z.phase = afterLastBlock
	}
	z.handOut()
}

func (z *Deflater) writeBlockIfFull() {
	if len(z.block.tokens) == blockTokens {
		z.writeBlock(false)
	}
}

func (z *Deflater) stepLiterally(*effort) {
	w := &z.window
	z.matches.latest = match{}
	z.block.addLiteral(w.text[w.at])
	w.at++
	z.writeBlockIfFull()
}

func (z *Deflater) stepGreedily(effort *effort) {
	w, m := &z.window, &z.matches
	candidate := w.candidate()
	if candidate != 0 {
		m.latest = w.longestMatch(candidate, m.previous.length, effort)
	}
	if m.latest.length < minMatch {
		z.block.addLiteral(w.text[w.at])
		w.at++
	} else {
		z.block.addMatch(m.latest)
		end := w.at + m.latest.length
		if m.latest.length <= effort.short && end+minMatch <= len(w.text) {
			w.linkAll(w.at+1, end)
		}
		w.at = end
		m.latest = match{}
	}
	z.writeBlockIfFull()
}

func (z *Deflater) stepLazily(effort *effort) {
	w, m := &z.window, &z.matches
	candidate := w.candidate()
	m.previous = m.latest
	m.latest = match{length: noMatch}
	if candidate != 0 && m.previous.length < effort.short {
		found := w.longestMatch(candidate, m.previous.length, effort)
		if z.isWorthTaking(found) {
			m.latest = found
		}
	}
	if m.previous.length >= minMatch && m.latest.length <= m.previous.length {
		z.takePrevious()
		return
	}
	if m.holding {
		z.block.addLiteral(w.text[w.at-1])
		z.writeBlockIfFull()
	}
	m.holding = true
	w.at++
}

func (z *Deflater) isWorthTaking(m match) bool {
	const longestFiltered, farthestShortMatch = 5, 4096
	if z.settings.Strategy == Filtered {
		return m.length > longestFiltered
	}
	return m.length != minMatch || m.distance <= farthestShortMatch
}

// takePrevious adds the match that was held back, which starts one byte before the current place.
func (z *Deflater) takePrevious() {
	w, taken := &z.window, z.matches.previous
	z.block.addMatch(taken)
	end := w.at - 1 + taken.length
	w.linkAll(w.at+1, min(end, len(w.text)-minMatch+1))
	w.at = end
	z.matches = matches{latest: match{length: noMatch}}
	z.writeBlockIfFull()
}
