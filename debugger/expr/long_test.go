//go:build long

package expr_test

import (
	"testing"

	"example.com/vmdbg/vm/javatest"
)

func TestLongPatternsAgreeWithJavac(t *testing.T) {
	agreeWithJavac(t, javatest.JDK(t, 25), append(readExpressions(t, "java21.txt"), readExpressions(t, "java17.txt")...))
}
