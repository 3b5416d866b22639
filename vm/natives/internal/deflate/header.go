package deflate

// The symbols that repeat a code length (RFC 1951, 3.2.7).
const (
	repeatPrevious = 16 + iota
	fewZeros
	manyZeros
	lengthSymbols
)

// lengthOrder is the order in which a header gives the lengths of its own code.
var lengthOrder = [lengthSymbols]int{16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15}

// A dynamicHeader describes a block's two codes by their lengths, in a third code.
type dynamicHeader struct {
	literals, distances int // how many lengths there are of each
	runs                []spelling
	code                code
	listed              int // how many of that code's lengths are given
	bits                int // that all this takes
}

const fewestListed = 4

func describeCodes(literals, distances code) dynamicHeader {
	h := dynamicHeader{literals: len(literals), distances: len(distances)}
	h.addRuns(literals)
	h.addRuns(distances)
	var counts [lengthSymbols]int32
	for _, run := range h.runs {
		counts[run.symbol]++
		h.bits += int(run.width)
	}
	h.code = buildCode(counts[:], 7)
	h.listed = lengthSymbols
	for h.listed > fewestListed && h.code.lengthOf(lengthOrder[h.listed-1]) == 0 {
		h.listed--
	}
	h.bits += 5 + 5 + 4 + 3*h.listed + h.code.cost(counts[:])
	return h
}

func (h *dynamicHeader) addRuns(c code) {
	for len(c) > 0 {
		count := 1
		for count < len(c) && c[count].length == c[0].length {
			count++
		}
		h.addRun(uint(c[0].length), uint(count))
		c = c[count:]
	}
}

// addRun spells count equal lengths.
func (h *dynamicHeader) addRun(length, count uint) {
	const shortestRepeat, longestRepeat, shortestMany, longestMany = 3, 6, 11, 138
	if length != 0 {
		h.runs = append(h.runs, spelling{symbol: length})
		count--
	}
	for count > 0 {
		run, covered := spelling{symbol: length}, uint(1)
		switch {
		case count < shortestRepeat:
		case length != 0:
			covered = min(count, longestRepeat)
			run = spelling{repeatPrevious, covered - shortestRepeat, 2}
		case count < shortestMany:
			covered = count
			run = spelling{fewZeros, covered - shortestRepeat, 3}
		default:
			covered = min(count, longestMany)
			run = spelling{manyZeros, covered - shortestMany, 7}
		}
		h.runs = append(h.runs, run)
		count -= covered
	}
}

func (h *dynamicHeader) write(w *bitWriter) {
	w.write(uint(h.literals-firstLength), 5)
	w.write(uint(h.distances-1), 5)
	w.write(uint(h.listed-fewestListed), 4)
	for _, symbol := range lengthOrder[:h.listed] {
		w.write(uint(h.code.lengthOf(symbol)), 3)
	}
	for _, run := range h.runs {
		h.code.write(w, run)
	}
}
