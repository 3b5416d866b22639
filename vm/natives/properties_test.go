package natives

import "testing"

func TestParseLocale(t *testing.T) {
	for text, want := range map[string]locale{
		"C":                 {language: "en", country: "US", encoding: "ANSI_X3.4-1968"},
		"C.utf8":            {language: "en", encoding: "UTF-8"},
		"de_DE":             {language: "de", country: "DE", encoding: "ISO-8859-1"},
		"ja_JP.EUC-JP":      {language: "ja", country: "JP", encoding: "EUC-JP"},
		"sr_RS.UTF-8@latin": {language: "sr", country: "RS", script: "Latn", encoding: "UTF-8"},
	} {
		if got := parseLocale(text); got != want {
			t.Errorf("parseLocale(%q) = %+v, want %+v", text, got, want)
		}
	}
}
