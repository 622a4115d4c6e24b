package script

import (
	"errors"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
)

// mounts has a read-only /config, an empty /data and a /shared that others write.
type mounts struct{}

func (mounts) Lookup(path string) (Entry, error) {
	switch {
	case path == "/config":
		return Entry{Kind: Directory, Names: []string{"run.sh", "mode"}, ReadOnly: true}, nil
	case path == "/config/mode":
		return Entry{Kind: File, Data: []byte("fast\n"), ReadOnly: true}, nil
	case path == "/config/run.sh":
		return Entry{Kind: File, Data: []byte("#!/bin/sh\necho $0 $1\n"), ReadOnly: true}, nil
	case path == "/data", path == "/shared":
		return Entry{Kind: Directory, Opaque: path == "/shared"}, nil
	case strings.HasPrefix(path, "/config/"), strings.HasPrefix(path, "/data/"):
		return Entry{Kind: Missing, ReadOnly: strings.HasPrefix(path, "/config/")}, nil
	}
	return Entry{}, nil
}

var world = World{
	Env:      Vars{{"NAME", "web-2"}, {"WORDS", "a  b"}},
	Files:    mounts{},
	Hostname: "web-2",
	Start:    time.Date(2026, time.March, 4, 5, 6, 7, 0, time.UTC),
}

func sh(source string) []string   { return []string{"sh", "-c", source} }
func bash(source string) []string { return []string{"bash", "-c", source} }

func read(t *testing.T, argv []string) *Script {
	t.Helper()
	s, ok := Read(argv, world)
	NewWithT(t).Expect(ok).To(BeTrue(), "%q is not understood", argv)
	return s
}

func text(s *Script, from, to time.Duration, stderr bool) string {
	var out strings.Builder
	for chunk := range s.Output(from, to) {
		if chunk.Stderr == stderr {
			out.WriteString(chunk.Text)
		}
	}
	return out.String()
}

var finite = []struct {
	argv           []string
	stdout, stderr string
	code           int32
	duration       time.Duration
}{
	{argv: []string{"/bin/echo", "$NAME", "*"}, stdout: "$NAME *\n"},
	{argv: []string{"false"}, code: 1},
	{argv: []string{"sleep", "1.5m", "0.1"}, duration: 90100 * time.Millisecond},
	{argv: []string{"sh"}},
	{argv: []string{"cat"}},
	{argv: []string{"env"}, stdout: "NAME=web-2\nWORDS=a  b\n"},
	{argv: []string{"/usr/bin/env", "A=1", "busybox", "sh", "-c", "echo $A $0 $2 $#", "me", "x", "y"}, stdout: "1 me y 2\n"},
	{argv: []string{"sh", "-euxc", "a=1; false; echo no"}, stderr: "+ a=1\n+ false\n", code: 1},
	{argv: []string{"bash", "-eo", "pipefail", "-c", "--", "false | true; echo no"}, code: 1},
	{argv: []string{"sh", "/config/run.sh", "x"}, stdout: "/config/run.sh x\n"},
	{argv: []string{"dash", "-c", `echo -e 'a\tb'`}, stdout: "-e a\tb\n"},
	{argv: sh("echo hi; sleep 5; exit 257; unreached"), stdout: "hi\n", code: 1, duration: 5 * time.Second},
	{argv: sh(`echo -n a; echo -e 'b\tc\0101'; echo 'd\n'`), stdout: "ab\tcA\nd\\n\n"},
	{argv: sh(`printf '%s=%03d|%-3s|%x%%\n' a 7 b 255 c; printf '%.1f' 2.26`), stdout: "a=007|b  |ff%\nc=000|   |0%\n2.3"},
	{argv: sh("echo $WORDS \"$WORDS\" '$WORDS' \\$x \"\\\"\" a\\\nb $NONE \"\" \"c\\\nd\""), stdout: "a b a  b $WORDS $x \" ab  cd\n"},
	{argv: sh(`echo ${NONE:-x y} ${NAME:+set} ${NAME##*-} ${NAME%-*} ${#NAME} ${v:=1}$v`), stdout: "x y set 2 web 5 11\n"},
	{argv: sh(`set -- "a b" c; for x in "$@"; do echo "$x"; done; shift; echo "$*"`), stdout: "a b\nc\nc\n"},
	{argv: sh(`a=1; export b=2; NAME=x; c=3 sh -c 'echo $a,$b,$c,$NAME'; echo "[$c]"`), stdout: ",2,3,x\n[]\n"},
	{argv: sh(`unset WORDS; export A=1; env; printenv NAME NONE`), stdout: "NAME=web-2\nA=1\nweb-2\n", code: 1},
	{argv: sh(`i=2; echo $((i*(3+4)%5)) $((i+=1)) $(($i>2)) $(expr $i \* 2); expr 1 - 1`), stdout: "4 3 1 6\n0\n", code: 1},
	{argv: sh(`x=$(echo a; sleep 2; exit 3); echo $? $x; (x=b; exit 4); echo $? $x`), stdout: "3 a\n4 a\n", duration: 2 * time.Second},
	{argv: sh(`set -e; false || echo a; ! true; false && echo b; if false; then :; fi; echo c; (false); echo d`), stdout: "a\nc\n", code: 1},
	{argv: sh(`if [ $NAME = x ]; then echo a; elif [ 2 -gt 1 -a ! -z a ]; then echo b; else echo c; fi`), stdout: "b\n"},
	{argv: sh(`case $NAME in *-0|"*") echo a;; web-[!01]) echo b;; *) echo c;; esac`), stdout: "b\n"},
	{argv: sh(`for i in $(seq 5); do [ $i = 2 ] && continue; [ $i = 4 ] && break; echo $i; sleep 1; done`), stdout: "1\n3\n", duration: 2 * time.Second},
	{argv: sh(`i=0; until [ $i -ge 3600 ]; do i=$((i+1)); sleep 1; done`), duration: time.Hour},
	{argv: sh(`i=0; while true; do i=$((i+1)); if [ $i = 500 ]; then exit 9; fi; sleep 1; done`), code: 9, duration: 499 * time.Second},
	{argv: sh(`set -e; i=0; while true; do i=$((i+1)); [ $i -lt 9 ]; sleep 1; done`), code: 1, duration: 8 * time.Second},
	{argv: sh(`end=$(($(date +%s)+30)); while [ $(date +%s) -lt $end ]; do sleep 1; done`), duration: 30 * time.Second},
	{argv: bash(`for i in {3..1}; do echo -n $i; done`), stdout: "321"},
	{argv: sh(`f() { echo $1; return 2; }; f a; echo $?`), stdout: "a\n2\n"},
	{argv: sh(`trap 'echo bye' EXIT; exit 3`), stdout: "bye\n", code: 3},
	{argv: sh(`exec sleep 2; echo no`), duration: 2 * time.Second},
	{argv: sh(`sleep 5 & sleep 3 & sleep 1; wait`), duration: 5 * time.Second},
	{argv: sh(`echo a >&2; echo b >/dev/null; { echo c >&2; } 2>&1; exec >&2; echo d`), stdout: "c\n", stderr: "a\nd\n"},
	{argv: sh("cat <<E\n$NAME \\$x \"q\"\nE\ncat <<-'E'\n\t$NAME \\$x\n\tE\n"), stdout: "web-2 $x \"q\"\n$NAME \\$x\n"},
	{argv: sh(`seq 12 | grep '^1' | wc -l; seq 9 | head -n 2; seq 9 | tail -1; echo a | grep -q b`), stdout: "4\n1\n2\n9\n", code: 1},
	{argv: sh(`hostname; pwd; date; sleep 1d; date -u '+%F %T'`), stdout: "web-2\n/\nWed Mar  4 05:06:07 UTC 2026\n2026-03-05 05:06:07\n", duration: 24 * time.Hour},
	{argv: sh(`ls /config; cd /config; cat mode none`), stdout: "mode\nrun.sh\nfast\n", stderr: "cat: can't open 'none': No such file or directory\n", code: 1},
	{argv: sh(`touch /tmp/ok; cat /tmp/ok && rm /tmp/ok; test -e /tmp/ok`), code: 1},
	{argv: sh(`mkdir -p /data/a/b; echo 1 >/data/a/f; echo 2 | tee -a /data/a/f; cat /data/a/f; ls /data/a; rm -r /data/a; ls /data`), stdout: "2\n1\n2\nb\nf\n"},
}

func TestCommandsThatExit(t *testing.T) {
	for _, tc := range finite {
		t.Run(strings.Join(tc.argv, " "), func(t *testing.T) {
			g, s := NewWithT(t), read(t, tc.argv)
			g.Expect(s.Forever).To(BeFalse())
			g.Expect(text(s, 0, Never, false)).To(Equal(tc.stdout))
			g.Expect(text(s, 0, Never, true)).To(Equal(tc.stderr))
			g.Expect(s.ExitCode).To(Equal(tc.code))
			g.Expect(s.Duration).To(Equal(tc.duration))
		})
	}
}

var notUnderstood = [][]string{
	nil, {"nginx"}, {"/app/sleep", "1"}, {"wait"}, {"sleep"}, {"sleep", "nan"}, {"sleep", "-1"}, {"sh", "-c"}, {"env", "nginx"},
	sh("echo a; curl b"), sh("echo $(id)"), sh("echo 'a"), sh("echo *"), sh("echo ~"), sh("echo $RANDOM"), sh("echo $$"),
	sh("cat /etc/passwd"), sh("[ -f /tmp/x ]"), sh("ls /"), sh("echo a >/config/x"), sh("echo a >/no/such/dir"),
	sh("until [ -f /shared/ready ]; do sleep 1; done"), sh("echo a >>/shared/log; cat /shared/log"),
	sh("echo $((1/0))"), sh("set -u; echo $NONE"), sh("IFS=,"), sh("echo a &"), sh("TZ=Asia/Tokyo date"), sh("true() { false; }"),
	sh("while true; do echo a; sleep 1; done | cat"), sh("trap 'nginx -s quit' TERM; sleep 9 & wait"), bash("echo {a,b}"),

	sh("seq 1 1000000000000"), sh("seq 1 1e12"), bash("echo {1..999999999}"), sh("printf %999999999s a"), sh("f() { f; }; f"),
	sh("x=a; for i in $(seq 64); do x=$x$x; done"), sh("i=0; while [ $i -lt 99999999 ]; do i=$((i+1)); done"),
	sh(`export s='sh -c "$s"'; sh -c "$s"`), sh(strings.Repeat("( ", 4000) + ":" + strings.Repeat(" )", 4000)),
	sh(strings.Repeat(":;", maxSource)), sh(`set -- a; for i in $(seq 64); do set -- "$@" "$@"; done`),
}

func TestCommandsThatAreNotUnderstood(t *testing.T) {
	for _, argv := range notUnderstood {
		_, ok := Read(argv, world)
		NewWithT(t).Expect(ok).To(BeFalse(), "%.80q", argv)
	}
}

func TestTerminationMessage(t *testing.T) {
	g := NewWithT(t)
	g.Expect(read(t, sh("echo a >/dev/termination-log; echo -n b >>/dev/termination-log")).TerminationMessage).To(Equal("a\nb"))
	g.Expect(read(t, sh("seq 5000 >/dev/termination-log")).TerminationMessage).To(And(HaveLen(4096), HaveSuffix("5000\n")))

	s, ok := Read(sh("echo done >/var/result"), World{TerminationPath: "/var/result"})
	g.Expect(ok).To(BeTrue())
	g.Expect(s.TerminationMessage).To(Equal("done\n"))
}

func TestStdin(t *testing.T) {
	g := NewWithT(t)
	for _, name := range []string{"sh", "bash", "cat"} {
		s, ok := Read([]string{name}, World{StdinOpen: true})
		g.Expect(ok && s.Forever).To(BeTrue(), name)
	}
	for name, want := range map[string]string{"sh": "hi\n", "cat": "echo hi"} {
		s, ok := Read([]string{name}, World{Stdin: []byte("echo hi")})
		g.Expect(ok).To(BeTrue())
		g.Expect(text(s, 0, 0, false)).To(Equal(want))
	}
}

type brokenEnv struct{}

func (brokenEnv) Lookup(string) (string, bool, error) { return "", false, errors.New("broken") }
func (brokenEnv) All() (Vars, error)                  { return nil, errors.New("broken") }

func TestTheEnvironmentIsReadOnlyWhenNeeded(t *testing.T) {
	for source, want := range map[string]bool{"i=1; echo $i; sleep 1": true, "echo $HOME": false, "env": false} {
		_, ok := Read(sh(source), World{Env: brokenEnv{}})
		NewWithT(t).Expect(ok).To(Equal(want), source)
	}
}

func TestStop(t *testing.T) {
	for _, tc := range []struct {
		source string
		traps  bool
		delay  time.Duration
		code   int32
	}{
		{"sleep 100", false, 0, 0},
		{"trap 'exit 1' TERM; exec sleep 100", false, 0, 0},
		{"trap 'exit 1' INT; sleep 100", false, 0, 0},
		{"trap 'sleep 3; exit 2' TERM; sleep infinity & wait", true, 3 * time.Second, 2},
		{"trap : TERM INT; tail -f /dev/null & wait", true, 0, 143},
		{"set -e; trap 'exit 0' TERM; sleep 100 & wait", true, 0, 0},
		{"stop() { kill $!; exit 0; }; trap stop SIGTERM; while :; do sleep 60 & wait $!; done", true, 0, 0},
		{"trap 'exit 0' TERM; while true; do sleep 2; done", true, 2 * time.Second, 0},
		{"trap 'exit 5' TERM; while true; do :; done", true, 0, 5},
		{"go=1; trap go=0 15; while [ $go = 1 ]; do sleep 1; done; sleep 4; exit 7", true, 5 * time.Second, 7},
		{`exec sh -c "trap 'exit 6' TERM; sleep 9 & wait"`, true, 0, 6},
		{"trap 'exit 0' TERM; sleep infinity", true, Never, 137},
		{"trap '' TERM; while true; do sleep 1 & wait; done", true, Never, 137},
	} {
		s := read(t, sh(tc.source))
		NewWithT(t).Expect([]any{s.TrapsStop, s.StopDelay, s.StopCode}).To(Equal([]any{tc.traps, tc.delay, tc.code}), tc.source)
	}
}

func BenchmarkRead(b *testing.B) {
	for name, argv := range map[string][]string{
		"unknown": {"nginx"},
		"sleep":   {"sleep", "3600"},
		"shell":   sh("echo hi; sleep 5; exit 1"),
		"counter": sh(counter),
		"limit":   sh("i=0; while [ $i -ge 0 ]; do i=$((i+1)); done"),
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				Read(argv, world)
			}
		})
	}
}
