package jni

import (
	"math"

	"github.com/ebitengine/purego"
)

// newEnvTable makes the table that a JNIEnv points to.
func (p *process) newEnvTable() (word, error) {
	table := make([]word, reservedEnvSlots)
	for _, f := range envFunctions() {
		entry := word(purego.NewCallback(p.callback(&f)))
		if p.traps != nil {
			noting, err := p.traps.NotingCaller(entry.addr())
			if err != nil {
				return 0, err
			}
			entry = word(noting)
		}
		table = append(table, entry)
	}
	return p.store(table...), nil
}

// floatResult is returned in a floating-point register. purego allows a callback that only as a struct.
type floatResult struct{ Value float64 }

func floatBits(f float64) word { return word(math.Float64bits(f)) }

// callback makes the Go function that C calls for f.
func (p *process) callback(f *function) any {
	if f.floatResult {
		return adapt(p, f, func(w word) floatResult { return floatResult{math.Float64frombits(uint64(w))} })
	}
	return adapt(p, f, func(w word) word { return w })
}

// adapt may name more parameters than C passes: the others are read from registers and callers'
// frames, and never used.
func adapt[R any](p *process, f *function, result func(word) R) any {
	switch {
	case f.variadic:
		return func(f0, f1, f2, f3, f4, f5, f6, f7 float64, env,
			w1, w2, w3, w4, w5, w6, w7, w8, w9, w10, w11, w12, w13, w14, w15, w16,
			w17, w18, w19, w20, w21, w22, w23, w24, w25, w26, w27, w28, w29, w30, w31 word,
		) R {
			return result(p.request(env, message{function: f, args: [4]word{w1, w2, w3, w4}, passed: &passedArgs{
				words: [maxWords]word{
					env, w1, w2, w3, w4, w5, w6, w7, w8, w9, w10, w11, w12, w13, w14, w15, w16,
					w17, w18, w19, w20, w21, w22, w23, w24, w25, w26, w27, w28, w29, w30, w31,
				},
				floats: [floatRegisters]word{
					floatBits(f0), floatBits(f1), floatBits(f2), floatBits(f3), floatBits(f4), floatBits(f5), floatBits(f6), floatBits(f7),
				},
			}}))
		}
	case f.floatArg:
		return func(env, w1, w2 word, value float64) R {
			return result(p.request(env, message{function: f, args: [4]word{w1, w2, floatBits(value)}}))
		}
	}
	return func(env, w1, w2, w3, w4 word) R {
		return result(p.request(env, message{function: f, args: [4]word{w1, w2, w3, w4}}))
	}
}

func (p *process) request(addr word, m message) word {
	found, ok := p.envs.Load(addr)
	if !ok {
		p.strand()
	}
	return found.(*env).request(m)
}
