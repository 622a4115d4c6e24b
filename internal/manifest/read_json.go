package manifest

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"
)

var jsonStart = regexp.MustCompile(`^\s*\{\s*"`)

// splitJSON returns the values of a text that begins as a JSON object does. It stops once there are too many.
func splitJSON(text []byte, line int) ([]*part, error) {
	if !jsonStart.Match(text) {
		return nil, nil
	}
	if json.Valid(text) {
		return []*part{{text: text, firstLine: line, isJSON: true}}, nil
	}
	var values []*part
	var value json.RawMessage
	for decoder := json.NewDecoder(bytes.NewReader(text)); len(values) <= MaxObjects; {
		start := decoder.InputOffset()
		err := decoder.Decode(&value)
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, jsonError(text[start:], line)
		}
		read := text[start:decoder.InputOffset()]
		values = append(values, &part{text: read, firstLine: line, isJSON: true})
		line += lineEnds(read)
	}
	return values, nil
}

// jsonError places the fault in the first value of a text. A Decoder's own offsets are not exact.
func jsonError(text []byte, firstLine int) error {
	err := json.Unmarshal(text, new(json.RawMessage))
	syntax, ok := errors.AsType[*json.SyntaxError](err)
	if !ok {
		return err
	}
	line := firstLine + lineEnds(text[:syntax.Offset-1])
	if strings.Contains(err.Error(), depthProblem) {
		return tooDeep(line)
	}
	return errorAt(line, "%v", err)
}

// jsonScanner makes a tree of valid JSON. A YAML parser would be slower, and refuse some of JSON's escapes.
type jsonScanner struct {
	rest []byte
	line int
}

// node returns the next value, or nil at the end of an object or array.
func (s *jsonScanner) node() *yaml.Node {
	for ; s.rest[0] <= ' ' || s.rest[0] == ',' || s.rest[0] == ':'; s.take(1) {
		if s.rest[0] == '\n' {
			s.line++
		}
	}
	switch s.rest[0] {
	case '}', ']':
		s.take(1)
		return nil
	case '{':
		return s.collection(yaml.MappingNode)
	case '[':
		return s.collection(yaml.SequenceNode)
	case '"':
		return &yaml.Node{Kind: yaml.ScalarNode, Line: s.line, Style: yaml.DoubleQuotedStyle, Value: s.quoted()}
	}
	length := bytes.IndexAny(s.rest, ",]} \t\n")
	if length < 0 {
		length = len(s.rest)
	}
	return &yaml.Node{Kind: yaml.ScalarNode, Line: s.line, Value: string(s.take(length))}
}

func (s *jsonScanner) collection(kind yaml.Kind) *yaml.Node {
	node := &yaml.Node{Kind: kind, Line: s.line}
	s.take(1)
	for child := s.node(); child != nil; child = s.node() {
		node.Content = append(node.Content, child)
	}
	return node
}

func (s *jsonScanner) quoted() string {
	end, escaped := 1, false
	for ; s.rest[end] != '"'; end++ {
		if s.rest[end] == '\\' {
			end, escaped = end+1, true
		}
	}
	literal := s.take(end + 1)
	if !escaped {
		return string(literal[1:end])
	}
	var text string
	_ = json.Unmarshal(literal, &text) // It is known to be valid.
	return text
}

func (s *jsonScanner) take(length int) []byte {
	taken := s.rest[:length]
	s.rest = s.rest[length:]
	return taken
}
