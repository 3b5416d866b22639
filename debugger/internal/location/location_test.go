package location

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"example.com/vmdbg/vm/classfile"
	"example.com/vmdbg/vm/javatest"
)

const shop = `package com.acme;
public class Shop implements Comparable<Shop> {
    static class Cart { void saveAll() {} }
    void save(int count, String name) {}
    void save(java.util.Map.Entry<String, int[]> entry, long... rest) {}
    public int compareTo(Shop other) { return 0; }
    int sum(int a) {
        try {
            return Math.max(a,
                Math.abs(a));
        } finally {
            sum(0);
        }
    }
}
`

func shopClasses(t testing.TB) (classes []*classfile.Class) {
	paths, _ := filepath.Glob(filepath.Join(javatest.CompileText(t, "Shop.java", shop), "com/acme/*.class"))
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		class, err := classfile.Parse(data)
		if err != nil {
			t.Fatal(err)
		}
		classes = append(classes, class)
	}
	return classes
}

// resolve lists the bytecodes that a location stands for, or says what is wrong with it.
func resolve(text string, classes []*classfile.Class) string {
	l, err := Parse(text)
	if err != nil {
		return err.Error()
	}
	var fitting []*classfile.Class
	var sites []string
	for _, c := range classes {
		if l.Holds(c) == None {
			continue
		}
		fitting = append(fitting, c)
		for i := range c.Methods {
			if m := &c.Methods[i]; l.Names(c, m) {
				sites = append(sites, fmt.Sprint(signature(m), l.BCIs(c, m)))
			}
		}
	}
	if fitting == nil {
		return "no class"
	}
	if err := l.Check(fitting); err != nil {
		return err.Error()
	}
	return strings.Join(sites, " ")
}

func TestLocations(t *testing.T) {
	const both = "save(int,String)[0] save(Map$Entry,long[])[0]"
	classes := shopClasses(t)
	for text, want := range map[string]string{
		"Shop.save":                       both,
		"com.acme.Shop.save":              both,
		"com/acme/Shop.save":              both,
		"Shop::save":                      both,
		"save":                            both,
		"Shop.save(int, String)":          "save(int,String)[0]",
		"Shop.save(ILjava/lang/String;)V": "save(int,String)[0]",
		"Shop.save(Map.Entry<String, int[]>, long...)": "save(Map$Entry,long[])[0]",
		"com.acme.*.save*":          "saveAll()[0] " + both,
		"Shop$Cart.saveAll":         "saveAll()[0]",
		"Shop.Cart.saveAll()":       "saveAll()[0]",
		"Cart.saveAll":              "saveAll()[0]",
		"Shop.Shop":                 "<init>()[0]",
		"Shop.compareTo":            "compareTo(Shop)[0]",
		"Shop.sum@5":                "sum(int)[5]",
		"Shop:3":                    "<init>()[0] saveAll()[0]",
		"Shop.java:9":               "sum(int)[0]",
		"src/com/acme/Shop.java:12": "sum(int)[9 17]",
		"org/other/Shop.java:12":    "no class",
		"hop.save":                  "no class",
		"Shop.svae":                 "Shop has no method svae; did you mean save?",
		"Shop.pay":                  "Shop has no method pay; it declares <init>, compareTo, save, sum",
		"Shop.save(int)":            "no Shop.save has that signature; choose from save(Map$Entry,long[]), save(int,String)",
		"Shop.sum@3":                "no instruction of com.acme.Shop.sum starts at 3; nearest: 2, 5",
		"Shop.java:7":               "Shop.java has no code at line 7; nearest: 6, 9",
		"Shop.java":                 "Shop.java is not a location: a file needs a line number, as in Shop.java:42",
		"Shop:x":                    "Shop:x is not a location: a line number, from 1 up, must follow the colon",
		"Shop.save(int":             "Shop.save(int is not a location: the parenthesis is not closed",
	} {
		if got := resolve(text, classes); got != want {
			t.Errorf("%s:\n got %s\nwant %s", text, got, want)
		}
	}
}

func TestAnyTextGivesSitesOrAMessage(t *testing.T) {
	classes := shopClasses(t)
	parts := rapid.SampledFrom(strings.Split(`Shop save sum . . $ : @ ( ) * ? [ \ , < > int V 5 - .java / 𝒳`, " "))
	rapid.Check(t, func(t *rapid.T) {
		if text := strings.Join(rapid.SliceOfN(parts, 0, 7).Draw(t, "parts"), ""); resolve(text, classes) == "" {
			t.Fatalf("%q has neither", text)
		}
	})
}

func TestLongLocationIsRefused(t *testing.T) {
	nested := func(n int) string { return "m(L" + strings.Repeat("<", n) + strings.Repeat(">", n) + ")" }
	if _, err := Parse(nested(2046)); err != nil {
		t.Errorf("at the limit: %v", err)
	}
	if _, err := Parse(nested(500_000)); err == nil || err.Error() != "the location is longer than the limit of 4096 bytes" {
		t.Errorf("past the limit: %.100v", err)
	}
}

// FuzzParse checks that any text either stands for some bytecodes or is told why not.
func FuzzParse(f *testing.F) {
	for _, seed := range []string{
		"Shop.save(int, String)", "com/acme/Shop::sum@3", "acme/Shop.java:9", "Shop$Cart:3", "*.s?ve*", "Shop#new", "[a-", "Shop.\xff",
		"save(Map.Entry<String, int[]>, long...)", "Shop.compareTo(Ljava/lang/Object;)I", "Shop.sum@99", "Shop.sav",
	} {
		f.Add(seed)
	}
	classes := shopClasses(f)
	f.Fuzz(func(t *testing.T, text string) {
		if resolve(text, classes) == "" {
			t.Fatal("neither a place nor an error")
		}
		if l, err := Parse(text); err == nil {
			l.Fit(l.Stem())
		}
	})
}
