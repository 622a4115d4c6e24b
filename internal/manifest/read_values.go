package manifest

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

// booleans are the words that kubectl reads as true and false, which are those of YAML 1.1.
var booleans = map[string]bool{
	"true": true, "True": true, "TRUE": true, "false": false, "False": false, "FALSE": false,
	"yes": true, "Yes": true, "YES": true, "no": false, "No": false, "NO": false,
	"on": true, "On": true, "ON": true, "off": false, "Off": false, "OFF": false,
	"y": true, "Y": true, "n": false, "N": false,
}

// misplacedSpace matches an odd space that was meant as indentation, or to follow a dash or a colon.
var misplacedSpace = regexp.MustCompile(`(?:^-?|^\S+:)` + oddSpace + `|` + oddSpace + `$`)

// toValue returns what a node stands for, in the types of an unstructured object. Each alias gets a copy.
func toValue(node *yaml.Node) (any, error) {
	switch node = resolve(node); node.Kind {
	case yaml.MappingNode:
		return toMap(node)
	case yaml.SequenceNode:
		items := make([]any, len(node.Content))
		for i, item := range node.Content {
			var err error
			if items[i], err = toValue(item); err != nil {
				return nil, err
			}
		}
		return items, nil
	default:
		return toScalar(node)
	}
}

func resolve(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

func toMap(mapping *yaml.Node) (map[string]any, error) {
	fields := make(map[string]any, len(mapping.Content)/2)
	return fields, eachField(mapping, func(name string, _ int, value *yaml.Node) (err error) {
		if _, overridden := fields[name]; !overridden {
			fields[name], err = toValue(value)
		}
		return err
	})
}

// eachField visits a mapping's own fields, then those that it merges. Of two with one name, the first counts.
func eachField(mapping *yaml.Node, visit func(name string, line int, value *yaml.Node) error) error {
	var merged []*yaml.Node
	lines := map[string]int{}
	for i := 0; i < len(mapping.Content); i += 2 {
		line, key, value := mapping.Content[i].Line, resolve(mapping.Content[i]), mapping.Content[i+1]
		if key.Kind != yaml.ScalarNode {
			return errorAt(line, "a key must be text; put a value that begins with {{ in quotes")
		}
		if err := checkSpaces(key); err != nil {
			return err
		}
		// This is also how a forgotten "---" shows.
		if first, twice := lines[key.Value]; twice {
			return errorAt(line, "the key %q is already given at line %d", key.Value, first)
		}
		lines[key.Value] = line
		if key.Tag != "!!merge" {
			if err := visit(key.Value, line, value); err != nil {
				return err
			}
		} else if merged = []*yaml.Node{value}; resolve(value).Kind == yaml.SequenceNode {
			merged = resolve(value).Content
		}
	}
	for _, source := range merged {
		if resolve(source).Kind != yaml.MappingNode {
			return errorAt(source.Line, "<< needs a map or a list of maps")
		}
		if err := eachField(resolve(source), visit); err != nil {
			return err
		}
	}
	return nil
}

func toScalar(node *yaml.Node) (any, error) {
	if truth, ok := booleans[node.Value]; ok && (node.Style == 0 || node.Tag == "!!bool") {
		return truth, nil
	}
	switch node.ShortTag() {
	case "!!null":
		return nil, nil
	case "!!int", "!!float":
		return toNumber(node)
	case "!!binary":
		var text string
		if err := node.Decode(&text); err != nil || !utf8.ValidString(text) {
			return nil, errorAt(node.Line, "a !!binary value must be UTF-8 text in base64")
		}
		return text, nil
	default:
		return node.Value, checkSpaces(node)
	}
}

func toNumber(node *yaml.Node) (any, error) {
	if whole, err := strconv.ParseInt(strings.ReplaceAll(node.Value, "_", ""), 0, 64); err == nil {
		return whole, nil
	}
	var number float64
	if err := node.Decode(&number); err != nil || math.IsInf(number, 0) || math.IsNaN(number) {
		return nil, errorAt(node.Line, "%s is not a number that JSON can hold; put it in quotes", node.Value)
	}
	if number == math.Trunc(number) && math.Abs(number) < math.MaxInt64 {
		return int64(number), nil
	}
	return number, nil
}

// checkSpaces refuses what a copy from a web page leaves behind, and YAML would take into a key or value.
func checkSpaces(node *yaml.Node) error {
	isASCII := utf8.RuneCountInString(node.Value) == len(node.Value)
	if node.Style != 0 || isASCII || !misplacedSpace.MatchString(node.Value) {
		return nil
	}
	return errorAt(node.Line, "%.40q has a no-break or invisible space; use plain spaces, or put the text in quotes", node.Value)
}
