// An HMAC's Sum writes to its receiver.
package main

import (
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"strings"
)

func signed(lines []string) {
	mac := hmac.New(sha256.New, []byte("key"))
	for _, line := range lines { // want serial "Printf|mac"
		fmt.Printf("%x\n", mac.Sum([]byte(line)))
	}
}

func main() {
	data, _ := io.ReadAll(os.Stdin)
	data = data[:min(len(data), 50_000)]
	text := string(data)
	lines := strings.Fields(text)
	signed(lines)
}
