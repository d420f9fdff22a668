// A remedy is offered just where it helps, and would not plainly change the result.
package main

import (
	"bufio"
	"bytes"
	"fmt"
	"mime"
	"os"
	"os/exec"
	"os/user"
)

func types(endings []string) {
	counts := map[string]int{}
	for _, ending := range endings { // want serial `of what mime.TypeByExtension does` "to change that: add `-pure mime.TypeByExtension`"
		counts[mime.TypeByExtension(ending)]++
	}
	fmt.Println(counts)
}

// Each call needs the result of the one before, so vouching would not help.
func chain(endings []string) {
	last := ""
	for _, ending := range endings { // want serial `nothing is known of what mime.TypeByExtension does` `also: last is carried`
		last = mime.TypeByExtension(ending + last)
	}
	fmt.Println(last)
}

// These calls are there for what they do, or find out about the machine.
func commands(names []string) {
	size := 0
	for _, name := range names { // want serial `nothing is known`
		out, _ := exec.Command(name).Output()
		size += len(out)
	}
	for range names { // want serial `nothing is known`
		if u, err := user.Current(); err == nil {
			size += len(u.Name)
		}
	}
	fmt.Println(size)
}

func blanked() {
	counts := map[string]int{}
	in := bufio.NewScanner(os.Stdin)
	for in.Scan() { // want serial "to change that: write `bytes.Clone.in.Bytes...` at main.go:50:11"
		line := in.Bytes()
		line[0] = ' '
		counts[string(bytes.ToLower(line))]++
	}
	fmt.Println(counts)
}

// Copying would remove only one of two obstacles.
func deferring(path string) {
	f, _ := os.Open(path)
	in := bufio.NewScanner(f)
	for in.Scan() { // want serial `kept or changed` `also: it defers a call`
		in.Bytes()[0] = ' '
		defer fmt.Println()
	}
}

func main() {
	blanked()
	deferring(os.Args[1])
	types(os.Args)
	chain(os.Args)
	commands(os.Args)
}
