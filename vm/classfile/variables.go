package classfile

import "fmt"

// CheckVariables makes the checks of the tables of local variables that HotSpot makes beyond Check's.
func (c *Class) CheckVariables() error {
	for i := range c.Methods {
		if code := c.Methods[i].Code; code != nil && c.Major >= Java5 {
			if err := code.checkVariables(); err != nil {
				return fmt.Errorf("method %s: %w", c.Methods[i].Name, err)
			}
		}
	}
	return nil
}

func (c *Code) checkVariables() error {
	// hasSignature has an entry for each variable, without its type.
	hasSignature := map[Variable]bool{}
	for v := range c.variables("LocalVariableTable") {
		v.Descriptor = ""
		if _, seen := hasSignature[v]; seen {
			return fmt.Errorf("the LocalVariableTable has %s twice", v.Name)
		}
		hasSignature[v] = false
	}
	if len(hasSignature) == 0 {
		return nil
	}
	for v := range c.variables("LocalVariableTypeTable") {
		if v.Descriptor == "" {
			return fmt.Errorf("the LocalVariableTypeTable has no signature for %s", v.Name)
		}
		v.Descriptor = ""
		switch has, known := hasSignature[v]; {
		case !known:
			return fmt.Errorf("the LocalVariableTypeTable has %s, which the LocalVariableTable lacks", v.Name)
		case has:
			return fmt.Errorf("the LocalVariableTypeTable has %s twice", v.Name)
		}
		hasSignature[v] = true
	}
	return nil
}
