package report

import (
	"regexp"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/internal/scenario/timeline"
)

func pageOf(t *testing.T, results ...Result) string {
	t.Helper()
	var page strings.Builder
	NewWithT(t).Expect(WritePage(&page, results)).To(Succeed())
	return page.String()
}

// found returns the first group of each match.
func found(pattern, text string) (groups []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		groups = append(groups, match[1])
	}
	return groups
}

func TestThePageOpensFailuresFirst(t *testing.T) {
	g := NewWithT(t)
	bare := func(name string, phase v1alpha1.ScenarioPhase) Result {
		return Result{Name: name, ScenarioStatus: v1alpha1.ScenarioStatus{Phase: phase}}
	}
	unrecorded := everyPart(strings.ToUpper)
	unrecorded.Timeline = nil
	page := pageOf(t, bare("good", v1alpha1.ScenarioPassed), bare("never began", v1alpha1.ScenarioError), unrecorded)
	g.Expect(found(`<h2>(.*)</h2>`, page)).To(HaveExactElements("NAME", "never began", "good"))
	g.Expect(found(`<details class="run (.*)>`, page)).To(HaveExactElements(`Failed" open`, `Error" open`, `Passed"`))
	g.Expect(found(`<h3>(\w+)</h3>`, page)).To(HaveExactElements("Steps", "Invariants", "Commands"))
	g.Expect(pageOf(t)).To(ContainSubstring("0 runs"))
}

func TestALargeRunMakesASmallPageThatShowsTheTrouble(t *testing.T) {
	g, page := NewWithT(t), pageOf(t, largeRun(1000))
	g.Expect(len(page)).To(BeNumerically("<", 1<<20))
	g.Expect(len(pageOf(t, largeRun(10_000)))).To(BeNumerically("<", 1<<20))

	lanes := found(`aria-label="([^"]*: [^"]*)">`, page)
	g.Expect(len(lanes)).To(BeNumerically("<", 50))
	g.Expect(lanes[2]).To(Equal("shop/app-500: fell to 3 of 10"))
	g.Expect(lanes[2+maxQuietLanes:][:2]).To(HaveExactElements("zone-4: fell to 0 of 100", "node-4: Unknown"))
	g.Expect(found(`class="value" d="(.*?)"`, page)[0]).To(ContainSubstring("H71.43V80.2H71.43V34.0"), "down to 3 and up to 10, at 45 of 63 seconds")
	g.Expect(found(`class="(?:more|aside)">(.*?)[<.]`, page)).To(ContainElements(
		"995 more workloads not drawn, of which 0 fell short", "11 more groups and 391 more troubled nodes not drawn, of 2000 nodes in all", "Some calls are left out"))
}

func TestTheCleanUpIsNoTroubleOnThePage(t *testing.T) {
	result := everyPart(strings.ToUpper)
	result.Timeline = &timeline.Timeline{
		Workloads: []timeline.Workload{{Namespace: "shop", Name: "web", Ready: counts(0, 2, 1010, 0), Wanted: counts(0, 2, 1010, 0)}},
		Nodes:     []timeline.Node{{Name: "a", Zone: "north", Changes: []timeline.NodeChange{{At: moment(0), State: timeline.NodeReady}, {At: moment(1010), State: timeline.NodeGone}}}},
	}
	NewWithT(t).Expect(found(`aria-label="([^"]*: [^"]*)">`, pageOf(t, result))[3:]).To(HaveExactElements("shop/web: 2 of 2 ready", "north: 1 of 1 ready"))
}

func TestEachRepeatOfAStepHasABar(t *testing.T) {
	result := Result{Timeline: &timeline.Timeline{}, ScenarioStatus: v1alpha1.ScenarioStatus{Phase: v1alpha1.ScenarioPassed, Span: during(0, 1000)}}
	for _, start := range []int{0, 400, 800} {
		result.Timeline.Steps.Update(result.Steps)
		result.Steps = []v1alpha1.StepResult{{Phase: v1alpha1.ScenarioPassed, Span: during(start, start+200)}}
	}
	NewWithT(t).Expect(found(`<title>Passed at (.*?)<`, pageOf(t, result))).To(ConsistOf("0s, for 200ms", "400ms, for 200ms", "800ms, for 200ms"))
}
