// Package monkey draws random commands and terminal sizes, for tests that use the debugger hard.
// It is not offered as API.
//
// A command is a row of the command table with its usage filled in, so a new command is drawn as soon
// as it has a row. The values suit testdata/monkey/Market.java.
package monkey

import (
	"flag"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"

	"example.com/vmdbg/debugger/command"
)

// The flags of the tests that use a monkey.
var (
	firstSeed = flag.Uint64("monkey.seed", 1, "the first monkey's seed")
	sessions  = flag.Uint64("monkey.sessions", 0, "how many monkeys to run, instead of the test's own few")
)

// Seeds are those of the monkeys that a test is to run: so many, unless the flags say otherwise.
func Seeds(usual uint64) (seeds []uint64) {
	if *sessions != 0 {
		usual = *sessions
	}
	for i := range usual {
		seeds = append(seeds, *firstSeed+i)
	}
	return seeds
}

// A Monkey's draws follow from its seed. When they reach the program depends on timing.
type Monkey struct {
	*rand.Rand
	// ReadOnly keeps to what must not change the program's output.
	ReadOnly bool
	commands []command.Command
}

// changing are the commands that may change what the program does. Any other is taken not to.
var changing = []string{"set", "freeze", "runnext", "restart", "input", "return", "reload"}

// New returns a monkey. Those with odd seeds are read-only.
func New(seed uint64) *Monkey {
	m := &Monkey{Rand: rand.New(rand.NewPCG(seed, 0)), ReadOnly: seed%2 == 1}
	m.commands = slices.DeleteFunc(command.Table(), func(c command.Command) bool { return !m.Allows(c.Name) })
	return m
}

// Allows reports whether the monkey may use the command that a line begins with.
func (m *Monkey) Allows(line string) bool {
	name, _, _ := strings.Cut(line, " ")
	return name != "quit" && name != "kill" && (!m.ReadOnly || !slices.Contains(changing, name))
}

// Pick draws one of some choices.
func Pick[T any](m *Monkey, choices ...T) T { return choices[m.IntN(len(choices))] }

// Size draws the size of a terminal, which may be absurd.
func (m *Monkey) Size() (width, height int) {
	if m.IntN(4) == 0 {
		return 1 + m.IntN(45), 1 + m.IntN(14)
	}
	return 40 + m.IntN(180), 12 + m.IntN(55)
}

// Command draws a command line. Some are damaged.
func (m *Monkey) Command() string {
	c := Pick(m, m.commands...)
	for m.IntN(3) == 0 && c.Group != "Running" { // or the program would hardly move
		c = Pick(m, m.commands...)
	}
	words := m.fill(usageToken.FindAllString(c.Usage, -1))
	if m.IntN(10) == 0 && !strings.Contains(c.Usage, "FILE") {
		words = slices.Insert(words, m.IntN(len(words)+1), Pick(m, junk...))
		words = words[:1+m.IntN(len(words))]
	}
	return strings.Join(append([]string{c.Name}, words...), " ")
}

var usageToken = regexp.MustCompile(`[\[\]]|[^\s\[\]]+`)

// fill takes one of a usage's alternatives, and each optional part of that or not.
func (m *Monkey) fill(usage []string) (words []string) {
	usage = Pick(m, split(usage)...)
	for i := 0; i < len(usage); i++ {
		if usage[i] != "[" {
			words = append(words, m.value(Pick(m, strings.Split(usage[i], "|")...)))
			continue
		}
		start := i + 1
		for depth := 1; depth > 0; depth += nesting(usage[i]) {
			i++
		}
		if m.IntN(2) == 0 {
			words = append(words, m.fill(usage[start:i])...)
		}
	}
	return words
}

func split(usage []string) (alternatives [][]string) {
	depth, start := 0, 0
	for i, token := range usage {
		depth += nesting(token)
		if depth == 0 && token == "|" {
			alternatives, start = append(alternatives, usage[start:i]), i+1
		}
	}
	return append(alternatives, usage[start:])
}

func nesting(token string) int { return strings.Count(token, "[") - strings.Count(token, "]") }

// value replaces a placeholder. One that is not known yet gets a number.
func (m *Monkey) value(word string) string {
	word = strings.TrimSuffix(word, "…")
	switch choices, known := values[word]; {
	case word == "EXPR" && !m.ReadOnly && m.IntN(4) == 0:
		return Pick(m, calls...)
	case known:
		return Pick(m, choices...)
	case word != strings.ToLower(word):
		return Pick(m, numbers...)
	}
	return word
}

var (
	numbers = []string{"0", "1", "1", "2", "2", "3", "4", "7", "40", "1000", "-1"}
	methods = []string{
		"Market.price", "Market.sell", "Market.check", "Market.serve", "Market.main", "Market.Order.id", "Market.*",
		"TreeMap.merge", "ArrayBlockingQueue.take", "ReentrantLock.lock", "Object.notifyAll", "Thread.sleep", "Throwable.<init>",
	}
	variables = []string{"Market.racy", "Market.refused", "Market.cells[1]", "Market.settled", "Market.Order.id", "sum", "id", "depth", "total"}
	calls     = []string{"Market.price(1, 3)", "Market.orders.take()", "Market.sales.toString()", "Market.check(null)", "Market.lock.tryLock()", "System.gc()"}
	junk      = []string{`"`, "(", "--", "--max", "if", "99999999999999999999", "茶", "$99", "#0", "@", "*", "{", `\`, "0x0", ".", "1e9"}

	values = map[string][]string{
		"METHOD":   methods,
		"LOCATION": append([]string{"Market.java:28", "Market.java:43", "Market:57", "Market.java:83", "Market.price@9", "@0", "35", "Absent.m"}, methods...),
		"CLASS":    {"IllegalArgumentException", "Throwable", "Market.Order", "String", "Thread", "long[]", "Absent"},
		"TARGET":   append([]string{"order.id", "#1.size"}, variables...),
		"LVALUE":   append([]string{"$0"}, variables...),
		"EXPR": append([]string{
			"this", "order", "Market.sales", "Market.orders", "Market.lock", "order.prices[3]", "$0", "#1", "#3", "null", "0", "7", "true",
			"id % 50 == 0", "depth > 3", "Market.settled % 7 == 1", "1 / 0", `"a" + i`, "$exception", "$new > $old",
		}, variables...),
		"OPTIONS":    {"--once", "--disabled", "--hit 3", "--hit %50", "--thread main", "--thread pool-1-thread-2", `--log "at {id}"`, "--do bt"},
		"NAME":       {"main", "pool-1-thread-1", "pool-1-thread-2", "pool-1-thread-3", "Finalizer"},
		"COMMAND":    {"bt", "locals", "threads", "continue", "delete"},
		"CATEGORIES": {"calls", "natives", "receivers", "bytecodes", "machine", "threads,locks", "classes,jit,gc", "exceptions,io", "calls,bytecodes,locks"},
		"GLOB":       {"Market.*", "java.util.*", "*"},
		"DURATION":   {"1ms", "5ms", "30ms"},
		"FILE":       {"saved"}, // in the current folder
		"TEXT":       {"hello"},
	}
)
