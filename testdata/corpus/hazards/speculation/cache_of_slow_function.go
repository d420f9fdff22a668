// Gives each station a slow pseudonym, computed once and cached.
package main

import (
	"bufio"
	"crypto/sha256"
	"encoding/hex"
	"os"
	"strings"
)

func pseudonym(name string) string {
	sum := sha256.Sum256([]byte(name))
	for i := 0; i < 10000; i++ {
		sum = sha256.Sum256(sum[:])
	}
	return hex.EncodeToString(sum[:4])
}

func main() {
	cache := map[string]string{}
	w := bufio.NewWriter(os.Stdout)
	defer w.Flush()
	sc := bufio.NewScanner(os.Stdin)
	for sc.Scan() { // want serial
		name, field, _ := strings.Cut(sc.Text(), ";")
		alias, ok := cache[name]
		if !ok {
			alias = pseudonym(name)
			cache[name] = alias
		}
		w.WriteString(alias + ";" + field + "\n")
	}
}
