package main

import (
	"errors"
	"fmt"
	"strings"
)

// The scripts read a subcommand's flags from its help, so they stay right as vmdbg is updated.
const (
	bashCompletion = `_vmdbg() {
  local word=${COMP_WORDS[COMP_CWORD]} subcommand=debug words= subcommands="SUBCOMMANDS"
  if [[ $COMP_CWORD -gt 1 && " $subcommands " == *" ${COMP_WORDS[1]} "* ]]; then subcommand=${COMP_WORDS[1]}; fi
  if [[ $word == -* ]]; then
    words="$("${COMP_WORDS[0]}" help "$subcommand" 2>/dev/null | sed -n 's/^  \(--[a-z-]*\).*/\1/p') OPTIONS"
  elif [[ $COMP_CWORD == 1 || $subcommand == help ]]; then
    words=$subcommands
  elif [[ $subcommand == demo ]]; then
    words="DEMOS"
  elif [[ $subcommand == completion ]]; then
    words="bash zsh fish"
  fi
  COMPREPLY=($(compgen -W "$words" -- "$word"))
}
complete -o default -F _vmdbg vmdbg
`
	zshCompletion  = "autoload -U +X bashcompinit && bashcompinit\n" + bashCompletion
	fishCompletion = `function __vmdbg_flags
  set -l words (commandline -opc)
  set -l subcommand debug
  if set -q words[2]; and contains -- $words[2] SUBCOMMANDS
    set subcommand $words[2]
  end
  $words[1] help $subcommand 2>/dev/null | string replace -rf '^  (--[a-z-]*).*' '$1'
end
complete -c vmdbg -n __fish_use_subcommand -a 'SUBCOMMANDS'
complete -c vmdbg -n '__fish_seen_subcommand_from help' -f -a 'SUBCOMMANDS'
complete -c vmdbg -n '__fish_seen_subcommand_from demo' -f -a 'DEMOS'
complete -c vmdbg -n '__fish_seen_subcommand_from completion' -f -a 'bash zsh fish'
complete -c vmdbg -n 'string match -q -- "-*" (commandline -ct)' -a '(__vmdbg_flags) OPTIONS'
`
	completedJavaOptions = "-cp -classpath --class-path -jar -m -p --add-modules --add-opens --add-exports -ea -da -Xint -Xcomp"
)

func completionMain(args []string) int {
	script := map[string]string{"bash": bashCompletion, "zsh": zshCompletion, "fish": fishCompletion}[strings.Join(args, " ")]
	if script == "" {
		return complain(exitUsage, errors.New("completion takes the name of a shell: bash, zsh or fish"))
	}
	var names []string
	for _, s := range subcommands() {
		names = append(names, s.name)
	}
	fmt.Print(strings.NewReplacer(
		"SUBCOMMANDS", strings.Join(names, " "), "DEMOS", strings.ReplaceAll(demoNames(), ",", ""), "OPTIONS", completedJavaOptions,
	).Replace(script))
	return 0
}
