// Go that changes stacks in each way, under callers that its leaves name.
// SPDX-License-Identifier: GPL-3.0-or-later
package main

/*
#cgo LDFLAGS: -pthread
void c_first(void), c_second(void), c_nest(int), c_thread(void);
void c_signal(void);
*/
import "C"

import (
	"os"
	"runtime"
	"strconv"
	"time"
)

//go:noinline
func first() { C.c_first() }

//go:noinline
func second() { C.c_second() }

//go:noinline
func spin() (sum int) {
	for i := 0; i < 500000; i++ {
		sum ^= i*sum + 1
	}
	return
}

//export goBack
func goBack(depth C.int) {
	if depth > 0 {
		C.c_nest(depth - 1)
	} else {
		spin()
		first()
	}
}

//go:noinline
func nest() { C.c_nest(1) }

//go:noinline
func thread() { C.c_thread() }

//go:noinline
func signal() { C.c_signal() }

//go:noinline
func clock() {
	for i := 0; i < 10000; i++ {
		time.Now()
	}
}

//go:noinline
func statistics() {
	var stats runtime.MemStats
	for i := 0; i < 100; i++ {
		runtime.ReadMemStats(&stats)
	}
}

//go:noinline
func recurse(depth int) int {
	if depth == 0 {
		return 0
	}
	return recurse(depth-1) + 1
}

//go:noinline
func grow(done chan int) { done <- recurse(3000) }

func main() {
	done := make(chan int)
	rounds, _ := strconv.Atoi(os.Args[1])
	for i := 0; i < rounds; i++ {
		first()
		second()
		nest()
		thread()
		signal()
		clock()
		statistics()
		for j := 0; j < 3; j++ {
			go grow(done)
			<-done
		}
	}
}
