//go:build !amd64

package trap

func locate(*symbols) {}
