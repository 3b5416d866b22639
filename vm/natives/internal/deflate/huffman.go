package deflate

import (
	"math/bits"
	"slices"
)

// A code has a codeword for each symbol up to the last that is used.
type code []codeword

// A codeword's bits are reversed, ready to be written. Its length is 0 if the symbol is not used.
type codeword struct {
	bits   uint16
	length uint8
}

func (c code) lengthOf(symbol int) int {
	if symbol >= len(c) {
		return 0
	}
	return int(c[symbol].length)
}

// cost is how many bits the symbols take that have been counted.
func (c code) cost(counts []int32) int {
	total := 0
	for symbol, count := range counts {
		total += int(count) * c.lengthOf(symbol)
	}
	return total
}

func (c code) write(w *bitWriter, s spelling) {
	word := c[s.symbol]
	w.write(uint(word.bits)|s.extra<<(word.length%16), uint(word.length)+s.width)
}

// assignBits makes the canonical code for the lengths (RFC 1951, 3.2.2).
func (c code) assignBits() {
	var counts, next [longestCode + 1]uint16
	for _, word := range c {
		counts[word.length]++
	}
	for length := 2; length <= longestCode; length++ {
		next[length] = (next[length-1] + counts[length-1]) << 1
	}
	for i, word := range c {
		if word.length != 0 {
			c[i].bits = bits.Reverse16(next[word.length]) >> (16 - word.length)
			next[word.length]++
		}
	}
}

// A node is part of a Huffman tree. Nodes name each other by their indexes.
type node struct {
	weight int32
	height uint8
	depth  uint8
	symbol int16 // or inner
	parent int16
}

const inner = -1

// A forest is the trees that are still to be joined, in a binary heap. Its way of settling ties
// decides between codes that are equally good, so container/heap cannot stand in for it.
type forest struct {
	nodes []node
	heap  []int16
}

// buildCode makes a Huffman code with no codeword longer than limit.
func buildCode(counts []int32, limit uint8) code {
	f := plant(counts)
	last := int16(0)
	for _, leaf := range f.nodes {
		last = max(last, leaf.symbol)
	}
	order := f.join()
	perLength := f.countLengths(order, limit)
	c := make(code, last+1)
	for _, leaf := range f.nodes {
		if leaf.symbol != inner {
			c[leaf.symbol].length = leaf.depth
		}
	}
	if perLength != nil {
		f.deal(c, order, perLength)
	}
	c.assignBits()
	return c
}

// plant makes a leaf for each symbol that is used, and at least two, since a code needs that many.
func plant(counts []int32) forest {
	var f forest
	last := int16(-1)
	for symbol, count := range counts {
		if count > 0 {
			last = int16(symbol)
			f.nodes = append(f.nodes, node{weight: count, symbol: last})
		}
	}
	for len(f.nodes) < 2 {
		spare := int16(0)
		if last < 2 {
			last++
			spare = last
		}
		f.nodes = append(f.nodes, node{weight: 1, symbol: spare})
	}
	f.heap = make([]int16, len(f.nodes))
	for i := range f.heap {
		f.heap[i] = int16(i)
	}
	for i := len(f.heap)/2 - 1; i >= 0; i-- {
		f.sink(i)
	}
	return f
}

// mayPrecede prefers the lighter tree, and then the lower one.
func (f *forest) mayPrecede(a, b int16) bool {
	x, y := &f.nodes[a], &f.nodes[b]
	return x.weight < y.weight || x.weight == y.weight && x.height <= y.height
}

func (f *forest) sink(i int) {
	for child := 2*i + 1; child < len(f.heap); child = 2*i + 1 {
		if child+1 < len(f.heap) && f.mayPrecede(f.heap[child+1], f.heap[child]) {
			child++
		}
		if f.mayPrecede(f.heap[i], f.heap[child]) {
			return
		}
		f.heap[i], f.heap[child] = f.heap[child], f.heap[i]
		i = child
	}
}

// join makes one tree, and returns all nodes but its root, the lightest first.
func (f *forest) join() []int16 {
	order := make([]int16, 0, 2*len(f.heap))
	for len(f.heap) > 1 {
		first := f.heap[0]
		f.heap[0] = f.heap[len(f.heap)-1]
		f.heap = f.heap[:len(f.heap)-1]
		f.sink(0)
		second := f.heap[0]
		order = append(order, first, second)

		a, b, parent := &f.nodes[first], &f.nodes[second], int16(len(f.nodes))
		a.parent, b.parent = parent, parent
		f.nodes = append(f.nodes, node{weight: a.weight + b.weight, height: max(a.height, b.height) + 1, symbol: inner})
		f.heap[0] = parent
		f.sink(0)
	}
	return order
}

// countLengths sets each node's depth. If some lie below limit, it returns how many codewords of each
// length a tree has in which they are moved up.
func (f *forest) countLengths(order []int16, limit uint8) []int {
	perLength, tooDeep := make([]int, limit+1), 0
	for _, i := range slices.Backward(order) {
		n := &f.nodes[i]
		n.depth = f.nodes[n.parent].depth + 1
		if n.depth > limit {
			n.depth = limit
			tooDeep++
		}
		if n.symbol != inner {
			perLength[n.depth]++
		}
	}
	if tooDeep == 0 {
		return nil
	}
	// Each round pushes the deepest leaf above the limit down, and gives it one from below as a sibling.
	for ; tooDeep > 0; tooDeep -= 2 {
		length := limit - 1
		for perLength[length] == 0 {
			length--
		}
		perLength[length]--
		perLength[length+1] += 2
		perLength[limit]--
	}
	return perLength
}

// deal hands out the lengths afresh, the longest to the rarest symbols.
func (f *forest) deal(c code, order []int16, perLength []int) {
	length := len(perLength) - 1
	for _, i := range order {
		symbol := f.nodes[i].symbol
		if symbol == inner {
			continue
		}
		for perLength[length] == 0 {
			length--
		}
		perLength[length]--
		c[symbol].length = uint8(length)
	}
}
