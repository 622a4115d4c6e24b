package cloud

import (
	"fmt"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
)

func TestJitterIsBoundedAndFollowsTheSeed(t *testing.T) {
	g := NewWithT(t)
	second := v1alpha1.Duration{Duration: metav1.Duration{Duration: time.Second}}
	delays := func(seed int64) (all []time.Duration) {
		fake := &v1alpha1.FakeCloud{}
		fake.Spec.Seed, fake.Spec.Latency = seed, []v1alpha1.Latency{{Methods: []v1alpha1.CloudMethod{"CreateRoute"}, Delay: second, Jitter: &second}}
		g.Expect(Latency(fake, "ListRoutes", "any")).To(BeZero())
		for i := range 50 {
			all = append(all, Latency(fake, "CreateRoute", fmt.Sprint(i)))
		}
		return all
	}
	g.Expect(delays(1)).To(And(Equal(delays(1)), Not(Equal(delays(2))), HaveEach(BeNumerically("~", 1500*time.Millisecond, 500*time.Millisecond))))
	g.Expect(sets.New(delays(1)...)).To(HaveLen(50))
}
