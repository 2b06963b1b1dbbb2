//go:build !linux

package sink

import "os"

func syncData(f *os.File) error { return f.Sync() }

func uncacheBefore(*os.File, int64, int) {}
