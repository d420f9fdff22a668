// This script counts to what a method returns, which may or may not stay the same.
package main

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"sort"
	"strings"
)

type queue struct{ lines []string }

func (q *queue) Len() int { return len(q.lines) }

var asked int

func limit() int { asked++; return 300 - asked }

func main() {
	data, _ := io.ReadAll(os.Stdin)
	sorted, zeros := sort.StringSlice(strings.Fields(string(data))), 0
	q, text := &queue{sorted}, bytes.NewReader(data)
	for i := 0; i < q.Len(); i++ { // want reduce
		fmt.Println(sha256.Sum256([]byte(q.lines[i]))[0])
	}
	for i := 0; i < text.Len()/100; i++ { // want reduce
		zeros += int(sha256.Sum256(data[i : i+9])[0])
	}
	shrinking := &queue{sorted}
	for i := 0; i < shrinking.Len(); i++ { // want serial
		zeros += int(sha256.Sum256([]byte(sorted[i]))[0])
		shrinking.lines = shrinking.lines[1:]
	}
	for i := 0; i < limit(); i++ { // want serial
		zeros += int(sha256.Sum256([]byte{byte(i)})[0])
	}
	fmt.Println(zeros, asked)
}
