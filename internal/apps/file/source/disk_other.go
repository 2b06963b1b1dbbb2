//go:build !linux

package source

// identify knows a file by its name alone, so a rotated file is found again by its content.
func identify(path string) (id string, born int64) { return path, 0 }

// isShared cannot tell a network mount from a disk here, so every directory is polled too.
func isShared(string) bool { return true }
