package kubelet

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/backlot-testbed/backlot/internal/fakes/kubelet/script"
)

func TestALogOfAnyAgeGivesItsLatestLines(t *testing.T) {
	g := NewWithT(t)
	program, understood := script.Read([]string{"sh", "-c", "while true; do printf ti; echo ck; sleep 1; done"}, script.World{})
	g.Expect(understood).To(BeTrue())
	started := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	g.Expect(latestLines(program, 1, started, 2*time.Second)).To(And(HaveLen(3), HaveEach(HaveField("Text", "tick"))))

	const year = 365 * 24 * time.Hour
	lines := latestLines(program, 1, started, year)
	g.Expect(len(lines)).To(Equal(maxLogLines))
	g.Expect(lines[len(lines)-1].Time).To(Equal(started.Add(year)))
}
