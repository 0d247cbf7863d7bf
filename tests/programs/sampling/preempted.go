// Each collection must preempt a loop that makes no call. Before the first, a sample is kept pending
// on the loop's thread for so long that the runtime's own signal merges with it.
package main

// #include <stdlib.h>
import "C"

import (
	"runtime"
	"sync/atomic"
	"syscall"
	"unsafe"
)

var started, steps uint64

func mask(how uintptr) {
	urgent := uint64(1) << (syscall.SIGURG - 1)
	syscall.RawSyscall6(syscall.SYS_RT_SIGPROCMASK, how, uintptr(unsafe.Pointer(&urgent)), 0, 8, 0, 0)
}

func cpuNs() int64 {
	var now syscall.Timespec
	syscall.RawSyscall(syscall.SYS_CLOCK_GETTIME, 3, uintptr(unsafe.Pointer(&now)), 0)
	return now.Nano()
}

func spin() {
	runtime.LockOSThread()
	mask(0)
	for end := cpuNs() + 10e6; cpuNs() < end; {
		runtime.Gosched()
	}
	for end := cpuNs() + 50e6; cpuNs() < end; {
		for step := 0; step < 1e6; step++ {
		}
	}
	mask(1)
	atomic.StoreUint64(&started, 1)
	for {
		steps++
	}
}

func main() {
	go spin()
	for atomic.LoadUint64(&started) == 0 {
		syscall.Nanosleep(&syscall.Timespec{Nsec: 1e6}, nil)
	}
	for round := 0; round < 10; round++ {
		runtime.GC()
	}
	// Go's own way out runs no exit handler.
	C.exit(0)
}
