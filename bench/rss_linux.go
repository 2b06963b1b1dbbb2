package main

import (
	"os"
	"runtime/debug"
	"syscall"
)

// resetPeakRSS lowers this process's peak to the least that it needs, since a child's peak starts at its parent's.
// If the kernel refuses, a small child's figure is too high.
func resetPeakRSS() {
	debug.FreeOSMemory()
	_ = os.WriteFile("/proc/self/clear_refs", []byte("5"), 0)
}

func peakRSS(state *os.ProcessState) int64 {
	return int64(state.SysUsage().(*syscall.Rusage).Maxrss) << 10 //nolint:unconvert // It has 32 bits on some machines.
}
