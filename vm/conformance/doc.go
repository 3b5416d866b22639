// Package conformance holds the tests that run whole programs on the machine, in every tier, and
// compare them with HotSpot: the programs of testdata, classes that javac would not write, classes
// at the limits, and real tools. It has no code of its own and is not offered as API.
package conformance
