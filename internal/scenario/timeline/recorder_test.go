package timeline_test

import (
	"context"
	"errors"
	"net/http"
	"sync"
	"testing"

	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/internal/control"
	"github.com/backlot-testbed/backlot/internal/journal"
	"github.com/backlot-testbed/backlot/internal/scenario/timeline"
	"github.com/backlot-testbed/backlot/testbed"
)

// expiring is a client whose first watch of pods ends as one does that has fallen behind.
type expiring struct {
	client.WithWatch
	first  sync.Once
	expire chan struct{}
}

func (e *expiring) Watch(ctx context.Context, list client.ObjectList, options ...client.ListOption) (watch.Interface, error) {
	stream, err := e.WithWatch.Watch(ctx, list, options...)
	if _, pods := list.(*corev1.PodList); pods && err == nil {
		e.first.Do(func() {
			stream = watch.Filter(stream, func(event watch.Event) (watch.Event, bool) {
				select {
				case <-e.expire:
					return watch.Event{Type: watch.Error, Object: &metav1.Status{Code: http.StatusGone, Reason: metav1.StatusReasonExpired}}, true
				default:
					return event, true
				}
			})
		})
	}
	return stream, err
}

func deployment(name string, replicas int32) *appsv1.Deployment {
	labels := map[string]string{"app": name}
	return &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: name}, Spec: appsv1.DeploymentSpec{
		Replicas: &replicas, Selector: &metav1.LabelSelector{MatchLabels: labels},
		Template: corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: labels}, Spec: corev1.PodSpec{
			NodeSelector: map[string]string{v1alpha1.LabelPool: "solo"},
			Containers:   []corev1.Container{{Name: "web", Image: "nginx:1.29"}},
		}},
	}}
}

func endAt(value int) types.GomegaMatcher {
	return WithTransform(func(s timeline.Series) timeline.Series { return s[max(0, len(s)-1):] }, ConsistOf(HaveField("Value", value)))
}

func TestARecordingOfASilentNode(t *testing.T) {
	tb, g := testbed.Start(t, testbed.WithSpeed(60)), testbed.Gomega(t)
	pool := testbed.NodePool("solo").Cloud("default").Replicas(1)
	g.Expect(tb.Apply(t.Context(), pool)).To(Succeed())
	g.Eventually(pool).Should(tb.BeReady())
	cluster, err := control.NewClient(tb.Config())
	g.Expect(err).NotTo(HaveOccurred())

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	api := &expiring{WithWatch: tb.Client(), expire: make(chan struct{})}
	recorder, err := timeline.Record(ctx, api, cluster.Calls)
	g.Expect(err).NotTo(HaveOccurred())
	await := func(matcher types.GomegaMatcher) {
		t.Helper()
		g.Eventually(func(g Gomega) { recorder.Peek(func(line *timeline.Timeline) { g.Expect(line).To(matcher) }) }).Should(Succeed())
	}
	nodeWas := func(states ...timeline.NodeState) types.GomegaMatcher {
		var changes []any
		for _, state := range states {
			changes = append(changes, HaveField("State", state))
		}
		return HaveField("Nodes", ContainElement(And(HaveField("Pool", "solo"), HaveField("Zone", Not(BeEmpty())), HaveField("Changes", HaveExactElements(changes...)))))
	}
	webHas := func(ready int) types.GomegaMatcher {
		return HaveField("Workloads", ContainElement(And(HaveField("Name", "web"), HaveField("Ready", endAt(ready)), HaveField("Wanted", endAt(2)))))
	}
	podsAre := func(state timeline.PodState, count int) types.GomegaMatcher {
		return HaveField("Pods", HaveKeyWithValue(state, endAt(count)))
	}
	recorder.Peek(func(line *timeline.Timeline) { g.Expect(line).To(nodeWas(timeline.NodeReady)) })

	close(api.expire)
	g.Expect(tb.Apply(ctx, deployment("web", 2))).To(Succeed())
	await(And(webHas(2), podsAre(timeline.PodReady, 2)))

	inPool := map[string]string{v1alpha1.LabelPool: "solo"}
	silence := testbed.Fault("quiet").Nodes(v1alpha1.NodeSilence, inPool)
	silence.Object().Annotations = map[string]string{"backlot.test/step": "lose the node"}
	end, err := tb.Inject(ctx, silence)
	g.Expect(err).NotTo(HaveOccurred())
	await(And(webHas(0), podsAre(timeline.PodUnready, 2), podsAre(timeline.PodReady, 0), nodeWas(timeline.NodeReady, timeline.NodeUnknown)))
	await(HaveField("Warnings", ContainElement(And(HaveField("Reason", "NodeNotReady"), HaveField("Object", HavePrefix("Pod default/web-"))))))
	g.Expect(end()).To(Succeed())
	await(And(webHas(2), HaveField("Faults", ConsistOf(HaveField("InForce", ConsistOf(HaveField("To", Not(BeZero()))))))))

	_, err = tb.Inject(ctx, testbed.Fault("once").Pods(v1alpha1.PodDelete, map[string]string{"app": "web"}).Count(1))
	g.Expect(err).NotTo(HaveOccurred())
	await(HaveField("Faults", ContainElement(And(HaveField("Name", "once"), HaveField("InForce", ConsistOf(HaveField("To", Not(BeZero()))))))))

	cancel()
	g.Expect(tb.Apply(t.Context(), deployment("late", 0))).To(Succeed())
	line := recorder.Stop()
	g.Expect(line.Faults[0]).To(And(HaveField("Step", "lose the node"), HaveField("Action", "node/Silence"), HaveField("Targets", 1), HaveField("Hits", int64(1))))
	g.Expect(line.Journal).To(And(HaveField("Error", ""), HaveField("Lost", false)))
	g.Expect(line.Journal.Calls).To(ContainElements(HaveField("Resource", "pods/binding"), HaveField("Name", "late")))
	g.Expect(line.Journal.Calls).NotTo(ContainElement(And(HaveField("Caller", control.UserTest), HaveField("Name", "solo"))))

	t.Run("the runner's own reads are left out, and a failed reading is told", func(t *testing.T) {
		g, ring := NewWithT(t), journal.New()
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		read := func(_ context.Context, query journal.Query) (journal.Page, error) { return ring.Find(query), nil }
		recorder, err := timeline.Record(ctx, tb.Client(), read)
		g.Expect(err).NotTo(HaveOccurred())
		ring.Record(journal.Call{Caller: "backlot:scenario", Method: "list"}, journal.Call{Caller: "backlot:setup", Method: "get"},
			journal.Call{Caller: "backlot:scenario", Method: "patch"}, journal.Call{Caller: "operator", Method: "watch"})
		g.Expect(recorder.Stop().Journal.Calls).To(HaveExactElements(HaveField("Method", "patch"), HaveField("Method", "watch")))

		recorder, err = timeline.Record(ctx, tb.Client(), func(context.Context, journal.Query) (journal.Page, error) {
			if ctx.Err() != nil {
				return journal.Page{}, errors.New("the cluster is gone")
			}
			return journal.Page{}, nil
		})
		g.Expect(err).NotTo(HaveOccurred())
		cancel()
		g.Expect(recorder.Stop().Journal.Error).To(Equal("the cluster is gone"))
	})

	t.Run("a user who may not watch is told so", func(t *testing.T) {
		g := NewWithT(t)
		config, err := tb.ConfigFor(t.Context(), testbed.User("nobody"))
		g.Expect(err).NotTo(HaveOccurred())
		api, err := client.NewWithWatch(config, client.Options{Scheme: tb.Scheme()})
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(timeline.Record(t.Context(), api, nil)).Error().To(MatchError(ContainSubstring("forbidden")))
	})
}
