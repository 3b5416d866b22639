package link

// A redefinition gives a class another class file and keeps everything that names the class valid.
// Each method keeps its record, so calls need no relinking, and takes its namesake's body from the
// new file. If the two bodies do the same, the old instructions stay in use, with their frames and
// their machine code. Methods and fields keep their places in Methods and Fields, by which
// reflection knows them.

import (
	"cmp"
	"errors"
	"slices"

	"example.com/vmdbg/vm/bytecode"
	"example.com/vmdbg/vm/classfile"
	"example.com/vmdbg/vm/interp"
	"example.com/vmdbg/vm/memory"
)

// A Revision is a new class file for a loaded class. It changes nothing until it is given to Redefine.
type Revision struct {
	Class *Class
	file  *classfile.Class
	// source is what a later retransformation starts from.
	source      []byte
	scope       Scope
	constraints []bytecode.Constraint
}

// A Scope says how much a redefinition may change.
type Scope uint8

const (
	// BodiesOnly is what HotSpot allows.
	BodiesOnly Scope = iota
	// Members also allows methods and static fields to be added and removed.
	Members
)

// IsModifiable reports whether the class can be redefined.
func (c *Class) IsModifiable() bool { return c.File != nil && !c.Hidden && !c.unloaded }

// Source is the class file from which a retransformation starts.
func (c *Class) Source() []byte {
	if c.source == nil {
		return c.registry.BootFile(c.Name)
	}
	return c.source
}

// Revise checks a class file as a new version of the class, as far as that needs no other class.
// Its error is a *Refusal.
func (c *Class) Revise(data, source []byte, scope Scope, newestVersion int) (*Revision, error) {
	if !c.IsModifiable() {
		return nil, refuse(c, Unmodifiable, "it is an array, a primitive type or a hidden class")
	}
	file, err := classfile.Parse(data)
	if _, isVersion := errors.AsType[*classfile.VersionError](err); isVersion || err == nil && int(file.Major) > newestVersion {
		return nil, refuse(c, WrongVersion, "the class file is for a newer Java")
	}
	if err == nil {
		err = file.Check()
	}
	if err != nil {
		return nil, refuse(c, Malformed, "%v", err)
	}
	if file.Name != c.Name {
		return nil, refuse(c, WrongName, "the class file is that of %s", file.Name)
	}
	revision := &Revision{Class: c, file: file, source: source, scope: scope}
	revision.constraints, err = bytecode.Verify(file)
	if err != nil {
		return nil, refuse(c, Unverifiable, "%v", err)
	}
	for i := range file.Methods {
		c.registry.makeIntrinsic(c, &file.Methods[i])
	}
	return revision, nil
}

// Approve makes the checks of a revision that depend on other classes, and those of Check.
func (l Linker) Approve(revision *Revision) error {
	c := revision.Class
	if err := revision.Check(); err != nil {
		return err
	}
	for i := range revision.constraints {
		holds, err := l.holds(c, &revision.constraints[i])
		if err != nil {
			return err
		}
		if !holds {
			return refuse(c, Unverifiable, "%v", revision.constraints[i].Violation())
		}
	}
	return nil
}

// Check makes the checks of a revision that depend only on the class as it is now.
func (r *Revision) Check() error {
	if err := r.checkShape(); err != nil {
		return err
	}
	_, err := r.partialInitializer()
	return err
}

// A Change is what an approved revision does to a class's methods.
type Change struct {
	*Revision
	// Kept do the same in both versions, and Replaced do not.
	Kept, Replaced []*Method
	Removed        []*Method
	added          []*classfile.Method
	successors     map[*Method]*classfile.Method
}

// Reshapes reports whether methods come or go, so that calls may select others than before.
func (change *Change) Reshapes() bool { return len(change.added)+len(change.Removed) > 0 }

// Apply makes the change. The Replaced methods must have no machine code, and their frames must have
// moved to obsolete methods. It returns the method that initialises the new static fields, or nil.
func (change *Change) Apply() (initializer *Method) {
	c := change.Class
	partial, _ := change.partialInitializer() // Approve has made it before
	c.File = change.file
	c.source = change.source
	c.verified = true
	c.constraints = nil
	for _, m := range change.Kept {
		m.adopt(change.file, change.successors[m])
	}
	for _, m := range change.Replaced {
		m.setBody(change.successors[m])
	}
	c.Methods = slices.Clone(c.Methods)
	for _, m := range change.Removed {
		m.obsolete = true
		c.Methods[slices.Index(c.Methods, m)] = c.addMethod(&classfile.Method{Flags: classfile.Private | classfile.Abstract, Name: RemovedMethod, Descriptor: "()V"})
	}
	for _, declaration := range change.added {
		c.Methods = append(c.Methods, c.addMethod(declaration))
	}
	c.reviseStaticFields()
	if change.Reshapes() {
		c.registry.forgetSelections(c)
	}
	c.registry.countRedefinition(c)
	if partial == nil {
		return nil
	}
	return c.addMethod(partial)
}

// RemovedMethod names what stands in Methods in the place of a method that a redefinition has removed.
const RemovedMethod = "<removed>"

// addMethod declares a method that has no entry in the table of virtual methods, whose size is fixed.
func (c *Class) addMethod(declaration *classfile.Method) *Method {
	m := c.newMethod()
	c.registry.declare(m, c, declaration)
	m.vtableSlot = noVTableSlot
	return m
}

// adopt moves a body to a file in which it does the same, though with other indexes of constants.
func (m *Method) adopt(file *classfile.Class, declaration *classfile.Method) {
	m.File = file
	m.Method = declaration
	if !m.HasRun() || m.Code == nil {
		return
	}
	m.decoded = nil
	m.flow = nil
	code := m.Decoded()
	m.handlers = code.Handlers
	for i, in := range code.Instrs {
		if instr := m.Instr(i); instr.Real == interp.Resolve {
			instr.A = in.A
		}
	}
}

// IsObsolete reports whether the method is an old body, which only frames and earlier links still use.
func (m *Method) IsObsolete() bool { return m.obsolete }

// MakeObsolete returns a new method that takes over the body of one that is about to be replaced.
func (m *Method) MakeObsolete() *Method {
	old := m.Class.addMethod(m.Method)
	old.Body = m.Body
	old.obsolete = true
	old.record.Start = m.record.Start
	old.SetBudget(m.Class.registry.config.FirstBudget)
	for i, in := range m.Decoded().Instrs {
		// A jump names the method whose budget it spends.
		if in.Depth >= 0 && (in.Op.IsBranch() || in.Op.IsSwitch()) {
			old.Instr(i).B = int32(old.Offset)
		}
	}
	return old
}

// reviseStaticFields adds the static fields that are new in File, and hides those that are gone from it.
func (c *Class) reviseStaticFields() {
	c.Fields = slices.Clone(c.Fields)
	for i, f := range c.Fields {
		if !f.Injected && findField(c.File, f.Field) == nil {
			c.Fields[i] = &Field{Field: &classfile.Field{Flags: f.Flags, Name: "<removed>", Descriptor: f.Descriptor}, Class: c, Offset: f.Offset, Injected: true}
		}
	}
	for i := range c.File.Fields {
		if declaration := &c.File.Fields[i]; c.declaredField(declaration.Name, declaration.Descriptor) == nil {
			f := &Field{Field: declaration, Class: c}
			f.placeStatic()
			c.Fields = append(c.Fields, f)
		}
	}
}

// Declaration is the field in its class's present file, whose constant pool its annotations name.
func (f *Field) Declaration() *classfile.Field {
	if f.Class.redefinitions == 0 {
		return f.Field
	}
	return cmp.Or(findField(f.Class.File, f.Field), f.Field)
}

func findField(file *classfile.Class, like *classfile.Field) *classfile.Field {
	for i := range file.Fields {
		if f := &file.Fields[i]; f.Name == like.Name && f.Descriptor == like.Descriptor {
			return f
		}
	}
	return nil
}

// Redefinitions is how often the class has been redefined.
func (c *Class) Redefinitions() int { return c.redefinitions }

// countRedefinition makes the JDK drop what it has cached about the members of a class and of its subtypes.
func (r *Registry) countRedefinition(redefined *Class) {
	redefined.redefinitions++
	count := r.Known.Class.FindField("classRedefinedCount", "I")
	for _, c := range r.classes {
		if c.File != nil && c.IsSubtypeOf(redefined) {
			count.Set(c.Mirror(), count.Get(c.Mirror())+1)
		}
	}
}

// Unlink makes a call resolve its method again if it has been linked to one with the name of one that
// came or went. No frame may be at the instruction. It reports whether it was such a call.
func (change *Change) Unlink(caller *Method, index int) bool {
	instr := caller.Instr(index)
	switch instr.Real {
	case interp.InvokeStatic, interp.InvokeDirect, interp.InvokeVirtual, interp.InvokeInterface:
	default:
		return false
	}
	name := caller.Class.registry.Method(memory.Offset(instr.A)).Name
	cameOrWent := slices.ContainsFunc(change.Removed, func(m *Method) bool { return m.Name == name }) ||
		slices.ContainsFunc(change.added, func(m *classfile.Method) bool { return m.Name == name })
	if !cameOrWent || isLambda(name) {
		return false
	}
	unlinked := caller.translate(caller.Decoded(), index)
	unlinked.BCI = instr.BCI
	unlinked.Op = instr.Op
	if instr.Op == instr.Real {
		unlinked.Op = unlinked.Real
	}
	*instr = unlinked
	return true
}
