package main

import (
	"fmt"
	"math"
	"strings"
)

// header starts a table whose first column names the rows and whose others hold numbers.
func header(columns ...string) {
	row(columns...)
	fmt.Println("|---|" + strings.Repeat("--:|", len(columns)-1))
}

func row(cells ...string) { fmt.Println("| " + strings.Join(cells, " | ") + " |") }

func (s sample) time() string   { return figure("%.3f s", s.seconds) }
func (s sample) memory() string { return figure("%.0f MiB", s.mebibytes) }
func ratio(r float64) string    { return figure("%.2f", r) }

func figure(format string, value float64) string {
	if math.IsNaN(value) {
		return "failed"
	}
	return fmt.Sprintf(format, value)
}

func geometricMean(values []float64) float64 {
	sum := 0.0
	for _, v := range values {
		sum += math.Log(v)
	}
	return math.Exp(sum / float64(len(values)))
}

// twoDigits rounds a large factor to the digits that a measurement can support.
func twoDigits(value float64) float64 {
	unit := math.Pow(10, math.Floor(math.Log10(value))-1)
	return math.Round(value/unit) * unit
}
