//go:build long

package javatest

const longTests = true
