//go:build !long

package javatest

const longTests = false
