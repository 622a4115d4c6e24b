package script

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
)

func FuzzRead(f *testing.F) {
	for _, tc := range finite {
		f.Add(tc.argv[len(tc.argv)-1], false, int64(0))
	}
	for _, tc := range endless {
		f.Add(tc.source, false, int64(tc.from))
	}
	for _, argv := range notUnderstood {
		if len(argv) == 3 && len(argv[2]) < 200 {
			f.Add(argv[2], true, int64(time.Hour))
		}
	}
	f.Fuzz(func(t *testing.T, source string, useBash bool, from int64) {
		g, argv := NewWithT(t), sh(source)
		if useBash {
			argv = bash(source)
		}
		s, ok := Read(argv, world)
		again, okAgain := Read(argv, world)
		if g.Expect(okAgain).To(Equal(ok)); !ok {
			return
		}
		g.Expect(again.output).To(Equal(s.output))
		g.Expect(s.Duration).To(And(BeNumerically(">=", 0), BeNumerically("<=", Never)))
		g.Expect(s.StopDelay).To(And(BeNumerically(">=", 0), BeNumerically("<=", Never)))
		g.Expect(s.ExitCode).To(And(BeNumerically(">=", 0), BeNumerically("<", 256)))
		g.Expect(len(s.TerminationMessage)).To(BeNumerically("<=", maxTerminationMessage))

		previous, seen := time.Duration(from), 0
		for chunk := range s.Output(previous, Never) {
			g.Expect(chunk.At).To(And(BeNumerically(">=", previous), BeNumerically("<=", s.Duration)))
			if previous, seen = chunk.At, seen+1; seen == 100 {
				break
			}
		}
		size := 0
		for _, chunk := range s.output.chunks {
			size += len(chunk.Text)
		}
		g.Expect(size).To(BeNumerically("<=", maxOutput))
	})
}
