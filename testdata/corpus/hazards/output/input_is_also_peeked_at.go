// The reads could not be made again, since not all are like the loop's own.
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
	in, seen := bufio.NewReader(f), map[int]bool{}
	for { // want serial "may be the one that in reads"
		line, err := in.ReadString('\n')
		if err != nil {
			break
		} else if strings.Contains(line, "-") {
			in.ReadByte()
		}
		if !seen[len(line)] {
			seen[len(line)] = true
			os.WriteFile(fmt.Sprint(len(seen)-5, ".txt"), nil, 0o666)
		}
	}
	fmt.Println(len(seen))
}
