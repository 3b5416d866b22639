//go:build long

package jni_test

import "testing"

func TestLongProgramsBehaveAsOnHotSpotOnNewerReleases(t *testing.T) {
	programsBehaveAsOnHotSpot(t, map[int][]string{21: {"-Xmixed"}, 25: {"-Xmixed"}})
}

func TestLongJDKsOwnLibrariesDrawOnNewerReleases(t *testing.T) {
	checkDrawing(t, 21)
}
