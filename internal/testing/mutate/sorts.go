package mutate

// sortRows keeps the rows, and sorts them after the loop by a comparator that has ties, and may meet NaN or be no order.
func (p *plant) sortRows() {
	p.add("@top\ntype entry# struct {\ntext string\nn int\nx float64\n}")
	p.body += "entries# = append(entries#, entry#{text#, n#, math.Sqrt(float64(n#%40 - «0¦0¦1»))})\n"
	less := "func(a, b entry#) bool {\n" + p.form(
		"by a number: return a.n%«7¦1000» «<¦>» b.n%«7¦1000»",
		"by a float: return a.x < b.x",
		"by a string: return strings.ToLower(a.text) > strings.ToLower(b.text)",
		"by two keys: if a.x != b.x {\nreturn a.x > b.x\n}\nreturn a.text < b.text",
		"by a key that may panic: return a.text[a.n/«300¦990»] < b.text[b.n/«300¦990»]",
		"by no order: return «a.n <= b.n¦a.n < b.n || a.x < b.x¦a.n%3 == (b.n+1)%3»",
	) + "\n}"
	p.add("@top\nfunc order#[T any](xs []T, less func(a, b T) bool) {\nsort.«Slice¦SliceStable»(xs, func(i, j int) bool { return less(xs[i], xs[j]) })\n}")
	p.add("@top\ntype sorter# struct {\nrows []entry#\nless func(a, b entry#) bool\nswaps int\n}\n\n" +
		"func (s *sorter#) Len() int { return len(s.rows) }\n\nfunc (s *sorter#) Less(i, j int) bool { return s.less(s.rows[i], s.rows[j]) }\n\n" +
		"func (s *sorter#) Swap(i, j int) {\ns.rows[i], s.rows[j] = s.rows[j], s.rows[i]\n«¦¦s.swaps++»\n}")
	sorting := p.form(
		"in place: sort.«Slice¦SliceStable»(entries#, func(i, j int) bool { return less#(entries#[i], entries#[j]) })",
		"in place: slices.«SortFunc¦SortStableFunc»(entries#, func(a, b entry#) int {\nif less#(a, b) {\nreturn -1\n}\nreturn «0¦1»\n})",
		"in a helper: order#(entries#, less#)",
		"in a struct: sort.«Sort¦Stable»(&sorter#{rows: entries#, less: less#})",
	)
	report := p.form(
		"all shown: for _, e := range entries# {\nfmt.Println(e)\n}",
		"the first shown: for i, e := range entries# {\n«¦¦if e.n%2 == 0 {\ncontinue\n}»\nif i «==¦>=» 5 {\nbreak\n}\nfmt.Println(e)\n}",
		"cut: if len(entries#) > 4 {\nentries# = entries#[:4]\n}\nfmt.Println(entries#«¦¦[:cap(entries#)/2]»)",
		"the ends shown: if len(entries#) > 0 {\nfmt.Println(entries#[0]«¦, entries#[len(entries#)-1]»)\n}",
	)
	p.state("var entries# []entry#", "less# := "+less+"\n"+sorting+"\n"+report)
}

// joinRows fills a map from the rows, and probes it in a further loop over them.
func (p *plant) joinRows() {
	p.before += "index# := map[string]string{}\n"
	p.body += p.form(
		"the last row: index#[text#] = strconv.Itoa(n#)",
		"all rows: index#[text#[:len(text#)/2]] += text#[len(text#)/2:]",
		"one skewed key: index#[text#[:len(text#)*(n#%8/7)]] = text#",
		"every other row: if _, ok := index#[text#]; ok {\ndelete(index#, text#)\n} else {\nindex#[text#] = text#\n}",
	) + "\n"
	probe := "key# := «text#¦text#[:len(text#)/2]¦strings.ToLower(text#)»\n" + p.form(
		"inner: if v, ok := index#[key#]; ok {\nfmt.Println(text#, len(v), crc32.ChecksumIEEE([]byte(v)))\n}",
		"anti: if _, ok := index#[key#]; !ok {\nfmt.Println(text#)\n}",
		"twice: fmt.Println(len(index#[key#]), len(index#[index#[text#]]))",
		"updating: if v, ok := index#[key#]; ok {\nindex#[key#] = v[len(v)/2:] + \"+\"\n}",
	)
	p.after += p.pass("", probe) + "fmt.Println(len(index#)«¦¦, index#[\"\"]¦, index#»)\n"
}
