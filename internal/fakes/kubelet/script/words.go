package script

import (
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// piece is a stretch of an expanded word.
type piece struct {
	text string
	// quoted text is neither split nor a pattern.
	quoted bool
	// splits marks the result of an expansion, which blanks divide unless it is quoted.
	splits bool
	// separate begins a new field, as each argument in "$@" does.
	separate bool
}

func (sh *shell) expand(word *syntax.Word, quoted bool) []piece {
	if word == nil {
		return nil
	}
	var pieces []piece
	for i, part := range word.Parts {
		if lit, ok := part.(*syntax.Lit); ok && i == 0 && !quoted && strings.HasPrefix(lit.Value, "~") {
			sh.refuse()
		}
		pieces = sh.expandPart(pieces, part, quoted)
	}
	return pieces
}

func (sh *shell) expandPart(pieces []piece, part syntax.WordPart, quoted bool) []piece {
	defer sh.ascend()
	if !sh.descend(itemWork) {
		return nil
	}
	switch part := part.(type) {
	case *syntax.Lit:
		if quoted {
			return append(pieces, piece{text: unescape(part.Value, "$`\"\\"), quoted: true})
		}
		return appendUnquoted(pieces, part.Value)
	case *syntax.SglQuoted:
		if !part.Dollar && !quoted {
			return append(pieces, piece{text: part.Value, quoted: true})
		}
	case *syntax.DblQuoted:
		if len(part.Parts) == 0 {
			return append(pieces, piece{quoted: true})
		}
		for _, inner := range part.Parts {
			pieces = sh.expandPart(pieces, inner, true)
		}
		return pieces
	case *syntax.ParamExp:
		return append(pieces, sh.parameter(part, quoted)...)
	case *syntax.CmdSubst:
		if !part.TempFile && !part.ReplyVar {
			return append(pieces, piece{text: sh.substitute(part.Stmts), quoted: quoted, splits: true})
		}
	case *syntax.ArithmExp:
		if !part.Bracket {
			return append(pieces, piece{text: strconv.FormatInt(sh.arithmetic(part.X), 10), quoted: quoted})
		}
	}
	sh.refuse()
	return nil
}

// appendUnquoted adds bare text, in which a backslash quotes the next byte.
func appendUnquoted(pieces []piece, text string) []piece {
	for {
		before, after, _ := strings.Cut(text, `\`)
		if after == "" {
			return append(pieces, piece{text: text})
		}
		pieces = append(pieces, piece{text: before}, piece{text: after[:1], quoted: true})
		text = after[1:]
	}
}

// unescape removes each backslash that comes before one of the special bytes.
func unescape(text, special string) string {
	if !strings.Contains(text, `\`) {
		return text
	}
	var out strings.Builder
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' && i+1 < len(text) && strings.IndexByte(special, text[i+1]) >= 0 {
			i++
		}
		out.WriteByte(text[i])
	}
	return out.String()
}

func (sh *shell) substitute(stmts []*syntax.Stmt) string {
	if len(stmts) == 1 && stmts[0].Cmd == nil {
		// $(<file) reads the file in some shells only.
		sh.refuse()
	}
	var buffer strings.Builder
	child := sh.fork()
	child.stdout = sink{kind: toBuffer, buffer: &buffer}
	child.errexit = sh.errexit && sh.dialect != "bash"
	sh.substituted = child.finish(stmts...)
	return strings.TrimRight(buffer.String(), "\n")
}

// literal expands a word to one string.
func (sh *shell) literal(word *syntax.Word) string { return sh.join(sh.expand(word, false)) }

func (sh *shell) join(pieces []piece) string {
	var out strings.Builder
	for _, p := range pieces {
		if !sh.fits(out.Len()+len(p.text)) || !sh.spend(1+len(p.text)) {
			return ""
		}
		if p.separate {
			out.WriteByte(' ')
		}
		out.WriteString(p.text)
	}
	return out.String()
}
