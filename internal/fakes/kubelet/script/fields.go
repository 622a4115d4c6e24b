package script

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// fields expands words to arguments.
func (sh *shell) fields(words []*syntax.Word) []string {
	fields := make([]string, 0, len(words))
	for _, word := range words {
		if sh.dialect == "bash" && hasBraces(word) {
			fields = append(fields, sh.braceRange(word.Lit())...)
			continue
		}
		fields = sh.split(fields, sh.expand(word, false))
	}
	return fields
}

// split appends the fields of one word. It refuses a glob, which could match
// files of the image.
func (sh *shell) split(fields []string, pieces []piece) []string {
	var (
		field            []byte
		started, bracket bool
	)
	end := func() {
		if started && sh.spend(itemWork) {
			fields = append(fields, string(field))
		}
		field, started, bracket = field[:0], false, false
	}
	for _, p := range pieces {
		if !sh.fits(len(field)+len(p.text)) || !sh.spend(1+len(p.text)) {
			return nil
		}
		if p.separate {
			end()
		}
		if p.quoted {
			field, started = append(field, p.text...), true
			continue
		}
		for _, b := range []byte(p.text) {
			switch {
			case p.splits && (b == ' ' || b == '\t' || b == '\n'):
				end()
			case b == '*' || b == '?' || b == ']' && bracket:
				sh.refuse()
			default:
				field, started, bracket = append(field, b), true, bracket || b == '['
			}
		}
	}
	end()
	return fields
}

func hasBraces(word *syntax.Word) bool {
	return slices.ContainsFunc(word.Parts, func(part syntax.WordPart) bool {
		lit, ok := part.(*syntax.Lit)
		return ok && strings.Contains(lit.Value, "{")
	})
}

// braceRange expands {1..5}, the only brace expansion that is understood.
func (sh *shell) braceRange(word string) []string {
	from, to, _ := strings.Cut(strings.Trim(word, "{}"), "..")
	first, last := sh.integer(from), sh.integer(to)
	if word != "{"+strconv.FormatInt(first, 10)+".."+strconv.FormatInt(last, 10)+"}" {
		sh.refuse()
	}
	if first > last {
		return sh.count(first, -1, last)
	}
	return sh.count(first, 1, last)
}

var patternQuoter = strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, "]", `\]`, "-", `\-`, "^", `\^`)

// pattern expands a word to a pattern for matches.
func (sh *shell) pattern(word *syntax.Word) string {
	pieces := sh.expand(word, false)
	for i, p := range pieces {
		switch {
		case !sh.spend(len(p.text)):
			return ""
		case p.quoted:
			pieces[i].text = patternQuoter.Replace(p.text)
		case strings.Contains(p.text, "[:"):
			sh.refuse()
		default:
			pieces[i].text = strings.ReplaceAll(p.text, "[!", "[^")
		}
	}
	return sh.join(pieces)
}

func (sh *shell) matches(pattern, text string) bool {
	if !sh.spend((1 + len(pattern)) * (1 + len(text))) {
		return false
	}
	// A slash is special to path.Match, but not in these patterns.
	matched, err := path.Match(strings.ReplaceAll(pattern, "/", "\x00"), strings.ReplaceAll(text, "/", "\x00"))
	if err != nil {
		sh.refuse()
	}
	return matched
}
