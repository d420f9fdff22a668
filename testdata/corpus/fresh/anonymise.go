// Anonymise replaces the addresses in a web log with salted hashes.
package main

import (
	"bufio"
	"crypto/sha256"
	"encoding/hex"
	"flag"
	"fmt"
	"net"
	"os"
	"strings"
)

var (
	salt    = flag.String("salt", "pepper", "salt for the hash")
	dropped int
)

func pseudonym(ip net.IP) string {
	h := sha256.New()
	h.Write([]byte(*salt))
	h.Write(ip)
	return hex.EncodeToString(h.Sum(nil))[:12]
}

func main() {
	flag.Parse()
	in := os.Stdin
	if flag.NArg() > 0 {
		var err error
		in, err = os.Open(flag.Arg(0))
		if err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
	}
	w := bufio.NewWriter(os.Stdout)
	defer w.Flush()
	sc := bufio.NewScanner(in)
	sc.Buffer(make([]byte, 1<<20), 1<<20)
	for sc.Scan() { // want ordered+reduce
		parts := strings.SplitN(sc.Text(), " ", 2)
		ip := net.ParseIP(parts[0])
		if ip == nil || len(parts) != 2 {
			dropped++
			continue
		}
		w.WriteString(pseudonym(ip))
		w.WriteByte(' ')
		w.WriteString(strings.ReplaceAll(parts[1], "\"", "'"))
		w.WriteByte('\n')
	}
	fmt.Fprintln(w, "dropped", dropped)
}

//oracle:input log stdin
