// Encoding calls a MarshalText method that counts its uses, and sometimes fails.
package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
)

type numbered string

var serial int

func (n numbered) MarshalText() ([]byte, error) {
	if serial++; serial%7 == 0 {
		return nil, errors.New("unlucky")
	}
	return fmt.Append(nil, serial, string(n)), nil
}

func stateful(in *bufio.Scanner) {
	enc := json.NewEncoder(os.Stdout)
	for in.Scan() { // want serial "Encode|serial.*MarshalText"
		fmt.Println(enc.Encode(numbered(strings.ToUpper(in.Text()))))
	}
}

func main() {
	data, _ := io.ReadAll(os.Stdin)
	text := string(data[:min(len(data), 50_000)])
	stateful(bufio.NewScanner(strings.NewReader(text)))
}
