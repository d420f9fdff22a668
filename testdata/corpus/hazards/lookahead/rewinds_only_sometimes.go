// The script seeks in another file, and in its own only sometimes, before it reads the rest.
package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"strings"
)

func rewindIf(wanted bool, f *os.File) {
	if wanted {
		f.Seek(0, io.SeekStart)
	}
}

func notRewound() {
	f, _ := os.Open(os.Getenv("INPUT"))
	other, _ := os.Open(os.Getenv("INPUT"))
	n := 0
	for in := bufio.NewScanner(f); in.Scan(); { // want serial `io\.ReadAll`
		if n += len(strings.ToUpper(in.Text())); n > 3000 {
			break
		}
	}
	other.Seek(0, io.SeekStart)
	rewindIf(n < 0, f)
	rest, _ := io.ReadAll(f)
	fmt.Println(len(rest))
}

func main() {
	notRewound()
}
