package link

import (
	"example.com/vmdbg/vm/bytecode"
	"example.com/vmdbg/vm/classfile"
)

// reusable is what a machine that runs a program again and again keeps across its checkpoints: the
// JDK's classes, parsed and decoded, which never change. Its maps are nil in any other registry.
type reusable struct {
	files map[string]*classfile.Class
	code  map[*classfile.Method]*bytecode.Code
}

// ExpectReruns trades memory for speed in a machine that will often go back to one checkpoint.
func (r *Registry) ExpectReruns() {
	r.reusable = reusable{map[string]*classfile.Class{}, map[*classfile.Method]*bytecode.Code{}}
	for _, c := range r.classes {
		if c.Loader == r.Boot && c.File != nil && !c.Hidden {
			r.reusable.files[c.Name] = c.File
		}
	}
}

func (r reusable) parse(name string, data []byte) (file *classfile.Class, err error) {
	file = r.files[name]
	if file == nil {
		file, err = classfile.Parse(data)
		if r.files != nil {
			r.files[name] = file
		}
	}
	return file, err
}

func (m *Method) decode() (code *bytecode.Code, err error) {
	r := m.Class.registry.reusable
	code = r.code[m.Method]
	if code == nil {
		code, err = bytecode.Decode(m.File, m.Method)
		if err == nil && r.files[m.Class.Name] == m.File && !m.Hidden {
			r.code[m.Method] = code
		}
	}
	return code, err
}
