// A buffer that is reset for each row is no private scratch if the script has another name for its bytes.
package main

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"os"
	"strings"
)

func given(in *bufio.Scanner) {
	backing := make([]byte, 0, 1<<17)
	buf := bytes.NewBuffer(backing)
	for in.Scan() { // want ordered "ordered: .*buf"
		buf.Reset()
		buf.WriteString(strings.ToUpper(in.Text()))
		fmt.Println(buf.Len())
	}
	fmt.Printf("%q\n", backing[:20])
}

func borrowed(in *bufio.Scanner) {
	var buf bytes.Buffer
	buf.WriteString("the first contents")
	view := buf.Bytes()
	for in.Scan() { // want ordered "ordered: .*buf"
		buf.Reset()
		buf.WriteString(in.Text())
		fmt.Println(strings.ToUpper(string(view)))
	}
}

func alone(in *bufio.Scanner) {
	var buf bytes.Buffer
	for in.Scan() { // want reduce
		buf.Reset()
		buf.WriteString(strings.ToUpper(in.Text()))
		fmt.Println(buf.String())
	}
}

func main() {
	data, _ := io.ReadAll(os.Stdin)
	text := string(data[:min(len(data), 50_000)])
	given(bufio.NewScanner(strings.NewReader(text)))
	borrowed(bufio.NewScanner(strings.NewReader(text)))
	alone(bufio.NewScanner(strings.NewReader(text)))
}
