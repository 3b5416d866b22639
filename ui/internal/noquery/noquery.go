// Package noquery keeps bubbletea from asking the terminal for its background colour while packages
// initialise, which would stall every subcommand for five seconds on a terminal that does not answer.
// It is not offered as API.
//
// Of the packages whose imports are ready, Go initialises the one whose path sorts first. So this one
// runs before bubbletea for as long as it imports only lipgloss and the module's path sorts before
// "github.com/charmbracelet". A test in cmd/vmdbg fails when that no longer holds.
package noquery

import "github.com/charmbracelet/lipgloss"

func init() { lipgloss.SetHasDarkBackground(true) }
