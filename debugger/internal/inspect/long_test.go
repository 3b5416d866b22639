//go:build long

package inspect_test

import (
	"strings"
	"testing"

	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/javatest"
)

func TestLongValuesOnNewerJDKs(t *testing.T) {
	for _, release := range []int{21, 25} {
		s := run(t, javatest.JDK(t, release), "Readable")
		s.compare(t, s.FullSummary)
	}
}

func TestLongCollectionsOfOtherLanguages(t *testing.T) {
	s := run(t, javatest.JDK(t, javatest.DefaultRelease), "Libraries", javatest.KotlinJar(t, "kotlin-stdlib"),
		"/usr/share/java/guava.jar", "/usr/share/java/clojure.jar", "/usr/share/java/scala-library.jar")
	s.compare(t, func(collection heap.Ref) string {
		var texts []string
		for child := range s.Children(collection, 0) {
			text := child.Name
			if child.Object() != heap.Null {
				text = s.Summary(child.Object())
			}
			if child.Key != nil {
				text = s.Summary(child.Key.Object()) + "=" + text
			}
			texts = append(texts, text)
		}
		if len(texts) != s.Count(collection) {
			t.Errorf("%s has %d children, but counts %d", s.Name(collection), len(texts), s.Count(collection))
		}
		return strings.Join(texts, " ")
	})
}
