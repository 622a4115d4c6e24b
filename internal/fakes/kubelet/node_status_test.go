package kubelet

import (
	"fmt"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	testingclock "k8s.io/utils/clock/testing"

	"github.com/backlot-testbed/backlot/internal/fakes/network"
)

func TestAQuietNodeReportsEveryFiveMinutesAndPressureLingersAsLong(t *testing.T) {
	g := NewWithT(t)
	began := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	firstPeriods := map[time.Duration]bool{}
	for i := range 20 {
		clock := testingclock.NewFakePassiveClock(began)
		k, books, node := &Kubelet{Clock: clock}, &network.Books{}, &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprint("node-", i)}}
		h, err := newHost(node)
		g.Expect(err).NotTo(HaveOccurred())
		reportAt := func(at time.Time) corev1.NodeStatus {
			clock.SetTime(at)
			g.Expect(k.completeStatus(books, h, node, true)).To(Succeed())
			return *node.Status.DeepCopy()
		}
		first := reportAt(began)
		due := nextReport(node)
		firstPeriods[due.Sub(began)] = true
		g.Expect(due.Sub(began)).To(BeNumerically("~", reportPeriod, reportPeriod/2))
		g.Expect(reportAt(due.Add(-time.Millisecond))).To(Equal(first))
		g.Expect(reportAt(due).Conditions).To(HaveEach(And(
			HaveField("LastHeartbeatTime.Time", due.Truncate(time.Second)), HaveField("LastTransitionTime.Time", began))))
		g.Expect(nextReport(node)).To(Equal(due.Truncate(time.Second).Add(5 * time.Minute)))

		h.pressureUntil[corev1.NodeDiskPressure] = due.Add(pressureLinger)
		g.Expect(reportAt(due.Add(5*time.Minute - time.Second)).Conditions).To(ContainElement(HaveField("Reason", "KubeletHasDiskPressure")))
		g.Expect(reportAt(due.Add(5 * time.Minute)).Conditions).To(ContainElement(HaveField("Reason", "KubeletHasNoDiskPressure")))
	}
	g.Expect(firstPeriods).To(HaveLen(20))
}
