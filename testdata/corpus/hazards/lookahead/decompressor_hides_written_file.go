// A queue that began empty grows while it is read through a library's decompressor.
package main

import (
	"bufio"
	"compress/bzip2"
	"fmt"
	"os"
	"strings"
)

// packed is a bzip2 stream of 20,000 lines, each "a;1".
const packed = "\x42\x5a\x68\x39\x31\x41\x59\x26\x53\x59\xff\x33\x3d\xa3\x00\x9c\x3f\xc9\x00\x00\x10\x20\x08\x20\x00\x20\x00\x50\x66\x9a\x05\x28\x30\x10\xa8\xd0\x42\xa3\x81\x0a\x8e\x04\x2a\x3c\x5d\xc9\x14\xe1\x42\x43\xfc\xcc\xf6\x8c"

func main() {
	out, _ := os.Create("queue")
	out.WriteString(packed)
	queue, _ := os.Open("queue")
	rows, letters := 0, 0
	in := bufio.NewScanner(bzip2.NewReader(queue))
	for in.Scan() { // want ordered+reduce
		name, _, _ := strings.Cut(in.Text(), ";")
		letters += len(strings.ToUpper(name))
		if rows++; rows == 15000 {
			out.WriteString(packed)
		}
	}
	fmt.Println(rows, letters)
}
