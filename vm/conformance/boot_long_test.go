//go:build long

package conformance

import (
	"fmt"
	"testing"
)

func TestLongEachFacilityCanBeTheFirst(t *testing.T) {
	for _, release := range []int{21, 25} {
		t.Run(fmt.Sprint(release), func(t *testing.T) { testFirstUses(t, release) })
	}
}
