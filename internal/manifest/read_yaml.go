package manifest

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	yamlv2 "go.yaml.in/yaml/v2"
	"go.yaml.in/yaml/v3"
)

// depthProblem is how the parsers of both YAML and JSON give up, far past MaxDepth.
const depthProblem = "exceeded max depth"

// oddSpace matches what looks like a space, or like nothing, and is a letter to YAML.
const oddSpace = `[\x{A0}\x{2000}-\x{200B}\x{202F}\x{3000}\x{FEFF}]`

var (
	yamlProblem    = regexp.MustCompile(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)`)
	grammarProblem = regexp.MustCompile(`^did not find expected (key|node content|'-' indicator|',' or|<document start>)`)
	unknownAnchor  = regexp.MustCompile(`^unknown anchor '(.*)' referenced`)
	unprintable    = regexp.MustCompile(`[\x00-\x08\x0B-\x1F\x7F-\x{84}\x{86}-\x{9F}\x{FFFE}\x{FFFF}]`)
	oddIndentation = regexp.MustCompile(`^[ -]*\t|^[ -]*(?:\S+:)?` + oddSpace)
)

func parseYAML(text []byte, firstLine int) (*yaml.Node, error) {
	var document yaml.Node
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
		return nil, nil
	} else if err != nil {
		return nil, yamlError(err, text, firstLine)
	}
	// The parser stops at the end of the first value, also if more text follows.
	if err := decoder.Decode(new(yaml.Node)); err == nil {
		return nil, errorAt(firstLine, "a second document follows this one without a line of ---")
	} else if !errors.Is(err, io.EOF) {
		return nil, yamlError(err, text, firstLine)
	}
	shiftLines(&document, firstLine-1)
	return document.Content[0], nil
}

func shiftLines(node *yaml.Node, by int) {
	node.Line += by
	for _, child := range node.Content {
		shiftLines(child, by)
	}
}

// yamlError gives a parser's error the line of the file that is at fault.
func yamlError(err error, text []byte, firstLine int) error {
	number, problem := splitProblem(err)
	linesBefore := max(number-1, 0)
	if grammarProblem.MatchString(problem) {
		// Here version 3 names the start of the surrounding block, and version 2 the fault. Both count from 0.
		linesBefore = number
		if err := yamlv2.Unmarshal(text, new(unread)); err != nil {
			linesBefore, _ = splitProblem(err)
		}
	} else if anchor := unknownAnchor.FindStringSubmatch(problem); anchor != nil {
		before, _, _ := bytes.Cut(text, []byte("*"+anchor[1]))
		linesBefore = lineEnds(before)
	} else if strings.HasPrefix(problem, "control characters") {
		linesBefore = lineEnds([]byte(unprintable.Split(string(text), 2)[0]))
	}
	line := firstLine + linesBefore
	if strings.Contains(problem, depthProblem) {
		return tooDeep(line)
	}
	return errorAt(line, "%s%s", problem, hint(text, firstLine, line))
}

func splitProblem(err error) (line int, problem string) {
	match := yamlProblem.FindStringSubmatch(err.Error())
	line, _ = strconv.Atoi(match[1])
	return line, match[2]
}

// unread has a document parsed and no more.
type unread struct{}

func (unread) UnmarshalYAML(func(any) error) error { return nil }

// hint names what may be the cause of a syntax error, on its line or near it.
func hint(text []byte, firstLine, errorLine int) string {
	number := firstLine
	for line := range bytes.Lines(text) {
		switch {
		case number < errorLine-2:
		case oddIndentation.Match(line):
			return fmt.Sprintf("; line %d has a tab or a no-break space where plain spaces belong", number)
		case bytes.HasPrefix(bytes.TrimSpace(line), []byte("//")):
			return fmt.Sprintf("; line %d begins with //, but a comment begins with #", number)
		case bytes.HasPrefix(line, []byte("```")):
			return fmt.Sprintf("; line %d is Markdown's, so remove it", number)
		}
		if number++; number > errorLine+1 {
			break
		}
	}
	return ""
}
