package launch

import (
	"regexp"
	"slices"
	"strings"
)

// An outline is as much of a Java source file as it takes to launch it.
type outline struct {
	pkg        string
	types      []string // the top-level ones, in order
	publicType string
	withMain   []string // the types that declare a method main
	implicit   bool     // main stands outside any type, so the file is its class
}

// javaToken matches comments, literals, words and the punctuation that matters here.
var javaToken = regexp.MustCompile(`(?s)//[^\r\n]*|/\*.*?\*/|"""(?:\\.|[^\\])*?"""|"(?:\\.|[^\\"])*"|'(?:\\.|[^\\'])*'|[\pL\pN\pM_$]+|[.;=(){}]`)

func scanOutline(source string) outline {
	tokens := slices.DeleteFunc(javaToken.FindAllString(source, -1), func(t string) bool { return t[0] == '/' })
	var o outline
	depth := 0
	public := false
	current := ""
	for i := 0; i+2 < len(tokens); i++ {
		switch token := tokens[i]; {
		case token == "{" || token == "(":
			depth++
		case token == "}" || token == ")":
			depth--
			if depth == 0 && token == "}" {
				public = false
				current = ""
			}
		case token == "void" && tokens[i+1] == "main" && tokens[i+2] == "(":
			if depth == 0 {
				o.implicit = true
			} else if depth == 1 {
				o.withMain = append(o.withMain, current)
			}
		case depth > 0:
		case token == "package" && o.pkg == "":
			name := tokens[i+1:]
			o.pkg = strings.Join(name[:max(slices.Index(name, ";"), 0)], "")
		case token == "public":
			public = true
		case current == "" && declaresType(tokens, i):
			current = tokens[i+1]
			o.types = append(o.types, current)
			if public {
				o.publicType = current
			}
		}
	}
	return o
}

func declaresType(tokens []string, i int) bool {
	switch tokens[i] {
	case "class", "interface", "enum", "record": // the last may also name a package
		return tokens[i+1] != "." && (i == 0 || tokens[i-1] != ".")
	}
	return false
}

// mainType picks the type to run, given the file's name without extension: one
// that declares main, or else one that may inherit it.
func (o outline) mainType(stem string) string {
	switch {
	case o.implicit || len(o.types) == 0:
		return stem
	case slices.Contains(o.withMain, o.types[0]):
		return o.types[0]
	case slices.Contains(o.withMain, stem):
		return stem
	case len(o.withMain) > 0 && o.publicType == "":
		return o.withMain[0]
	case o.publicType != "":
		return o.publicType
	}
	return o.types[0]
}
