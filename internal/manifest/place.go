package manifest

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Place returns "FILE:LINE" for a field path, such as spec.steps[2].expect or metadata.labels[a.b/c].
// It is the line of as much of the path as the file has, and for "" the object's first line. A field
// that came by an alias is placed at its anchor. A document that was sent as JSON knows only its
// first line, and one that came from no file only its Source.
func (d Document) Place(fieldPath string) string {
	line := d.Line
	if line == 0 {
		return d.Source
	}
	if d.part != nil && fieldPath != "" {
		line = locate(locate(d.part.tree(), d.item).node, fieldPath).line
	}
	return fmt.Sprintf("%s:%d", d.Source, line)
}

// location is how far a path leads into a tree.
type location struct {
	node *yaml.Node
	// line is that of the node's key, if it has one.
	line int
	// rest is the end of the path, which the tree lacks.
	rest string
}

func locate(node *yaml.Node, path string) location {
	return location{node, node.Line, path}.descend()
}

func (from location) descend() location {
	deepest := from
	switch node := resolve(from.node); {
	case from.rest == "":
	case node.Kind == yaml.SequenceNode:
		digits, rest, _ := strings.Cut(strings.TrimPrefix(from.rest, "["), "]")
		if i, err := strconv.Atoi(digits); err == nil && i >= 0 && i < len(node.Content) {
			return locate(node.Content[i], rest)
		}
	case node.Kind == yaml.MappingNode:
		// A key may hold dots, so that several can begin the path.
		tried := map[string]bool{}
		_ = eachField(node, func(name string, line int, value *yaml.Node) error {
			if rest, ok := cutKey(from.rest, name); ok && !tried[name] {
				tried[name] = true
				if found := (location{value, line, rest}).descend(); len(found.rest) < len(deepest.rest) {
					deepest = found
				}
			}
			return nil
		})
	}
	return deepest
}

// cutKey removes "key", ".key" or "[key]" from the start of a path.
func cutKey(path, key string) (rest string, ok bool) {
	if inner, bracketed := strings.CutPrefix(path, "["); bracketed {
		rest, ok = strings.CutPrefix(inner, key)
		rest, closed := strings.CutPrefix(rest, "]")
		return rest, ok && closed
	}
	rest, ok = strings.CutPrefix(strings.TrimPrefix(path, "."), key)
	return rest, ok && (rest == "" || rest[0] == '.' || rest[0] == '[')
}

// lineError is a fault at a line of the file that is being read.
type lineError struct {
	line    int
	message string
}

func (e lineError) Error() string { return e.message }

func errorAt(line int, format string, args ...any) error {
	return lineError{line, fmt.Sprintf(format, args...)}
}

// inFile puts the file, and the line if it is known, before an error.
func inFile(name string, err error) error {
	if at, ok := errors.AsType[lineError](err); ok {
		return fmt.Errorf("%s:%d: %w", name, at.line, err)
	}
	return fmt.Errorf("%s: %w", name, err)
}
