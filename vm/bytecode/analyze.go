package bytecode

import "example.com/vmdbg/vm/classfile"

// Kind is what a local or stack slot holds. A long or double is its Kind followed by Unusable.
type Kind uint8

// Null and objects not yet constructed are references; boolean, byte, char and short are ints.
const (
	Unusable Kind = iota
	Int
	Long
	Float
	Double
	Reference
	ReturnAddress
)

var kindDescriptors = [...]string{Int: "I", Long: "J", Float: "F", Double: "D", Reference: "Ljava/lang/Object;", ReturnAddress: ""}

// Descriptor is the widest type of the kind, or "" for a slot that holds no Java value.
func (k Kind) Descriptor() string { return kindDescriptors[k] }

var kindNames = [...]string{"unusable", "int", "long", "float", "double", "reference", "return address"}

func (k Kind) String() string { return kindNames[k] }

func (k Kind) wide() bool { return k == Long || k == Double }

var letterKinds = [256]Kind{'I': Int, 'J': Long, 'F': Float, 'D': Double, 'A': Reference, 'R': ReturnAddress}

// KindOf returns the kind of a value with that field descriptor, and Unusable for "V".
func KindOf(descriptor string) Kind {
	if descriptor == "V" {
		return Unusable
	}
	return letterKinds[letters(descriptor)[0]]
}

// Flow knows the kind of every slot before every instruction. It is safe for concurrent use.
type Flow struct {
	rules  kindRules
	frames solution[Kind]
}

// Analyze infers the kinds in a decoded method. A slot keeps its kind for as long as all paths agree on
// it, whether or not it is read again. Analyze believes the code; it is Verify that doubts it.
func Analyze(class *classfile.Class, m *classfile.Method, code *Code) (*Flow, error) {
	frame := make([]Kind, 0, code.MaxLocals+code.MaxStack)
	if !m.Flags.Has(classfile.Static) {
		frame = append(frame, Reference)
	}
	for params := classfile.ParamsOf(m.Descriptor); params != ""; {
		var param string
		param, params = classfile.NextType(params)
		frame = pushKinds(frame, letters(param))
	}
	f := &Flow{rules: kindRules{&class.Pool, code}}
	var err error
	f.frames, err = solve(code, frame[:code.MaxLocals], &f.rules)
	if err != nil {
		return nil, fault(class, m, 0, err)
	}
	return f, nil
}

// At returns the kinds before an instruction, in slices that are the caller's to keep.
// Where the instruction is unreachable, every local is Unusable and the stack is empty.
func (f *Flow) At(index int) (locals, stack []Kind) {
	code := f.frames.code
	if code.Instrs[index].Depth < 0 {
		return make([]Kind, code.MaxLocals), nil
	}
	frame := f.frames.replay(&f.rules, index)
	return frame[:code.MaxLocals:code.MaxLocals], frame[code.MaxLocals:]
}

func pushKinds(frame []Kind, letters string) []Kind {
	for _, letter := range []byte(letters) {
		frame = append(frame, letterKinds[letter])
	}
	return frame
}

type kindRules struct {
	pool *classfile.Pool
	code *Code
}

func (r *kindRules) step(frame []Kind, index int) []Kind {
	in := r.code.Instrs[index]
	pops, pushes := effect(r.pool, in)
	switch {
	case in.Op.isStore():
		return store(frame, in.A, pops)
	case in.Op.isShuffle():
		return shuffle(frame, in.Op)
	}
	return pushKinds(frame[:len(frame)-pops], pushes)
}

func (*kindRules) merge(into, from []Kind, _ int) bool { return keepCommon(into, from) }

func (*kindRules) caught(Handler) Kind { return Reference }

func (*kindRules) stopped() bool { return false }
