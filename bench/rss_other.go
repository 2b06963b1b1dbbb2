//go:build !linux

package main

import (
	"os"
	"time"
)

// Peak memory, and the CPU time of a running process, are measured on Linux only.

func resetPeakRSS() {}

func peakRSS(*os.ProcessState) int64 { return 0 }

func cpuSoFar(*os.Process) time.Duration { return 0 }
