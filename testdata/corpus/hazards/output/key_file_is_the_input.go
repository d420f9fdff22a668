// The file of one key is the input. The script goes on with what its scanner had buffered.
package main

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"os"
	"strings"
)

func main() {
	data, _ := io.ReadAll(os.Stdin)
	os.WriteFile("2.txt", bytes.Repeat(data, 3), 0o666)
	f, _ := os.Open("2.txt")
	outs, lengths, n := map[int]*os.File{}, map[int]int{}, 0
	for in := bufio.NewScanner(f); in.Scan(); n++ { // want ordered
		name, _, _ := strings.Cut(in.Text(), ";")
		lengths[len(name)]++
		key := min(n/150, 3)
		if outs[key] == nil {
			out, _ := os.Create(fmt.Sprint(key, ".txt"))
			defer out.Close()
			outs[key] = out
		}
		fmt.Fprintln(outs[key], name, in.Text())
	}
	fmt.Println(n, lengths)
}
