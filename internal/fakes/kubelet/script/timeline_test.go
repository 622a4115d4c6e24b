package script

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
)

const (
	counter = `i=0; while true; do echo "$i: $(date +%T)"; i=$((i+1)); sleep 1; done`
	year    = 365 * 24 * time.Hour
)

var endless = []struct {
	source   string
	from, to time.Duration
	want     string
}{
	{"echo up; sleep infinity; echo no", 0, math.MaxInt64, "up\n"},
	{"tail -f /dev/null", 0, year, ""},
	{"sleep 99999999999d", 0, year, ""},
	{"while true; do sleep 1; done", 0, math.MaxInt64, ""},
	{"while true; do sleep 9000d; echo a; done", math.MinInt64, math.MaxInt64, "a\na\na\na\n"},
	{"echo up; while :; do echo a; sleep 2; echo b; done", 0, 4 * time.Second, "up\na\nb\na\nb\na\n"},
	{"echo up; while :; do echo a; sleep 2; echo b; done", year, year + time.Second, "b\na\n"},
	{"until [ -f /data/x ]; do echo wait; sleep 5; done", year, year + 5*time.Second, "wait\nwait\n"},
	{"i=0; while sleep 1; do i=$(((i+1)%3)); echo $i; done", year, year + 3*time.Second, "0\n1\n2\n0\n"},
	{counter, 0, time.Second, "0: 05:06:07\n1: 05:06:08\n"},
	{counter, 2 * time.Hour, 2 * time.Hour, "7200: 07:06:07\n"},
	{"while true; do date >>/tmp/log; date +%M; sleep 1; done", time.Hour, time.Hour, "06\n"},
	{"i=0; while true; do i=$((i+1)); [ $i = 0 ] && exit; echo $i; sleep 1; done", time.Hour, time.Hour, "3601\n"},
	{"while true; do echo a; done", 0, year, "a\n"},
	{"x=a; while true; do x=$x$x; done", 0, year, ""},
}

func TestCommandsThatRunForever(t *testing.T) {
	for _, tc := range endless {
		t.Run(tc.source, func(t *testing.T) {
			g, s := NewWithT(t), read(t, sh(tc.source))
			g.Expect(s.Forever).To(BeTrue())
			g.Expect(s.Duration).To(Equal(Never))
			g.Expect(text(s, tc.from, tc.to, false)).To(Equal(tc.want))
		})
	}
}

func TestFollowingSeesEveryChunkOnce(t *testing.T) {
	g, s := NewWithT(t), read(t, sh(counter))
	var followed []Chunk
	for at := time.Duration(-1); len(followed) < 300; {
		var ok bool
		at, ok = s.NextOutput(at)
		g.Expect(ok).To(BeTrue())
		followed = slices.AppendSeq(followed, s.Output(at, at))
	}
	g.Expect(followed).To(Equal(slices.Collect(read(t, sh(counter)).Output(0, 299*time.Second))))
}

func TestNextOutput(t *testing.T) {
	g := NewWithT(t)
	rare := read(t, sh("i=0; while true; do i=$((i+1)); [ $((i%100)) = 0 ] && echo $i; sleep 1; done"))
	at, _ := rare.NextOutput(0)
	g.Expect(at).To(Equal(99 * time.Second))

	_, more := read(t, sh("sleep 1; echo a; sleep infinity")).NextOutput(time.Second)
	g.Expect(more).To(BeFalse())
	_, more = rare.NextOutput(math.MaxInt64)
	g.Expect(more).To(BeFalse())
}

func TestACounterStartsOverAtTheLimit(t *testing.T) {
	g, s := NewWithT(t), read(t, sh(counter))
	var counts []int
	for chunk := range s.Output(0, 24*time.Hour) {
		count, _, _ := strings.Cut(chunk.Text, ":")
		n, err := strconv.Atoi(count)
		g.Expect(err).NotTo(HaveOccurred())
		counts = append(counts, n)
	}
	g.Expect(counts).To(HaveLen(24*3600 + 1))
	g.Expect(slices.Index(counts[1:], 0)).To(And(Equal(slices.Max(counts)), BeNumerically(">", 5000)))
}
