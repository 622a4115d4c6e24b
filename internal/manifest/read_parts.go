package manifest

import (
	"bytes"
	"regexp"
	"sync"

	"go.yaml.in/yaml/v3"
)

// part is the text of one YAML document or JSON value in a file.
type part struct {
	text      []byte
	firstLine int
	isJSON    bool
	// notJSON is the fault in a text that begins as JSON does. It may still be good YAML.
	notJSON error

	// The tree is many times the size of the text, so it is kept only once a place is asked for.
	once sync.Once
	root *yaml.Node
}

// separator matches what parts two documents, at the start of a line.
var separator = regexp.MustCompile(`^(?:(?:---|\.\.\.)(?:[ \t]+|[#\n]|$)|%YAML [0-9.]+)`)

// split cuts a file at its separators, and a stream of JSON between its values.
func split(text []byte) ([]*part, error) {
	var parts []*part
	start, firstLine := 0, 1
	cut := func(end int) (err error) {
		parts, err = appendParts(parts, text[start:end], firstLine)
		return err
	}
	offset, number := 0, 1
	for line := range bytes.Lines(text) {
		if length := separatorLength(line); length > 0 {
			if err := cut(offset); err != nil {
				return nil, err
			}
			start, firstLine = offset+length, number
		}
		offset, number = offset+len(line), number+1
	}
	err := cut(len(text))
	return parts, err
}

func separatorLength(line []byte) int {
	if line[0] != '-' && line[0] != '.' && line[0] != '%' {
		return 0
	}
	return len(bytes.TrimRight(separator.Find(line), "#\n"))
}

func appendParts(parts []*part, text []byte, firstLine int) ([]*part, error) {
	if len(bytes.Trim(text, " \t\n")) == 0 {
		return parts, nil
	}
	values, notJSON := splitJSON(text, firstLine)
	if len(values) == 0 {
		values = []*part{{text: text, firstLine: firstLine, notJSON: notJSON}}
	}
	if parts = append(parts, values...); len(parts) > MaxObjects {
		return nil, tooManyObjects(parts[MaxObjects].firstLine)
	}
	return parts, nil
}

// parse returns the part's tree with the file's line numbers, or nil if it is empty.
func (p *part) parse() (*yaml.Node, error) {
	if p.isJSON {
		return (&jsonScanner{rest: p.text, line: p.firstLine}).node(), nil
	}
	root, err := parseYAML(p.text, p.firstLine)
	if err != nil && p.notJSON != nil {
		return nil, p.notJSON
	}
	return root, err
}

// tree returns the tree of a part that was read without error.
func (p *part) tree() *yaml.Node {
	p.once.Do(func() { p.root, _ = p.parse() })
	return p.root
}
