// Each loop has several obstacles, and must be told of them all.
package main

import (
	"bufio"
	"crypto/sha256"
	"fmt"
	"io"
	"math/rand"
	"os"
	"strings"
)

func copies() {
	var kept [][]byte
	in := bufio.NewScanner(os.Stdin)
	for in.Scan() { // want serial `kept or changed.*main.go:18` `os.Create acts.*main.go:19` `defers a call \(main.go:20` `what io.Copy does \(main.go:23`
		kept = append(kept, in.Bytes())
		f, _ := os.Create(in.Text())
		defer f.Close()
	}
	fmt.Println(len(kept))
	io.Copy(os.Stdout, os.Stdin)
}

func chained(names []string) {
	rng := rand.New(rand.NewSource(1))
	var digest [32]byte
	for _, name := range names { // want serial `digest is` `rng is changed`
		digest = sha256.Sum256(append(digest[:], name...))
		rng.Perm(len(name))
	}
	fmt.Println(digest)
}

func ordered(lines []string) {
	total, last := 0.0, ""
	for _, line := range lines { // want ordered `the float total` `also: last is carried`
		fields := strings.Fields(strings.ToLower(line))
		total += float64(len(fields))
		last = strings.ToUpper(line) + last[:len(last)/2]
	}
	fmt.Println(total, last)
}

func main() {
	copies()
	chained(os.Args)
	ordered(os.Args)
}
