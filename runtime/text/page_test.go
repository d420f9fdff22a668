//go:build linux || darwin

package text

import (
	"os"
	"syscall"
	"testing"
	"unsafe"
)

// A read past either end of the one readable page would crash the test.
func TestStaysOnThePage(t *testing.T) {
	size := os.Getpagesize()
	pages, err := syscall.Mmap(-1, 0, 3*size, syscall.PROT_NONE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
	if err != nil {
		t.Fatal(err)
	}
	defer syscall.Munmap(pages)
	page := pages[size : 2*size]
	if err := syscall.Mprotect(page, syscall.PROT_READ|syscall.PROT_WRITE); err != nil {
		t.Fatal(err)
	}
	for i := range page {
		page[i] = "some words,a"[i%12]
	}
	for n := 1; n < 140; n++ {
		check(t, unsafe.String(&page[0], n), ",", 2)
		for gap := range 70 {
			check(t, unsafe.String(&page[size-gap-n], n), ",", 2)
		}
	}
	cells = Cells{}
}
