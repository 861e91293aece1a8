// Write the profiles of Go's runtime to cpu.pprof and heap.pprof.
// SPDX-License-Identifier: GPL-3.0-or-later

package main

import (
	"os"
	"runtime"
	"runtime/pprof"
	"syscall"
)

var sum int
var kept [][]byte

func mix(n int) int { return sum*31 + n }

//go:noinline
func spin() {
	var usage syscall.Rusage
	for usage.Utime.Nano() < 2e8 {
		for i := 0; i < 1e6; i++ {
			sum = mix(i)
		}
		syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
	}
}

//go:noinline
func hoard() {
	kept[0] = make([]byte, 1<<20)
}

func main() {
	runtime.MemProfileRate = 1
	cpu, _ := os.Create("cpu.pprof")
	pprof.StartCPUProfile(cpu)
	spin()
	pprof.StopCPUProfile()

	kept = make([][]byte, 1)
	hoard()
	runtime.GC()
	heap, _ := os.Create("heap.pprof")
	pprof.WriteHeapProfile(heap)
}
