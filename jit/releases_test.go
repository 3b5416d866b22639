//go:build long

package jit

import "testing"

func TestLongStringLoopsUseVectorsOnNewerReleases(t *testing.T) { stringLoopsUseVectors(t, 21, 25) }
