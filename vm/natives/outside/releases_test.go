//go:build long

package outside

import "testing"

func TestLongEveryNativeOfNewerReleasesHasABody(t *testing.T) { everyNativeHasABody(t, 21, 25) }
