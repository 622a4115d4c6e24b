package manifest

import (
	"go.yaml.in/yaml/v3"
)

// The limits on one file. Together they cap the time and memory that reading it takes.
const (
	// MaxFileSize is the largest file that is read.
	MaxFileSize = 64 << 20
	// MaxEntries is the most fields, list items and comments, as checkEntries counts them.
	MaxEntries = 2_000_000
	// MaxObjects is the most objects, and the most documents.
	MaxObjects = 100_000
	// MaxDepth is the most maps and lists that lie within one another.
	MaxDepth = 200
	// MaxAliasedValues is the most keys and values that all aliases stand for.
	MaxAliasedValues = 2_000_000
	// MaxAliasedSize is the most text that all aliases stand for.
	MaxAliasedSize = 64 << 20
)

func tooManyObjects(line int) error {
	return errorAt(line, "the file passes the limit of %d objects or documents; split it", MaxObjects)
}

func tooDeep(line int) error {
	return errorAt(line, "maps and lists pass the limit of %d levels of depth", MaxDepth)
}

// checkEntries bounds a parser's memory before it runs: it needs hundreds of bytes for an entry that
// takes two to write. Each entry has one of these marks. Those within text count too, since only a
// parser can tell them apart.
func checkEntries(text []byte) error {
	entries := 0
	for i, mark := range text {
		switch mark {
		case ',', '[', '{', '#':
			entries++
		case ':', '-', '?':
			// YAML's rarer line ends, U+0085, U+2028 and U+2029, begin with these two bytes.
			if i+1 == len(text) || text[i+1] <= ' ' || text[i+1] == 0xC2 || text[i+1] == 0xE2 {
				entries++
			}
		}
		if entries > MaxEntries {
			return errorAt(1+lineEnds(text[:i]), "the file passes the limit of %d fields, list items and comments; split it", MaxEntries)
		}
	}
	return nil
}

// extent is how much a node holds once its aliases are written out.
type extent struct{ values, size, depth int }

// measurer holds a document to the limits on depth and aliases without writing any alias out.
type measurer struct {
	// aliased is the sum over the file so far.
	aliased *extent
	anchors map[*yaml.Node]extent
}

// measure returns the extent of a node that lies within so many maps and lists.
func (m measurer) measure(node *yaml.Node, within int) (extent, error) {
	if node.Kind == yaml.AliasNode {
		return m.measureAlias(node, within)
	}
	total := extent{values: 1, size: len(node.Value)}
	if node.Kind != yaml.ScalarNode {
		if within == MaxDepth {
			return extent{}, tooDeep(node.Line)
		}
		total.depth = 1
	}
	for _, child := range node.Content {
		inner, err := m.measure(child, within+1)
		if err != nil {
			return extent{}, err
		}
		total = extent{total.values + inner.values, total.size + inner.size, max(total.depth, inner.depth+1)}
	}
	if node.Anchor != "" {
		m.anchors[node] = total
	}
	return total, nil
}

func (m measurer) measureAlias(alias *yaml.Node, within int) (extent, error) {
	target, complete := m.anchors[alias.Alias]
	m.aliased.values += target.values
	m.aliased.size += target.size
	switch {
	case !complete:
		return extent{}, errorAt(alias.Line, "the alias *%s lies within its own anchor", alias.Value)
	case within+target.depth > MaxDepth:
		return extent{}, tooDeep(alias.Line)
	case m.aliased.values > MaxAliasedValues:
		return extent{}, errorAt(alias.Line, "the file's aliases pass the limit of %d keys and values", MaxAliasedValues)
	case m.aliased.size > MaxAliasedSize:
		return extent{}, errorAt(alias.Line, "the file's aliases pass the limit of %d MiB of text", MaxAliasedSize>>20)
	}
	return target, nil
}
