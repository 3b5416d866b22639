package source

import (
	"regexp"
	"strings"
)

// An Import is an import declaration of Java, Kotlin or Groovy.
type Import struct {
	From   string // the package or class, with dots
	Member string // or * for all
	As     string // the name that it has in the file, which in Java is Member
	Static bool   // it may name fields and methods
}

// Imports lists the file's imports.
func (f *File) Imports() []Import {
	if f.imports == nil {
		f.imports = f.readImports()
	}
	return f.imports
}

func (f *File) readImports() []Import {
	comment := regexp.MustCompile(`//.*|/\*(?s:.*?)\*/`)
	// header matches what may stand before the first class, and takes the imports apart.
	header := regexp.MustCompile(`^[\s;]*(?:import\s+(static\s+)?([\pL\pN_$.\s]+?)\s*\.\s*([\pL\pN_$]+|\*)(?:[ \t]+as[ \t]+(\S+))?[ \t]*(?:;|\n)|(?:package\s|import\s|@)[^;\n]*)`)
	imports := []Import{}
	text := comment.ReplaceAllString(strings.Join(f.Lines, "\n"), " ") + "\n"
	for {
		m := header.FindStringSubmatch(text)
		if m == nil {
			return imports
		}
		text = text[len(m[0]):]
		if m[2] == "" {
			continue
		}
		i := Import{From: strings.Join(strings.Fields(m[2]), ""), Member: m[3], As: m[3], Static: m[1] != "" || strings.HasSuffix(f.Path, ".kt")}
		if m[4] != "" {
			i.As = m[4]
		}
		imports = append(imports, i)
	}
}
