package debugger

import "slices"

// Warnings returns what the user should be told about the calls since it was last called.
func (s *Session) Warnings() (warnings []string) {
	warnings, s.warnings = s.warnings, nil
	return warnings
}

func (s *Session) warn(text string) {
	if text != "" && !slices.Contains(s.warnings, text) {
		s.warnings = append(s.warnings, text)
	}
}
