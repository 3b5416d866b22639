package natives

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// purePackages only calculate.
var purePackages = []string{
	"bytes", "cmp", "crypto/md5", "crypto/sha1", "crypto/sha256", "crypto/sha512", "encoding", "encoding/binary", "errors",
	"hash", "hash/adler32", "hash/crc32", "io", "iter", "maps", "math", "math/big",
	"math/bits", "net/netip", "path", "slices", "sort", "strconv", "strings", "sync", "unicode", "unicode/utf16", "unicode/utf8",
	"github.com/klauspost/compress/flate",
}

// pureNames matches what may be used of the packages that can also reach outside.
var pureNames = map[string]string{
	"fmt":                   `Sprint.*|Sscan.*|Append.*|Errorf|Fprint.*`,
	"net":                   `Flag.*`,
	"path/filepath":         `Base|Clean|Dir|Ext|IsAbs|Join|SplitList`,
	"runtime":               `GOARCH`,
	"time":                  `Duration|Time|FixedZone|DateTime|UTC|\w*[sS]econd|Minute|Hour`,
	"golang.org/x/sys/unix": `[A-Z0-9_]+|Errno|IPMreqn|IPv6Mreq|Linger|Ucred|Mkdev|Major|Minor|PathMax|SignalNum|Timespec|NsecToTimespec|RawSockaddr\w*|Sizeof\w+`,
}

// What comes from outside must pass through vm/host, or a replay would not find it in the journal.
func TestNativesReachTheOutsideOnlyThroughTheHost(t *testing.T) {
	files, checked := token.NewFileSet(), 0
	err := filepath.WalkDir(".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(files, name, nil, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		checked++
		for _, use := range impureUses(file) {
			t.Errorf("%s uses %s, which is not known to leave the outside alone", name, use)
		}
		return nil
	})
	if err != nil || checked == 0 {
		t.Fatalf("%d files were checked: %v", checked, err)
	}
}

func impureUses(file *ast.File) (uses []string) {
	allowed := map[string]*regexp.Regexp{}
	for _, spec := range file.Imports {
		imported, _ := strconv.Unquote(spec.Path.Value)
		names, limited := pureNames[imported]
		switch {
		case limited && spec.Name == nil:
			allowed[path.Base(imported)] = regexp.MustCompile("^(" + names + ")$")
		case !strings.HasPrefix(imported, "example.com/vmdbg/vm") && !slices.Contains(purePackages, imported):
			uses = append(uses, "package "+imported)
		}
	}
	for node := range ast.Preorder(file) {
		selector, ok := node.(*ast.SelectorExpr)
		if !ok {
			continue
		}
		owner, ok := selector.X.(*ast.Ident)
		if ok && allowed[owner.Name] != nil && !allowed[owner.Name].MatchString(selector.Sel.Name) {
			uses = append(uses, owner.Name+"."+selector.Sel.Name)
		}
	}
	return uses
}
