//go:build long

package command

import "testing"

func TestLongKotlinTranscripts(t *testing.T) { replayAll(t, "kotlin/*.txt") }
