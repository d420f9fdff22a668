package random

// helpers are declared in the scripts that mention them.
var helpers = map[string]string{
	"record": "type record struct {\nName string `json:\"name\"`\nN int `json:\"n\"`\nX float64 `json:\"x\"`\nNote string `json:\"note\"`\n}",
	"pair":   "type pair struct {\nname string\nbucket int\n}",
	"tally": `type tally struct {
		n int
		sum, low float64
		last string
	}

	func (t *tally) add(x float64) {
		if t.n == 0 || x < t.low { t.low = x }
		t.n++
		t.sum += x
	}

	func (t tally) with(s string) tally {
		t.n, t.last = t.n+1, s
		return t
	}`,
	"scorer": `type scorer interface{ score(float64) float64 }

	type linear struct{ slope float64 }

	func (l linear) score(x float64) float64 { return l.slope * x }

	type drifting struct{ bias float64 }

	func (d *drifting) score(x float64) float64 {
		d.bias += 0.25
		return x + d.bias
	}`,
	"counted": `type counted int

	var shown int

	func (c counted) String() string {
		shown++
		return strconv.Itoa(int(c) + shown)
	}`,
	"level": `type level int

	func (l level) String() string { return "L" + strconv.Itoa(int(l)%5) }`,
	"check": "func check(err error) {\nif err != nil { log.Fatal(err) }\n}",
	"must":  "func must[T any](v T, err error) T {\nif err != nil { panic(err) }\nreturn v\n}",
	"parse": `func parse(cells []string) (r record, err error) {
		if len(cells) < 4 { return r, fmt.Errorf("%d cells", len(cells)) }
		r.Name, r.Note = cells[0], cells[3]
		if r.N, err = strconv.Atoi(cells[1]); err != nil { return r, fmt.Errorf("n: %w", err) }
		r.X, err = strconv.ParseFloat(cells[2], 64)
		return r, err
	}`,
	"numberOr": `func numberOr(s string, otherwise float64) float64 {
		x, err := strconv.ParseFloat(strings.TrimSpace(s), 64)
		if err != nil { return otherwise }
		return x
	}`,
	"eachLine": `func eachLine(r io.Reader, visit func(string) error) error {
		in := bufio.NewScanner(r)
		for in.Scan() {
			if err := visit(in.Text()); err != nil { return err }
		}
		return in.Err()
	}`,
	"linesOf": `func linesOf(r io.Reader) iter.Seq[string] {
		return func(yield func(string) bool) {
			for in := bufio.NewScanner(r); in.Scan(); {
				if !yield(in.Text()) { return }
			}
		}
	}`,
	"each": "func each[T any](items []T, visit func(int, T) error) error {\nfor i, item := range items {\n" +
		"if err := visit(i, item); err != nil { return err }\n}\nreturn nil\n}",
	"mapped": "func mapped[T, U any](items []T, f func(T) U) []U {\nresults := make([]U, len(items))\nfor i := range items { results[i] = f(items[i]) }\nreturn results\n}",
	"addTo":  "func addTo[K comparable, V int | float64](m map[K]V, k K, v V) { m[k] += v }",
	"sortBy": "func sortBy[T any](xs []T, less func(a, b T) bool) { sort.Slice(xs, func(i, j int) bool { return less(xs[i], xs[j]) }) }",
	"sortWith": `type sorter[T any] struct {
	xs   []T
	less func(a, b T) bool
}

func (s *sorter[T]) Len() int           { return len(s.xs) }
func (s *sorter[T]) Less(i, j int) bool { return s.less(s.xs[i], s.xs[j]) }
func (s *sorter[T]) Swap(i, j int)      { s.xs[i], s.xs[j] = s.xs[j], s.xs[i] }

func sortWith[T any](xs []T, less func(a, b T) bool) { sort.Sort(&sorter[T]{xs, less}) }`,
	"keysOf":  "func keysOf[V any](m map[string]V) []string {\nvar keys []string\nfor k := range m { keys = append(keys, k) }\nsort.Strings(keys)\nreturn keys\n}",
	"prefix":  "func prefix(s string, n int) string {\nif len(s) > n { return s[:n] }\nreturn s\n}",
	"bucket":  "func bucket(n int) int {\nif n < 0 { n = -(n + 1) }\nreturn n % 8\n}",
	"product": "func product(a, b float64) float64 { return a * b }",
	"clamp":   "func clamp[T cmp.Ordered](v, low, high T) T {\nswitch {\ncase v < low: return low\ncase v > high: return high\n}\nreturn v\n}",
	"digest":  "func digest(s string) int {\nh := fnv.New32a()\nh.Write([]byte(s))\nreturn int(h.Sum32())\n}",
	"orbit": `func orbit(n int) (steps int) {
		for n = bucket(n)*37 + 1; n != 1; steps++ {
			if n%2 == 0 { n /= 2 } else { n = 3*n + 1 }
		}
		return steps
	}`,
	"churn":   "func churn(x int, xs []int) int {\nfor i := range 300 + x%7 { x = (x*31 + xs[i%len(xs)]) & 0xffff }\nreturn x\n}",
	"stir":    "func stir(x int, xs []int) int {\nfor i := range 300 + x%7 { xs[i%len(xs)] += i }\nreturn xs[0] & 0xff\n}",
	"total":   "func total(ns ...int) (sum int) {\nfor _, n := range ns { sum += n }\nif ns == nil { return -1 }\nreturn\n}",
	"halves":  "func halves(s string) (left, right string) {\nleft, right = s[:len(s)/2], s[len(s)/2:]\nif left == \"\" { return right, left }\nreturn\n}",
	"search":  "func search(s string) int {\ni := 0\nagain:\nif i < len(s) && s[i] != 'o' {\ni++\ngoto again\n}\nreturn i\n}",
	"warn":    "func warn(s string, n int) {\nif n%3 == 0 { return }\nlog.Printf(\"%s %d\", s, 100/(n%211+1))\n}",
	"fib":     "func fib(n int) int {\nif n < 2 { return n }\nreturn fib(n-1) + fib(n-2)\n}",
	"series":  "func series(x float64) float64 {\nvar sum float64\nfor i := 1; i < 40; i++ { sum += math.Sin(x*float64(i)) / float64(i) }\nreturn sum\n}",
	"guarded": "func guarded(a, b int) (q int) {\ndefer func() {\nif recover() != nil { q = -1 }\n}()\nreturn a / (b % 5)\n}",
	"vowels":  "var vowels = regexp.MustCompile(`[aeiou]+`)",
	"weights": `var weights = map[string]float64{"ka": 0.5, "lo": 1.25, "mi": -3}`,
	"primes":  "var primes = []int{2, 3, 5, 7, 11, 13, 17, 19}",
	"median": `func median(xs []float64) float64 {
		if len(xs) == 0 { return 0 }
		xs = slices.Clone(xs)
		sort.Float64s(xs)
		return xs[len(xs)/2]
	}`,
	"spread": `func spread(items []record, power float64) float64 {
		var sum float64
		for _, r := range items { sum += math.Pow(math.Abs(r.X), power) }
		return sum / float64(len(items))
	}`,

	// These look pure from outside, but are not.
	"nextID":  "var lastID int\n\nfunc nextID() int {\nlastID++\nreturn lastID\n}",
	"intern":  "var ids = map[string]int{}\n\nfunc intern(s string) int {\nid, ok := ids[s]\nif !ok {\nid = len(ids)\nids[s] = id\n}\nreturn id\n}",
	"shout":   "var shouted []byte\n\nfunc shout(s string) string {\nshouted = append(shouted[:min(len(shouted), 1)], s...)\nreturn string(shouted)\n}",
	"noise":   "var noise = rand.New(rand.NewPCG(1, 2))",
	"reorder": "func reorder(items []record) float64 {\nsort.SliceStable(items, func(i, j int) bool { return items[i].N < items[j].N })\nif len(items) == 0 { return 0 }\nreturn items[0].X\n}",
}
