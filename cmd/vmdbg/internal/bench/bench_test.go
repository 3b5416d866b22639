package main

import (
	"errors"
	"testing"
)

func TestCompareKeepsTheLeastCostAndEveryFailure(t *testing.T) {
	// Each trial plays its samples in order, and fails when it has none left.
	play := func(samples ...sample) trial {
		return func() (s sample, err error) {
			if len(samples) == 0 {
				return s, errors.New("a failure that the test asked for")
			}
			s, samples = samples[0], samples[1:]
			return s, nil
		}
	}
	b := &bench{runs: 3}
	best := b.compare(play(sample{3, 10}, sample{2, 30}, sample{4, 20}), play(sample{1, 1}))
	if best[0] != (sample{2, 10}) || best[1].time() != "failed" || !b.failed {
		t.Errorf("got %v, failed %v", best, b.failed)
	}
	if got := ratio(geometricMean([]float64{best[0].seconds, 8})); got != "4.00" {
		t.Errorf("the mean of 2 and 8 is %s", got)
	}
	if got := ratio(geometricMean([]float64{best[1].seconds, 8})); got != "failed" {
		t.Errorf("a mean over a failure is %s", got)
	}
}
