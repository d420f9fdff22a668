// A library takes one standard reader, which costs the loop over another nothing.
package main

import (
	"bufio"
	"fmt"
	"io"
	"net/textproto"
	"os"
	"strings"
)

func input() string {
	data, _ := io.ReadAll(os.Stdin)
	return string(data[:min(len(data), 50_000)])
}

func main() {
	text := input()
	head, err := textproto.NewReader(bufio.NewReader(strings.NewReader("Key: value\n\n"))).ReadMIMEHeader()
	fmt.Println(head["Key"], err)
	n := 0
	for in := bufio.NewReader(strings.NewReader(text)); ; { // want reduce
		line, err := in.ReadString('\n')
		if err != nil {
			break
		}
		n += len(strings.ToUpper(line))
	}
	fmt.Println(n)
}
