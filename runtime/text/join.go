package text

// Append appends the strings to text.
func Append(text []byte, parts ...string) []byte {
	for _, part := range parts {
		text = append(text, part...)
	}
	return text
}

// AppendJoined appends the result of [strings.Join] to text.
func AppendJoined(text []byte, parts []string, sep string) []byte {
	for i, part := range parts {
		if i > 0 {
			text = append(text, sep...)
		}
		text = append(text, part...)
	}
	return text
}

// AppendJoined appends the cells from one up to another, with sep between them. It panics where slicing them would.
func (c *Cells) AppendJoined(text []byte, from, to int, sep string) []byte {
	if len(sep) != 1 || from < 0 || from >= to || to >= len(c.edges) {
		return AppendJoined(text, c.View()[from:to], sep)
	}
	// The cells lie side by side already, so only the separators need change.
	start := c.edges[from] + 1
	shift := len(text) - start
	text = append(text, c.s[start:c.edges[to]]...)
	for _, edge := range c.edges[from+1 : to] {
		text[shift+edge] = sep[0]
	}
	return text
}
