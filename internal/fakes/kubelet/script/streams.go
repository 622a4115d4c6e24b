package script

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// streams are a process's standard files.
type streams struct {
	stdin          *input
	stdout, stderr sink
}

type input struct {
	data []byte
	// open says that a reader blocks after data.
	open bool
}

type sink struct {
	kind   sinkKind
	buffer *strings.Builder
	path   string
}

type sinkKind int

const (
	toNowhere sinkKind = iota
	toStdout
	toStderr
	toBuffer
	toFile
)

func (sh *shell) print(text string) { sh.write(sh.stdout, text) }

// complain prints a line on standard error and returns a failing status.
func (sh *shell) complain(line string) int {
	sh.write(sh.stderr, line+"\n")
	return 1
}

func (w *walk) write(to sink, text string) {
	if text == "" || !w.spend(itemWork+len(text)) {
		return
	}
	switch to.kind {
	case toStdout, toStderr:
		if w.outputSize += len(text); w.outputSize > maxOutput {
			w.stop(exhausted)
			return
		}
		w.output.chunks = append(w.output.chunks, Chunk{At: w.now, Stderr: to.kind == toStderr, Text: text})
	case toBuffer:
		if w.fits(to.buffer.Len() + len(text)) {
			to.buffer.WriteString(text)
		}
	case toFile:
		w.appendFile(to.path, text)
	}
}

// takeStdin consumes what standard input holds now.
func (sh *shell) takeStdin() string {
	data := sh.stdin.data
	if !sh.fits(len(data)) || !sh.spend(len(data)) {
		return ""
	}
	sh.stdin.data = nil
	return string(data)
}

// readStdin reads to the end of standard input, which may never come.
func (sh *shell) readStdin() string {
	if sh.stdin.open {
		sh.pause(Never)
	}
	return sh.takeStdin()
}

func (sh *shell) redirect(redirects []*syntax.Redirect) {
	for _, r := range redirects {
		fd := ""
		if r.N != nil {
			fd = r.N.Value
		}
		target, writes := &sh.stdout, fd == "" || fd == "1" || fd == "2"
		if fd == "2" {
			target = &sh.stderr
		}
		switch {
		case writes && (r.Op == syntax.RdrOut || r.Op == syntax.AppOut):
			*target = sh.open(sh.literal(r.Word), r.Op == syntax.AppOut)
		case writes && r.Op == syntax.DplOut && r.Word.Lit() == "1":
			*target = sh.stdout
		case writes && r.Op == syntax.DplOut && r.Word.Lit() == "2":
			*target = sh.stderr
		case r.Op == syntax.RdrAll && sh.dialect != "dash":
			sh.stdout = sh.open(sh.literal(r.Word), false)
			sh.stderr = sh.stdout
		case fd == "" && r.Op == syntax.RdrIn:
			data, found := sh.readFile(sh.literal(r.Word))
			if !found {
				sh.refuse()
			}
			sh.stdin = &input{data: []byte(data)}
		case fd == "" && (r.Op == syntax.Hdoc || r.Op == syntax.DashHdoc):
			sh.stdin = &input{data: []byte(sh.hereDocument(r))}
		default:
			sh.refuse()
		}
	}
}

func (sh *shell) open(name string, appending bool) sink {
	switch name {
	case "/dev/null":
		return sink{}
	case "/dev/stdout":
		return sh.stdout
	case "/dev/stderr":
		return sh.stderr
	}
	file := sh.resolve(name)
	sh.createFile(file, appending)
	return sink{kind: toFile, path: file}
}

func (sh *shell) hereDocument(r *syntax.Redirect) string {
	if r.Hdoc == nil {
		return ""
	}
	var pieces []piece
	delimiter := r.Word.Lit()
	for i, part := range r.Hdoc.Parts {
		lit, ok := part.(*syntax.Lit)
		if !ok {
			pieces = sh.expandPart(pieces, part, true)
			continue
		}
		text := lit.Value
		sh.spend(len(text))
		if r.Op == syntax.DashHdoc {
			text = trimTabs(text, i == 0)
		}
		if delimiter != "" && !strings.Contains(delimiter, `\`) {
			text = unescape(text, "$`\\")
		}
		pieces = append(pieces, piece{text: text})
	}
	return sh.join(pieces)
}

// trimTabs removes the tabs that begin lines.
func trimTabs(text string, beginsLine bool) string {
	lines := strings.Split(text, "\n")
	for i := range lines {
		if i > 0 || beginsLine {
			lines[i] = strings.TrimLeft(lines[i], "\t")
		}
	}
	return strings.Join(lines, "\n")
}
