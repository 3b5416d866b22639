package natives

import "example.com/vmdbg/vm"

// registerModule tells the machine of modules. java.lang.Module has checked the arguments.
func registerModule(table vm.Natives) {
	change := func(apply func(c *vm.Call, module *vm.Module)) vm.Native {
		return func(c *vm.Call) error {
			apply(c, c.ModuleOf(c.Ref(0)))
			return nil
		}
	}
	exported := func(c *vm.Call) string { return internalName(c.GoName(c.Ref(1))) }
	table.Define("java/lang/Module", vm.Natives{
		"defineModule0":           defineModule,
		"addReads0":               change(func(c *vm.Call, m *vm.Module) { m.AddReads(c.ModuleOf(c.Ref(1))) }),
		"addExports0":             change(func(c *vm.Call, m *vm.Module) { m.AddExport(exported(c), c.ModuleOf(c.Ref(2))) }),
		"addExportsToAll0":        change(func(c *vm.Call, m *vm.Module) { m.AddExport(exported(c), nil) }),
		"addExportsToAllUnnamed0": change(func(c *vm.Call, m *vm.Module) { m.AddExportToUnnamed(exported(c)) }),
	})
}

func defineModule(c *vm.Call) error {
	var packages []string
	for _, name := range c.Elements(c.Ref(4)) {
		packages = append(packages, internalName(c.GoName(name)))
	}
	return c.DefineModule(c.Ref(0), c.Bool(1), c.GoString(c.Ref(2)), c.GoString(c.Ref(3)), packages)
}
