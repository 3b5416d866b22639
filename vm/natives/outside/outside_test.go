package outside

import (
	"regexp"
	"strings"
	"testing"

	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/classfile"
	"example.com/vmdbg/vm/classpath"
	"example.com/vmdbg/vm/javatest"
)

var (
	served = regexp.MustCompile(`^(java/io/(File|Random|Unix|Console)|java/net/|java/nio/Mapped|java/lang/Process|java/util/(TimeZone|prefs/)|sun/nio/(ch|fs)/|jdk/net/|jdk/internal/io/)`)
	// unserved are SCTP, the sockets that JDK 17 keeps behind jdk.net.usePlainSocketImpl, and one method that nothing calls.
	unserved = regexp.MustCompile(`^(sun/nio/ch/sctp/|java/net/(Plain|AbstractPlain|Socket(Cleanable|InputStream|OutputStream))|sun/nio/ch/IOUtil\.randomBytes)`)
)

func TestEveryNativeHasABody(t *testing.T) { everyNativeHasABody(t, javatest.DefaultRelease) }

func everyNativeHasABody(t *testing.T, releases ...int) {
	table := vm.Natives{}
	Register(table)
	for _, release := range releases {
		image, err := classpath.OpenImage(javatest.JDK(t, release))
		if err != nil {
			t.Fatal(err)
		}
		checked := 0
		for _, name := range image.Classes() {
			if !served.MatchString(name) {
				continue
			}
			data, _, _ := image.Class(name)
			class, err := classfile.Parse(data)
			if err != nil {
				t.Fatal(err)
			}
			for _, method := range class.Methods {
				if !method.Flags.Has(classfile.Native) || unserved.MatchString(name+"."+method.Name) {
					continue
				}
				// An initIDs with a result needs more than the empty body that Find falls back on.
				_, listed := table[name+"."+method.Name]
				checked++
				if table.Find(name, method.Name, method.Descriptor) == nil || method.Name == "initIDs" && !listed && !strings.HasSuffix(method.Descriptor, "V") {
					t.Errorf("JDK %d: %s.%s%s has no body", release, name, method.Name, method.Descriptor)
				}
			}
		}
		if err := image.Close(); err != nil || checked < 250 {
			t.Errorf("JDK %d: checked %d natives: %v", release, checked, err)
		}
	}
}
