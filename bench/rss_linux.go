package main

import (
	"os"
	"runtime/debug"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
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

// cpuSoFar returns the CPU time of a running process, or 0 if that is not known.
func cpuSoFar(p *os.Process) time.Duration {
	const processClock = 2 // CPUCLOCK_SCHED, in the id that clock_getcpuclockid(3) makes
	var used unix.Timespec
	_ = unix.ClockGettime(^int32(p.Pid)<<3|processClock, &used)
	return time.Duration(used.Nano())
}
