// The kinds of work that a row may need.
//
//oracle:input log arg
package main

import (
	"bufio"
	"crypto/md5"
	"crypto/sha256"
	"encoding/csv"
	"encoding/hex"
	"encoding/json"
	"flag"
	"fmt"
	"hash/fnv"
	"io"
	"math/rand"
	"net/url"
	"os"
	"regexp"
	"sort"
	"strings"
	"text/tabwriter"
	"time"
	"unicode"
)

var (
	limit   = flag.Int("limit", 400, "the least status to report")
	request = regexp.MustCompile(`\[(.*?)\] "(\w+) (\S+)`)
)

func open() *bufio.Scanner {
	f, err := os.Open(flag.Arg(0))
	if err != nil {
		panic(err)
	}
	return bufio.NewScanner(f)
}

func scanned() {
	var a, b, c, host, status, size int
	var date, zone, method, path, protocol string
	sizes := map[int]int{}
	for in := open(); in.Scan(); { // want ordered
		_, err := fmt.Sscanf(in.Text(), "%d.%d.%d.%d - - %s %s %s %s %s %d %d", &a, &b, &c, &host, &date, &zone, &method, &path, &protocol, &status, &size)
		if err == nil && status >= *limit {
			sizes[host] += size
		}
	}
	fmt.Println(sizes)
}

func scannedLocally() {
	sizes := map[int]int{}
	for in := open(); in.Scan(); { // want keyed
		var a, b, c, host int
		if n, _ := fmt.Sscanf(in.Text(), "%d.%d.%d.%d", &a, &b, &c, &host); n == 4 && host < *limit {
			sizes[host]++
		}
	}
	fmt.Println(sizes)
}

func hashed(out io.Writer) {
	for in := open(); in.Scan(); { // want ordered
		h := sha256.New()
		h.Write(in.Bytes())
		sum := md5.Sum([]byte(in.Text()))
		fmt.Fprintf(out, "%x %s\n", h.Sum(nil)[:4], hex.EncodeToString(sum[:2]))
	}
}

func rehashed() {
	var buckets [16]int
	h := fnv.New32a()
	for in := open(); in.Scan(); { // want reduce
		h.Reset()
		io.WriteString(h, strings.ToUpper(in.Text()))
		buckets[h.Sum32()%16]++
	}
	fmt.Println(buckets)
}

func encoded() {
	type hit struct {
		When time.Time `json:"when"`
		Path string    `json:"path"`
	}
	enc := json.NewEncoder(os.Stdout)
	for in := open(); in.Scan(); { // want ordered
		if m := request.FindStringSubmatch(in.Text()); m != nil {
			when, _ := time.Parse("02/Jan/2006:15:04:05 -0700", m[1])
			if err := enc.Encode(hit{when.UTC().Truncate(time.Minute), m[3]}); err != nil {
				panic(err)
			}
		}
	}
}

func tabulated() {
	w, t := csv.NewWriter(os.Stdout), tabwriter.NewWriter(os.Stdout, 0, 8, 1, ' ', 0)
	defer t.Flush()
	defer w.Flush()
	for in := open(); in.Scan(); { // want ordered
		m := request.FindStringSubmatch(in.Text())
		if m == nil {
			continue
		}
		u, err := url.Parse(m[3])
		if err != nil {
			continue
		}
		w.Write([]string{m[2], u.Path, fmt.Sprintf("%5d", len(u.Path))})
		fmt.Fprintf(t, "%s\t%s\n", m[2], u.EscapedPath())
	}
}

func sorted() {
	seen := map[string]struct{}{}
	for in := open(); in.Scan(); { // want keyed
		words := strings.FieldsFunc(in.Text(), func(r rune) bool { return !unicode.IsLetter(r) })
		sort.Slice(words, func(i, j int) bool { return words[i] < words[j] })
		var key strings.Builder
		for _, word := range words {
			key.WriteRune(unicode.ToLower([]rune(word)[0]))
		}
		seen[key.String()] = struct{}{}
	}
	fmt.Println(len(seen))
}

func simulated() {
	best, where := -1, 0
	for seed := range 300 { // want ordered
		rng := rand.New(rand.NewSource(int64(seed)))
		deck := rng.Perm(52)
		rng.Shuffle(len(deck), func(i, j int) { deck[i], deck[j] = deck[j], deck[i] })
		if score := deck[0]*52 + deck[1]; score > best {
			best, where = score, seed
		}
	}
	fmt.Println(best, where)
}

func main() {
	flag.Parse()
	scanned()
	scannedLocally()
	out := bufio.NewWriter(os.Stdout)
	hashed(out)
	out.Flush()
	rehashed()
	encoded()
	tabulated()
	sorted()
	simulated()
}
