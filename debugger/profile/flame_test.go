package profile

import (
	"strings"
	"testing"

	"github.com/google/pprof/profile"
)

func TestNamesStayText(t *testing.T) {
	const name = "A.\"></div><script>alert(1)</script>\x1b[2J"
	at := &profile.Location{Line: []profile.Line{{Function: &profile.Function{Name: name}}}}
	r := newReport(&profile.Profile{Sample: []*profile.Sample{{Location: []*profile.Location{at, at}, Value: []int64{1, 1e6}}}}, nil)
	r.Program = name
	var page strings.Builder
	if err := r.WriteFlameGraph(&page); err != nil {
		t.Fatal(err)
	}
	if html := page.String(); strings.Count(html, "<script>") != 1 || strings.Count(html, "</div>") != 3 || strings.Contains(html, "ZgotmplZ") {
		t.Error(html)
	}
	if text := r.Text(); strings.Contains(text, "\x1b") || !strings.Contains(text, "100.0%  100.0%") {
		t.Errorf("%q", text)
	}
}
