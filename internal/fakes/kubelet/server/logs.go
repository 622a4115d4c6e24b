package server

import (
	"io"
	"math"
	"net/http"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
)

// timestampLayout keeps trailing zeros, unlike time.RFC3339Nano, so that lines align and sort.
const timestampLayout = "2006-01-02T15:04:05.000000000Z07:00"

func (s *server) logs(w http.ResponseWriter, r *http.Request) error {
	options, err := logOptionsOf(r.URL.Query())
	if err != nil {
		return err
	}
	log, err := s.backend.Logs(r.Context(), s.containerOf(r), options.Previous)
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "text/plain")
	printer := newLogPrinter(w, options, s.clock.Now())

	// The tail is taken first, so lines that are too old still count toward it.
	lines := log.Lines
	if tail := ptr.Deref(options.TailLines, math.MaxInt64); tail < int64(len(lines)) {
		lines = lines[len(lines)-int(tail):]
	}
	for _, line := range lines {
		if !printer.print(line) {
			return nil
		}
	}

	// Flushing before the first wait gives the client its headers even if the log is empty.
	flushed := func() bool { return http.NewResponseController(w).Flush() == nil }
	if options.Follow && log.Later != nil && flushed() {
		for line := range log.Later {
			if !printer.print(line) || !flushed() {
				break
			}
		}
	}
	return nil
}

// logPrinter applies the options that concern one line at a time.
type logPrinter struct {
	out        io.Writer
	since      time.Time
	stream     string
	timestamps bool
	bytesLeft  int64
}

func newLogPrinter(out io.Writer, options corev1.PodLogOptions, now time.Time) *logPrinter {
	p := &logPrinter{
		out:        out,
		stream:     *options.Stream,
		timestamps: options.Timestamps,
		bytesLeft:  ptr.Deref(options.LimitBytes, math.MaxInt64),
	}
	switch {
	case options.SinceTime != nil:
		p.since = options.SinceTime.Time
	case options.SinceSeconds != nil:
		const longest = int64(math.MaxInt64 / time.Second)
		p.since = now.Add(-time.Duration(min(*options.SinceSeconds, longest)) * time.Second)
	}
	return p
}

// print writes a line if the client wants it, and reports whether to go on.
func (p *logPrinter) print(line Line) bool {
	wanted := p.stream == corev1.LogStreamAll || line.Stderr == (p.stream == corev1.LogStreamStderr)
	if !wanted || line.Time.Before(p.since) {
		return true
	}
	text := line.Text + "\n"
	if p.timestamps {
		text = line.Time.UTC().Format(timestampLayout) + " " + text
	}
	n, err := io.WriteString(p.out, text[:min(int64(len(text)), p.bytesLeft)])
	p.bytesLeft -= int64(n)
	return err == nil && p.bytesLeft > 0
}
