//go:build !linux

package sink

import "os"

func syncData(f *os.File) error { return f.Sync() }
